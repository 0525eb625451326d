import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** An absolute path from one as a person types it: relative to `from`, with `~` or a trailing slash. */
export function expandPath(path: string, from: string = process.cwd()): string {
  return resolve(from, path.replace(/^~(?=$|\/)/, homedir));
}

/** Resolves the links in as much of the path as exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return realpathSync.native(absolute);
  return join(realPath(dirname(absolute)), basename(absolute));
}

/** Whether `path` is `folder` or lies below it. Both are absolute, with links resolved. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A path inside this package, whether the code runs from `src/` or from `dist/src/`. */
export function packagePath(...parts: string[]): string {
  const above = fileURLToPath(new URL("../..", import.meta.url));
  return join(existsSync(join(above, "package.json")) ? above : dirname(above), ...parts);
}
