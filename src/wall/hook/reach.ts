import { readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { expandPath, isInside, realPath } from "../../support/paths.js";

/** What an outside agent's own tools may touch. Paths are absolute, with links resolved. All else is denied. */
export interface Reach {
  role: string;
  readsSource: boolean;
  readable: string[];
  /** Taken out of `readable` and `writable`, unless one of those lies deeper. */
  hidden: string[];
  /** With a `name`, it is that mount of the seat, which repeats each write on the record. */
  writable: { root: string; name?: string }[];
  blocklist: string[];
  seat?: { id: string; session_id: string; user: string; progressFile: string };
  task?: { dir: string; roots: { contaminated: string } };
}

/** Its message is for the agent, so it is the same whether or not a hidden file exists, and names no host path. */
export class Denial extends Error {
  /** What was asked for, for the journal. */
  readonly asked: string | undefined;

  constructor(message: string, asked?: string) {
    super(message);
    this.asked = asked;
  }
}

const GLOB = /[*?[{(]/;

export function checkRead(reach: Reach, path: string, cwd: string): void {
  if (!placesOf(path, cwd).every((place) => isOpen(reach, reach.readable, place)))
    throw new Denial("Your role may not read there. The seat's read_file gives all that you may have.", path);
}

/** For a tool that goes into folders. */
export function checkSearch(reach: Reach, path: string, cwd: string): void {
  checkRead(reach, path, cwd);
  for (const place of placesOf(path, cwd)) {
    // Searches pass over `.git`, whose objects are compressed in any case.
    const hides = reach.hidden.some((hidden) => isInside(place, hidden) && basename(hidden) !== ".git");
    if (hides || holdsWayOut(reach, place))
      throw new Denial(
        "Your role may not read all that lies below there. Name a narrower place, or use the seat's search.",
        path,
      );
  }
}

/** A pattern counts as a search of the folder in which its wildcards begin. */
export function checkGlob(reach: Reach, pattern: string, cwd: string): void {
  const names = pattern.split("/");
  const first = [...names, "*"].findIndex((name) => GLOB.test(name));
  const rest = names.slice(first).join("/");
  // In some shells `.*` matches `..`, and each alternative in braces may start anew.
  if (/\.\.|\\|(^|[/{,(|])\.[*?[{,}]|[{,(|][/~]|\[\.|[{,]\.[,}]|\.git/.test(rest))
    throw new Denial("This pattern could lead out of its folder. Write a plainer one.", pattern);
  checkSearch(reach, names.slice(0, first).join("/") || (first > 0 ? "/" : "."), cwd);
}

/** Returns the file, and the writable root that holds it. */
export function checkWrite(reach: Reach, path: string, cwd: string): Reach["writable"][number] & { file: string } {
  const [file = "", ...others] = placesOf(path, cwd);
  const mount = reach.writable.find(({ root }) => isInside(root, file) && isOpen(reach, [root], file));
  // These would give git, or the agent's next start, a command to run.
  const isSetting = /\/\.(git|claude|codex|mcp\.json)(\/|$)/i.test(file.slice(mount?.root.length));
  if (!mount || isSetting || others.length > 0)
    throw new Denial("Your role may not write there. Use the seat's write_file.", path);
  return { ...mount, file };
}

/** Where a path leads. After a link, `..` means one place to the system and another to a tool that tidies the text. */
function placesOf(path: string, cwd: string): string[] {
  if (/^~[^/]|\0/.test(path)) throw new Denial("This path cannot be judged. Give an absolute one.", path);
  const whole = path.replace(/^~(?=$|\/)/, () => expandPath("~"));
  const stepwise = whole
    .split("/")
    .reduce(
      (place, name) => (name === ".." ? dirname(place) : realPath(join(place, name))),
      isAbsolute(whole) ? "/" : realPath(cwd),
    );
  return [...new Set([realPath(expandPath(path, cwd)), stepwise])];
}

function isOpen({ hidden }: Reach, roots: string[], place: string): boolean {
  const depth = (folders: string[]) =>
    folders.reduce((most, folder) => (isInside(folder, place) ? Math.max(most, folder.length) : most), 0);
  return depth(roots) > depth(hidden);
}

/** Whether the folder holds a link to what may not be read, or a name that a wildcard would turn into an option. */
function holdsWayOut(reach: Reach, folder: string, seen = new Set<string>()): boolean {
  if (seen.has(folder) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  seen.add(folder);
  return readdirSync(folder, { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith("-")) return true;
    if (!entry.isSymbolicLink()) return entry.isDirectory() && entry.name !== ".git" && holdsWayOut(reach, path, seen);
    const target = realPath(path);
    return (
      !isOpen(reach, reach.readable, target) ||
      reach.hidden.some((hidden) => isInside(target, hidden)) ||
      holdsWayOut(reach, target, seen)
    );
  });
}
