import { readFileSync } from "node:fs";
import type { Unit } from "../artifacts/manifest.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import type { Screenshot } from "../artifacts/visual-index.js";
import { requestLines } from "../checks/service.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { ruleLines } from "../parity/service/words.js";
import { mountPath } from "../source/files.js";
import { renderOverview } from "../source/overview.js";
import { filesOfRefs, unassignedBatches, unknownRefs } from "../source/refs.js";
import { indexFor } from "../source/sealed.js";
import { buildVisualIndex, imagesOfRefs, visualRef, visualRefFaults } from "../source/visual-index.js";
import { packagePath } from "../support/paths.js";
import { REFS } from "../task/layout.js";

const NO_FILES = "None. The original is a black box: source/ is empty, and probe runs the program.";

/** Stores the index as the task's kind of evidence wants it, and returns what was stored. */
export function storeIndex(tx: Transaction, scanned: SourceIndex): SourceIndex {
  const { manifest } = tx.state;
  const index = indexFor(scanned, tx.config.original);
  const visual = index.sealed?.evidence === "screenshots" ? buildVisualIndex(index) : undefined;
  tx.put(REFS.index, index);
  manifest.source_index_ref = REFS.index;
  if (visual) {
    tx.put(REFS.visualIndex, visual);
    manifest.visual_index_ref = REFS.visualIndex;
  }
  tx.emit({
    type: "source.indexed",
    files: index.aggregate_metrics.files,
    batches: (visual ?? index).recommended_batches.length,
    source_digest: index.source_digest,
  });
  return index;
}

/** The lines for a brief's "Its source". */
export function evidenceLines(view: Snapshot, { source_index_refs: refs }: Pick<Unit, "source_index_refs">): string[] {
  const index = view.read(REFS.index);
  const { evidence } = view.config.original;
  if (evidence === "black-box") return [NO_FILES];
  const files = evidence === "screenshots" ? imagesOfRefs(view.read(REFS.visualIndex), refs) : filesOfRefs(index, refs);
  return files.map((file) => `source/${mountPath(index, file)}`);
}

/** The brief's section on working from screenshots or a black box, and with a service. */
export function evidenceRules({ config }: Snapshot): Record<string, string[]> {
  const { evidence, service } = config.original;
  const title = evidence === "screenshots" ? "Working from screenshots" : "Working from a black box";
  return {
    ...(evidence !== "source" && { [title]: outline(evidence) }),
    ...(service && {
      "Working with a service": [...outline("service"), ...requestLines(service), ...ruleLines(service)],
    }),
  };
}

/** The points of one file of `roles/outlines/`. */
export function outline(name: string): string[] {
  const text = readFileSync(packagePath("roles", "outlines", `${name}.md`), "utf8");
  return text.trim().replace(/^- /, "").split("\n- ");
}

/** Empty unless the evidence is screenshots. */
export function screenshotsOf(view: Snapshot): Screenshot[] {
  return view.config.original.evidence === "screenshots" ? view.read(REFS.visualIndex).images : [];
}

/** The pages, by file name, from which the manager splits the work. */
export function overviewOf(view: Snapshot): Record<string, string> {
  const { original, context_budget } = view.config;
  if (original.evidence === "source")
    return renderOverview(view.read(REFS.index), context_budget.max_referenced_artifact_bytes / 2);
  const lines =
    original.evidence === "screenshots"
      ? screenshotLines(view)
      : [`Files: ${NO_FILES}`, 'Give every unit the source_index_refs ["black-box:program"].'];
  return { "source-overview.md": `# Source overview\n\n${lines.join("\n")}\n` };
}

/** The refs that name nothing, and the batches that are not wholly named. Nothing in a black box can be named. */
export function refFaults(view: Snapshot, refs: string[]): { unknown: string[]; left: string[] } {
  const { evidence } = view.config.original;
  if (evidence === "black-box") return { unknown: [], left: [] };
  if (evidence === "screenshots") return visualRefFaults(view.read(REFS.visualIndex), refs);
  const index = view.read(REFS.index);
  return { unknown: unknownRefs(index, refs), left: unassignedBatches(index, refs) };
}

function screenshotLines(view: Snapshot): string[] {
  const [index, visual] = [view.read(REFS.index), view.read(REFS.visualIndex)];
  const describe = (image: Screenshot) =>
    `- ${visualRef(image.image_id)} ${JSON.stringify(`source/${mountPath(index, image)}`)}, ${image.width} by ${image.height}`;
  return [
    `Screenshots: ${visual.images.length}. Skipped entries: ${visual.skipped_entries.length}. There is no code to read.`,
    "A unit's source_index_refs are the batch or image refs below.",
    ...visual.recommended_batches
      .map(({ batch_id }) => visualRef(batch_id))
      .flatMap((ref) => [`\n## ${ref}`, ...imagesOfRefs(visual, [ref]).map(describe)]),
  ];
}
