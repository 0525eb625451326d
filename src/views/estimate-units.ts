import type { Manifest } from "../artifacts/manifest.js";
import type { SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { isFoundation, needsOf } from "../engine/graph.js";
import { workflowOf } from "../engine/snapshot.js";
import { BATCH_IMAGES } from "../source/visual-index.js";
import { sum, type Work } from "./estimate-model.js";

export interface SizedUnit extends Work {
  id: string;
  isFoundation: boolean;
  needs: string[];
  finished: boolean;
}

/** Lines of code as the index counts them, with comments. The manager is asked for 1,500 lines of logic. */
const UNIT_LINES = 2000;
/** Screenshots and a black box have no text to measure, so each of their units counts as half a batch of source. */
const SEALED_UNIT_TOKENS = 10_000;

/** The manager's units. Until there are any, a guess in which each builds on the foundation alone. */
export function sizedUnits(index: SourceIndex, manifest: Manifest): SizedUnit[] {
  if (manifest.units.length > 0) return splitUnits(index, manifest);
  const sizes = guessedSizes(index, manifest);
  const isFolded = workflowOf({ manifest }) > 1 && sizes.length === 1;
  return (isFolded ? sizes : [0, ...sizes]).map((sourceTokens, at) => ({
    id: String(at),
    isFoundation: at === 0 && !isFolded,
    needs: at === 0 ? [] : ["0"],
    finished: false,
    sourceTokens,
  }));
}

function guessedSizes({ files, recommended_batches, sealed }: SourceIndex, manifest: Manifest): number[] {
  if (sealed) {
    const count = sealed.evidence === "screenshots" ? Math.ceil(sealed.files.length / BATCH_IMAGES) : 1;
    return Array(count).fill(SEALED_UNIT_TOKENS);
  }
  const code = codeOf(files).map(({ metrics }) => metrics);
  const byLines = Math.round(sum(code.map(({ lines }) => lines)) / UNIT_LINES);
  const count = Math.max(1, workflowOf({ manifest }) === 1 ? recommended_batches.length : byLines);
  return Array(count).fill(sum(code.map(({ estimated_tokens }) => estimated_tokens)) / count);
}

/** What is rebuilt. Shell scripts beside other code mostly build it, and can be many times its size. */
function codeOf(files: SourceFile[]): SourceFile[] {
  const code = files.filter(({ category }) => category === "code");
  return [code.filter(({ language }) => language !== "shell"), code].find(({ length }) => length > 0) ?? files;
}

/** Behaviour units that name the same source share its tokens, since each rebuilds a part of it. */
function splitUnits(index: SourceIndex, manifest: Manifest): SizedUnit[] {
  const sizes = new Map(codeOf(index.files).map(({ file_id, metrics }) => [file_id, metrics.estimated_tokens]));
  for (const { file_id, segment_id, metrics } of index.file_segments)
    if (sizes.has(file_id)) sizes.set(segment_id, metrics.estimated_tokens);
  const batches = new Map(index.recommended_batches.map((b) => [b.batch_id, [...b.file_ids, ...b.segment_ids]]));
  const claims = manifest.units.map((unit) => {
    const ids = isFoundation(unit) ? [] : unit.source_index_refs.map((ref) => ref.slice(ref.indexOf(":") + 1));
    return [...new Set(ids.flatMap((id) => batches.get(id) ?? id))];
  });
  const sharers = new Map<string, number>();
  for (const id of claims.flat()) sharers.set(id, (sharers.get(id) ?? 0) + 1);
  return manifest.units.map((unit, at) => ({
    id: unit.unit_id,
    isFoundation: isFoundation(unit),
    needs: needsOf(manifest, unit),
    finished: unit.status === "complete",
    sourceTokens:
      index.sealed && !isFoundation(unit)
        ? SEALED_UNIT_TOKENS
        : sum((claims[at] ?? []).map((id) => (sizes.get(id) ?? 0) / (sharers.get(id) ?? 1))),
  }));
}
