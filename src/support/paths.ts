import { existsSync, readlinkSync, realpathSync, statSync } from "node:fs";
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
    if (existsSync(absolute)) return systemSpelling(realpathSync.native(absolute));
    const place = join(follow(dirname(absolute)), basename(absolute));
    const target = linkTarget(place);
    return target && ++hops <= MAX_LINK_HOPS ? follow(resolve(dirname(place), target)) : place;
  }
  return follow(resolve(path));
}

/**
 * Whether `path` is `folder` or lies below it. Both are absolute, with links resolved, and need not exist.
 * Where they differ only in case or Unicode form, the disk decides.
 */
export function isInside(folder: string, path: string): boolean {
  if (path.startsWith(folder + sep)) return true;
  const outer = systemSpelling(folder).replace(/\/$/, "");
  const head = systemSpelling(path).split(sep, outer.split(sep).length).join(sep);
  return head === outer || (fold(head) === fold(outer) && isOnePlace(head, outer));
}

/** A path inside this package, whether the code runs from `src/` or from `dist/src/`. */
export function packagePath(...parts: string[]): string {
  const above = fileURLToPath(new URL("../..", import.meta.url));
  return join(existsSync(join(above, "package.json")) ? above : dirname(above), ...parts);
}

/** macOS has second names that are no links for what is on its data volume, and keeps three folders in `/private`. */
function systemSpelling(path: string): string {
  if (process.platform !== "darwin") return path;
  return path.replace(/^\/System\/Volumes\/Data(?=\/)/, "").replace(/^\/(tmp|var|etc)(?=$|\/)/, "/private$&");
}

function fold(path: string): string {
  return path.normalize("NFD").toLowerCase();
}

/** For two spellings that fold alike. Names yet to be made are one if the disk that will hold them ignores case. */
function isOnePlace(first: string, second: string): boolean {
  if (first === second) return true;
  if (identity(first) || identity(second)) return identity(first) === identity(second);
  const parent = dirname(first);
  return isOnePlace(parent, dirname(second)) && (basename(first) === basename(second) || ignoresCase(parent));
}

/** Asks the nearest folder that exists and has letters in its name for its other spelling. */
function ignoresCase(folder: string): boolean {
  const [parent, name] = [dirname(folder), basename(folder)];
  if (parent === folder) return process.platform === "darwin";
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (other === name || !identity(folder)) return ignoresCase(parent);
  return identity(folder) === identity(join(parent, other));
}

function identity(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
