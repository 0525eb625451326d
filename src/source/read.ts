import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { SkippedEntry, SourceRoot } from "../artifacts/source-index.js";
import { decodeText } from "../support/encoding.js";
import { systemCode } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { isInside } from "../support/paths.js";
import { LIMITS } from "./limits.js";

type Reading = { text: string; sha256: string; bytes: number } | { reason: SkippedEntry["reason"] };

/** A file's text, or why it has none. Holds even if a link or a pipe took the file's place after it was listed. */
export function readText(root: SourceRoot, path: string): Reading {
  let descriptor: number | undefined;
  try {
    const host = realpathSync.native(join(root.path, path));
    if (!isInside(root.path, host)) return { reason: "symlink-outside-root" };
    descriptor = openSync(host, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const before = fstatSync(descriptor);
    if (!before.isFile()) return { reason: "special-file" };
    if (before.size > LIMITS.max_file_bytes) return { reason: "file-byte-limit" };
    const data = readFileSync(descriptor);
    const after = fstatSync(descriptor);
    if (after.size !== data.length || after.mtimeMs !== before.mtimeMs) return { reason: "changed-during-read" };
    const decoded = decodeText(data);
    return decoded ? { text: decoded.text, sha256: sha256(data), bytes: data.length } : { reason: "binary-file" };
  } catch (error) {
    if (!systemCode(error)) throw error;
    return { reason: `read-error:${systemCode(error)}` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
