import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const MAX_LINK_HOPS = 40;

/** An absolute path from one as a person types it: relative to `from`, with `~` or a trailing slash. */
export function expandPath(path: string, from: string = process.cwd()): string {
  return resolve(from, path.replace(/^~(?=$|\/)/, homedir));
}

/** Resolves the links in as much of the path as exists, also one whose target is yet to be made. */
export function realPath(path: string): string {
  let hops = 0;
  function follow(absolute: string): string {
    if (existsSync(absolute)) return realpathSync.native(absolute);
    const place = join(follow(dirname(absolute)), basename(absolute));
    const target = linkTarget(place);
    return target && ++hops <= MAX_LINK_HOPS ? follow(resolve(dirname(place), target)) : place;
  }
  return follow(resolve(path));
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

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
