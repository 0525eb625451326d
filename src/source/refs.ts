import type { SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { isManifest } from "./file-kinds.js";
import { reach } from "./graph.js";
import { linksOf } from "./links.js";

/** The ref of a batch, file or segment id. */
export function refOf(id: string): string {
  return `source-index:${id}`;
}

export function isKnownRef(index: SourceIndex, ref: string): boolean {
  return (
    index.recommended_batches.some((batch) => refOf(batch.batch_id) === ref) ||
    index.files.some((file) => refOf(file.file_id) === ref) ||
    index.file_segments.some((segment) => refOf(segment.segment_id) === ref)
  );
}

/** The files that the refs name in whole or in part, in index order. An unknown ref names none. */
export function filesOfRefs(index: SourceIndex, refs: readonly string[]): SourceFile[] {
  const named = expand(index, refs);
  for (const segment of index.file_segments)
    if (named.has(refOf(segment.segment_id))) named.add(refOf(segment.file_id));
  return index.files.filter((file) => named.has(refOf(file.file_id)));
}

/**
 * What the analyst of these refs may read: their files, all that those import, the tests and docs that cover either
 * or that reach the files through other code, the tests and docs of the source as a whole, and each root's manifest.
 */
export function readableFor(index: SourceIndex, refs: readonly string[]): SourceFile[] {
  const own = filesOfRefs(index, refs).map((file) => file.file_id);
  const { uses, usedBy } = linksOf(index.files);
  const used = reach(own, (id) => uses.get(id));
  const users = reach(own, (id) => usedBy.get(id));

  const evidence = index.files.filter(
    ({ category, covers }) =>
      (category === "test" || category === "doc") &&
      (covers.length === 0 || covers.some((id) => used.has(id) || users.has(id))),
  );
  const code = new Set(index.files.filter((file) => file.category === "code").map((file) => file.file_id));
  const withHelpers = reach(
    evidence.map((file) => file.file_id),
    (id) => uses.get(id).filter((other) => !code.has(other)),
  );
  return index.files.filter(
    ({ file_id, path }) => used.has(file_id) || withHelpers.has(file_id) || (!path.includes("/") && isManifest(path)),
  );
}

/** The refs of the batches that hold a file or segment which `refs` leave out. */
export function unassignedBatches(index: SourceIndex, refs: readonly string[]): string[] {
  const named = expand(index, refs);
  return index.recommended_batches
    .filter((batch) => ![...batch.file_ids, ...batch.segment_ids].every((id) => named.has(refOf(id))))
    .map((batch) => refOf(batch.batch_id));
}

/** The refs, and those of every file and segment that they hold whole. */
function expand(index: SourceIndex, refs: readonly string[]): Set<string> {
  const named = new Set(refs);
  for (const batch of index.recommended_batches) {
    if (named.has(refOf(batch.batch_id)))
      for (const id of [...batch.file_ids, ...batch.segment_ids]) named.add(refOf(id));
  }
  for (const segment of index.file_segments)
    if (named.has(refOf(segment.file_id))) named.add(refOf(segment.segment_id));
  return named;
}
