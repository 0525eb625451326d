import type { SourceIndex } from "../../artifacts/source-index.js";
import { mountPath } from "../../source/files.js";
import { filesOfRefs, readableFor, refOf, unassignedBatches } from "../../source/refs.js";
import { REFS } from "../../task/layout.js";
import type { Run } from "../context.js";

/**
 * Replaces the index. Its ids shift when files come and go, so each ref is carried over by the paths that it named.
 * Returns the units whose analyst could read something that has changed, and whether any source is left without a unit.
 */
export function replaceIndex(run: Run, index: SourceIndex): { affected: string[]; unplaced: boolean } {
  const { manifest } = run.state;
  const old = run.read(REFS.index);
  const byPath = new Map(index.files.map((file) => [mountPath(index, file), file]));
  const carried = (refs: string[]) =>
    filesOfRefs(old, refs).flatMap((file) => {
      const now = byPath.get(mountPath(old, file));
      return now ? refOf(now.file_id) : [];
    });
  const isChanged = (file: SourceIndex["files"][number]) => byPath.get(mountPath(old, file))?.sha256 !== file.sha256;

  const affected = manifest.units.filter((unit) => readableFor(old, unit.source_index_refs).some(isChanged));
  let orphaned = false;
  for (const unit of manifest.units) {
    const refs = carried(unit.source_index_refs);
    orphaned ||= refs.length === 0;
    // A unit needs some ref until the manager has looked at it again.
    unit.source_index_refs = refs.length > 0 ? refs : index.files.slice(0, 1).map((file) => refOf(file.file_id));
  }
  manifest.out_of_scope = manifest.out_of_scope.flatMap(({ ref, reason }) =>
    carried([ref]).map((now) => ({ ref: now, reason })),
  );

  run.put(REFS.index, index);
  const { files, recommended_batches, source_digest } = index;
  run.emit({ type: "source.indexed", files: files.length, batches: recommended_batches.length, source_digest });
  const placed = [
    ...manifest.units.flatMap((unit) => unit.source_index_refs),
    ...manifest.out_of_scope.map(({ ref }) => ref),
  ];
  return {
    affected: affected.map(({ unit_id }) => unit_id),
    unplaced: orphaned || unassignedBatches(index, placed).length > 0,
  };
}
