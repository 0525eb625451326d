import { lstatSync } from "node:fs";
import { systemCode } from "../support/errors.js";
import { hashOfFile } from "../wall/safe-files.js";

/** The coarsest clock that a file system keeps. A younger file could change again without its times showing it. */
const SETTLED_MS = 2000;

/**
 * Hashes of files, read again only when a file's inode has changed. This serves to notice edits by hand. What a role,
 * a command or a commit gets is still checked against its hash each time that it is read.
 */
export class FileHashes {
  private readonly known = new Map<string, { ino: number; ctimeMs: number; hash: string | undefined }>();

  of(path: string): string | undefined {
    const stats = inodeOf(path);
    if (!stats) return undefined;
    const { ino, ctimeMs } = stats;
    const known = this.known.get(path);
    if (known?.ino === ino && known.ctimeMs === ctimeMs) return known.hash;
    const settled = Date.now() - ctimeMs > SETTLED_MS;
    const hash = hashOfFile(path);
    if (settled) this.known.set(path, { ino, ctimeMs, hash });
    return hash;
  }
}

function inodeOf(path: string) {
  try {
    return lstatSync(path);
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  }
}
