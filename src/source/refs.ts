import { posix } from "node:path";
import type { FileSegment, SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { isManifest } from "./file-kinds.js";
import { reach } from "./graph.js";
import { linksOf } from "./links.js";

/** The ref of a batch, file or segment id. */
export function refOf(id: string): string {
  return `source-index:${id}`;
}

/** Those of the refs that name no batch, file or segment. */
export function unknownRefs(index: SourceIndex, refs: readonly string[]): string[] {
  const known = new Set([
    ...index.recommended_batches.map((batch) => refOf(batch.batch_id)),
    ...index.files.map((file) => refOf(file.file_id)),
    ...index.file_segments.map((segment) => refOf(segment.segment_id)),
  ]);
  return refs.filter((ref) => !known.has(ref));
}

/** The segments that the refs name: directly, by their batch or by their file. */
export function segmentsOfRefs(index: SourceIndex, refs: readonly string[]): FileSegment[] {
  const named = expand(index, refs);
  return index.file_segments.filter((segment) => named.has(refOf(segment.segment_id)));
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
 * or that reach the files through other code, the tests and docs of the source as a whole,
 * and the manifests of each root and of the packages that hold their files.
 */
export function readableFor(index: SourceIndex, refs: readonly string[]): SourceFile[] {
  const files = filesOfRefs(index, refs);
  const own = files.map((file) => file.file_id);
  const homes = reach([".", ...files.map(({ path }) => path)], (path) => [posix.dirname(path)]);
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
    ({ file_id, path }) =>
      used.has(file_id) ||
      withHelpers.has(file_id) ||
      (homes.has(posix.dirname(path)) && isManifest(posix.basename(path))),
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
