import type { SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { EXIT, UserError } from "../support/errors.js";
import { mountPath, type Place, rootOf } from "./places.js";
import { readText } from "./read.js";
import { sealedChanges } from "./sealed.js";
import { selectFiles } from "./select.js";

export { categoryOf } from "./file-kinds.js";
export { hostPath, mountPath } from "./places.js";

/** The text that was indexed. The error names the file, so no source-denied role may see it. */
export function readSourceText(index: SourceIndex, file: Place & { sha256?: string | undefined }): string {
  const reading = readText(rootOf(index, file), file.path);
  if ("text" in reading && reading.sha256 === file.sha256) return reading.text;
  const name = JSON.stringify(mountPath(index, file));
  throw new UserError("SOURCE_CHANGED", `The source file ${name} has changed or gone since it was indexed.`, {
    remedy: "Put it back as it was, or run `cleanroom amend` to take in the change.",
    exit: EXIT.stopped,
  });
}

/** All of the original that the leak check knows, by mount path. It includes secrets, so no model may be shown a text. */
export function* originalTexts(
  index: SourceIndex,
): Generator<Pick<SourceFile, "path" | "category"> & { text: string }> {
  for (const file of [...index.files, ...index.guarded_files]) {
    const reading = file.sha256 ? { text: readSourceText(index, file) } : readText(rootOf(index, file), file.path);
    if ("text" in reading) yield { path: mountPath(index, file), text: reading.text, category: file.category };
  }
}

/**
 * The sorted mount paths of the files added, removed or changed since indexing.
 * What an index skips does not count, except the code whose hash it keeps for the leak check.
 */
export function sourceChanges(index: SourceIndex): string[] {
  const changes = textChanges(index);
  if (!index.sealed) return changes;
  return [...new Set([...changes, ...sealedChanges(index, index.sealed)])].sort();
}

function textChanges(index: SourceIndex): string[] {
  const pinned = [...index.files, ...index.guarded_files.filter((file) => file.sha256)];
  const unseen = new Map(pinned.map((file) => [mountPath(index, file), file.sha256]));
  const changed: string[] = [];
  const { found, rulesOf } = selectFiles(index.source_roots, index.patterns);
  for (const { root, path, aside } of found) {
    const mounted = mountPath(index, { root_id: root.root_id, path });
    const known = unseen.get(mounted);
    if (aside && !known) continue;
    const reading = readText(root, path);
    if ("reason" in reading) continue;
    if (known ? known !== reading.sha256 : !rulesOf(root).byText(path, reading.text)) changed.push(mounted);
    unseen.delete(mounted);
  }
  return [...changed, ...unseen.keys()].sort();
}
