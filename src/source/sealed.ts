import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../artifacts/config.js";
import type { Sealed, SourceIndex, SourceRoot } from "../artifacts/source-index.js";
import { systemCode, UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { mountPath } from "./places.js";
import { buildVisualIndex } from "./visual-index.js";

/** What changes while the program stays the same. */
const LITTER = /^(\.(git|hg|svn|DS_Store)|__pycache__)$/;
const CHUNK_BYTES = 1 << 20;

/**
 * The index as a task with this original keeps it. Unless the evidence is source, no file is left for a role to read:
 * all text is guarded, and the screenshots or the program's files are pinned by their hashes.
 */
export function indexFor(index: SourceIndex, { evidence, command, service }: Config["original"]): SourceIndex {
  if (evidence === "source" || index.sealed) return index;
  const files = pinsOf(index, evidence);
  // A library is called by the names that it exports.
  const callable = new Set(
    command || service || evidence === "screenshots" ? [] : index.files.flatMap((file) => file.exports),
  );
  const guarded = index.files.map(({ root_id, path, category, declarations, sha256 }) => ({
    root_id,
    path,
    category,
    declarations: declarations.filter((name) => !callable.has(name)),
    sha256,
  }));
  const pinned = new Set(files.map((file) => mountPath(index, file)));
  return {
    ...index,
    source_digest: digestOf(files),
    aggregate_metrics: { files: files.length, bytes: 0, lines: 0, estimated_tokens: 0 },
    files: [],
    tables: undefined,
    file_segments: [],
    groups: [],
    recommended_batches: [],
    skipped_entries: index.skipped_entries.filter(
      (entry) => entry.reason !== "binary-file" || !pinned.has(mountPath(index, entry)),
    ),
    guarded_files: [...guarded, ...index.guarded_files],
    sealed: { evidence, files },
  };
}

/** Whether there is anything to study. */
export function hasEvidence(index: SourceIndex): boolean {
  return (index.sealed ?? index).files.length > 0;
}

/** The mount paths of the pinned files that were added, removed or changed. */
export function sealedChanges(index: SourceIndex, { evidence, files }: Sealed): string[] {
  const hashes = (pins: Sealed["files"]) => new Map(pins.map((pin) => [mountPath(index, pin), pin.sha256]));
  const [before, now] = [hashes(files), hashes(pinsOf(index, evidence))];
  return [...new Set([...before.keys(), ...now.keys()])].filter((path) => before.get(path) !== now.get(path));
}

function pinsOf(index: SourceIndex, evidence: Sealed["evidence"]): Sealed["files"] {
  if (evidence === "black-box") return index.source_roots.flatMap((root) => programFiles(root, ""));
  return buildVisualIndex(index).images.map(({ root_id, path, sha256 }) => ({ root_id, path, sha256 }));
}

/** Build output and dependencies count, since they may be what runs. No link is followed. */
function programFiles(root: SourceRoot, folder: string): Sealed["files"] {
  const entries = orRefuse(join(root.path, folder), (host) => readdirSync(host, { withFileTypes: true }));
  return entries
    .filter(({ name }) => !LITTER.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory()) return programFiles(root, path);
      return entry.isFile() ? { root_id: root.root_id, path, sha256: orRefuse(join(root.path, path), hashOf) } : [];
    });
}

/** In pieces, since a program may be of any size. */
function hashOf(host: string): string {
  const [hash, chunk] = [createHash("sha256"), Buffer.allocUnsafe(CHUNK_BYTES)];
  const descriptor = openSync(host, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    for (let read = readSync(descriptor, chunk); read > 0; read = readSync(descriptor, chunk))
      hash.update(chunk.subarray(0, read));
    return hash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}

function orRefuse<T>(host: string, read: (host: string) => T): T {
  try {
    return read(host);
  } catch (cause) {
    if (!systemCode(cause)) throw cause;
    throw new UserError("SOURCE_UNREADABLE", `${JSON.stringify(host)} cannot be read (${systemCode(cause)}).`, {
      remedy: "Make it readable, or move it out of the program's folder.",
      cause,
    });
  }
}
