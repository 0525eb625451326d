import type { SourceIndex } from "../artifacts/source-index.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { hostPath, mountPath, type Place, rootOf } from "./places.js";
import { readBytesAt, readText } from "./read.js";
import { sealedChanges } from "./sealed.js";
import { selectFiles } from "./select.js";

export { categoryOf } from "./file-kinds.js";
export { hostPath, mountPath } from "./places.js";

/** The text that was indexed. The error names the file, so no source-denied role may see it. */
export function readSourceText(
  index: Pick<SourceIndex, "source_roots">,
  file: Place & { sha256?: string | undefined },
): string {
  const reading = readText(rootOf(index, file), file.path);
  if ("text" in reading && reading.sha256 === file.sha256) return reading.text;
  throw sourceChanged(index, file);
}

export function sourceChanged(index: Pick<SourceIndex, "source_roots">, file: Place): UserError {
  const name = JSON.stringify(mountPath(index, file));
  return new UserError("SOURCE_CHANGED", `The source file ${name} has changed or gone since it was indexed.`, {
    remedy: "Put it back as it was, or run `cleanroom amend` to take in the change.",
    exit: EXIT.stopped,
  });
}

/**
 * The sorted mount paths of the files added, removed or changed since indexing.
 * What an index skips does not count, except the code whose hash it keeps for the leak check.
 */
export function sourceChanges(index: SourceIndex): string[] {
  const changes = [...textChanges(index), ...binaryChanges(index)].sort();
  if (!index.sealed) return changes;
  return [...new Set([...changes, ...sealedChanges(index, index.sealed)])].sort();
}

function binaryChanges(index: SourceIndex): string[] {
  return (index.tables ?? []).flatMap((table) => {
    const bytes = table.form === "binary-file" && readBytesAt(hostPath(index, table));
    return bytes && ("reason" in bytes || sha256(bytes) !== table.sha256) ? mountPath(index, table) : [];
  });
}

function textChanges(index: SourceIndex): string[] {
  const pinned = [...index.files, ...index.guarded_files.filter((file) => file.sha256)];
  const changed = pinned.filter((file) => {
    const reading = readText(rootOf(index, file), file.path);
    return "reason" in reading || reading.sha256 !== file.sha256;
  });
  const known = new Set(pinned.map((file) => mountPath(index, file)));
  // An index stays true to itself: what it did not enter holds no addition, even if a new index would enter it.
  const unentered = index.skipped_entries.flatMap((entry) =>
    entry.reason === "ignored-directory" && /(^|\/)(dist|build|target)$/.test(entry.path)
      ? `${mountPath(index, entry)}/`
      : [],
  );
  const { found, rulesOf } = selectFiles(index.source_roots, index.patterns);
  const added = found.flatMap(({ root, path, aside }) => {
    const mounted = mountPath(index, { root_id: root.root_id, path });
    if (aside || known.has(mounted) || unentered.some((folder) => mounted.startsWith(folder))) return [];
    const reading = readText(root, path);
    return "text" in reading && !rulesOf(root).byText(path, reading.text) ? mounted : [];
  });
  return [...changed.map((file) => mountPath(index, file)), ...added].sort();
}
