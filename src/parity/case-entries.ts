import {
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { posix } from "node:path";
import { exactTextOf, MAX_ENTRIES } from "./case-folder.js";

/** One thing in a folder, as `ls -l` and `cat` show it, but for its owner and times. */
export interface Entry {
  kind: "file" | "folder" | "link" | "pipe" | "socket" | "device";
  /** In octal. A link has none. */
  mode?: string;
  /** A file's bytes, or a link's target. */
  bytes?: Buffer;
  /** The first other path of the same file. */
  hardLinkOf?: string;
}

const SLASH = Buffer.from("/");

/**
 * All that a program left in `folder`, by path, with the folder itself as ".". No link is followed. Undefined when the
 * entries are too many, over `maxBytes` in all, or unreadable. The program must have ended.
 */
export function readEntries(folder: string, maxBytes: number): Map<string, Entry> | undefined {
  const entries = new Map<string, Entry>();
  const firstPaths = new Map<string, string>();
  let room = maxBytes;
  const visit = (place: Buffer, path: string): void => {
    const stats = lstatSync(place);
    const kind = kindOf(stats);
    if (kind === "file") room -= stats.size;
    if (room < 0 || entries.size > MAX_ENTRIES) throw new RangeError("Past the limit.");
    const entry: Entry =
      kind === "link" ? { kind } : { kind, mode: (stats.mode & 0o7777).toString(8).padStart(3, "0") };
    entries.set(path, entry);
    if (kind === "link") entry.bytes = readlinkSync(place, "buffer");
    if (kind === "file") entry.bytes = opened(place, stats, 0o400, () => readFile(place));
    if (kind === "folder") {
      opened(place, stats, 0o500, () => {
        for (const name of readdirSync(place, "buffer").sort(Buffer.compare)) {
          visit(Buffer.concat([place, SLASH, name]), `${path === "." ? "" : `${path}/`}${exactTextOf(name)}`);
        }
      });
    } else if (stats.nlink > 1) {
      const inode = `${lstatSync(place, { bigint: true }).ino}`;
      entry.hardLinkOf = firstPaths.get(inode);
      if (!entry.hardLinkOf) firstPaths.set(inode, path);
    }
  };
  try {
    if (lstatSync(folder, { throwIfNoEntry: false })) visit(Buffer.from(folder), ".");
  } catch {
    return undefined;
  }
  return entries;
}

/** All but a file's bytes, such as `a file with mode 755` or `a link to ../a`. */
export function describeFolderEntry({ kind, mode, bytes, hardLinkOf }: Entry): string {
  const own = kind === "link" && bytes ? `a link to ${exactTextOf(bytes)}` : `a ${kind} with mode ${mode}`;
  return hardLinkOf ? `${own}, hard-linked to ${hardLinkOf}` : own;
}

/** The folders that hold any of these paths. */
export function parentsOf(paths: Iterable<string>): Set<string> {
  return new Set([...paths].filter((path) => path !== ".").map((path) => posix.dirname(path)));
}

function kindOf(stats: Stats): Entry["kind"] {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  if (stats.isSymbolicLink()) return "link";
  if (stats.isFIFO()) return "pipe";
  return stats.isSocket() ? "socket" : "device";
}

/** Reads what its owner has shut, and shuts it again. */
function opened<T>(place: Buffer, { mode }: Stats, needed: number, read: () => T): T {
  if ((mode & needed) === needed) return read();
  chmodSync(place, mode | needed);
  try {
    return read();
  } finally {
    chmodSync(place, mode);
  }
}

function readFile(place: Buffer): Buffer {
  const descriptor = openSync(place, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
