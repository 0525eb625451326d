import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { SkippedEntry, SourceRoot } from "../artifacts/source-index.js";
import { decodeText } from "../support/encoding.js";
import { systemCode } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { isInside } from "../support/paths.js";
import { LIMITS } from "./limits.js";

type Unread = { reason: SkippedEntry["reason"] };
type Reading = { text: string; sha256: string; bytes: number } | Unread;

/** A file's text, or why it has none. Holds even if a link or a pipe took the file's place after it was listed. */
export function readText(root: SourceRoot, path: string): Reading {
  try {
    const host = realpathSync.native(join(root.path, path));
    return isInside(root.path, host) ? readTextAt(host) : { reason: "symlink-outside-root" };
  } catch (error) {
    return failure(error);
  }
}

/** For a caller to whom it does not matter where the file's folder really is. */
export function readTextAt(host: string): Reading {
  const data = readBytesAt(host);
  if ("reason" in data) return data;
  const decoded = decodeText(data);
  if (!decoded) return { reason: "binary-file" };
  return {
    text: decoded.text,
    bytes: data.length,
    // A scan never asks for it.
    get sha256() {
      return sha256(data);
    },
  };
}

export function readBytesAt(host: string): Buffer | Unread {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(host, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const before = fstatSync(descriptor);
    if (!before.isFile()) return { reason: "special-file" };
    if (before.size > LIMITS.max_file_bytes) return { reason: "file-byte-limit" };
    const data = Buffer.allocUnsafe(before.size);
    const read = readSync(descriptor, data, 0, data.length, 0);
    const after = fstatSync(descriptor);
    if (read !== data.length || after.size !== read || after.mtimeMs !== before.mtimeMs)
      return { reason: "changed-during-read" };
    return data;
  } catch (error) {
    return failure(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function failure(error: unknown): Unread {
  if (!systemCode(error)) throw error;
  return { reason: `read-error:${systemCode(error)}` };
}
