import { join } from "node:path";
import { referenceMount } from "../../artifacts/clean-context.js";
import type { PublicNames } from "../../artifacts/ledgers.js";
import { listProblems } from "../../artifacts/problems.js";
import type { ReferenceIndex } from "../../artifacts/progress.js";
import type { SourceIndex } from "../../artifacts/source-index.js";
import { namesOn, type Surface } from "../../artifacts/surface.js";
import { loadAbi, loadSurface } from "../../checks/surface.js";
import { exemptNamesOf, gateOf } from "../../engine/sight.js";
import { type Snapshot, type Transaction, takesAnyOriginal } from "../../engine/snapshot.js";
import type { Halt } from "../../engine/stops.js";
import { holdForPerson } from "../../engine/units.js";
import { storeIndex } from "../../seats/evidence.js";
import { hasEvidence, indexFor } from "../../source/sealed.js";
import { unpromisedNames, withIncidental } from "../../source/tables/unpromised.js";
import { patternsOf } from "../../source/withheld.js";
import { decodeText } from "../../support/encoding.js";
import { digestOf } from "../../support/hash.js";
import { plural } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { readDenylist } from "../../wall/denylist.js";
import { exportedNames } from "../../wall/exported/exported.js";
import { Gate, isBlocking } from "../../wall/gate.js";
import { hashFolder, hashOfFile, readRegularFile } from "../../wall/safe-files.js";
import { corpusFor } from "../../wall/task-wall.js";
import type { Ending, Step } from "../step.js";
import { awaitTables } from "./table-origins.js";
import { surveyData } from "./training-data.js";

/** Indexes the source, then puts what the user wrote or chose for the clean side through the gate. */
export const survey: Step<Snapshot> = async (view) => {
  const index = view.find(REFS.index);
  if (!index) return indexSource(view);
  // Loaded once, since no two loads need be alike.
  const stored = view.find(REFS.surface);
  const unpromised = unpromisedNames(index, view.goal.public_names);
  const surface = stored ?? withIncidental(await loadSurface(view), unpromised);
  const declarations = stored ? undefined : (await loadAbi(view))?.declarations;
  const names = await withExports(view, index, unpromised, surface);
  const isListed = surface === stored && digestOf(names) === digestOf(view.read(REFS.publicNames).names);
  if (isListed && view.find(REFS.references)) return passContext;
  return (tx) => {
    tx.put(REFS.publicNames, { names });
    if (surface) tx.put(REFS.surface, surface);
    if (declarations) tx.put(REFS.context, { ...tx.read(REFS.context), declarations });
    if (tx.find(REFS.references)) return "again";
    const references = surveyReferences(tx, index);
    tx.put(REFS.references, references);
    const message = `The references share text with the source, in ${plural(references.overlaps.length, "place")}.`;
    if (references.overlaps.length > 0) holdForPerson(tx, "approval-needed", message, "references");
    return "again";
  };
};

function passContext(tx: Transaction): Ending {
  const { goal_contract, user_rules, code_hygiene_policy, declarations } = tx.read(REFS.context);
  const { success_definition, feature_policy, target_stack, judge } = goal_contract;
  const written = { success_definition, feature_policy, target_stack, user_rules, code_hygiene_policy, declarations };
  const problems = gateOf(tx).problems({ ...written, judge }, "source-reading");
  if (problems.length > 0) {
    const message =
      `The goal or config would show the original to the clean side:\n${listProblems(problems)}\n` +
      `Reword it in ${tx.roots.contaminated}, or approve a name with --public-name.`;
    return { result: "again", halt: { id: "leakage-scan-failed", message, command: ["amend"] } };
  }
  const waiting = awaitTables(tx);
  if (waiting) return waiting;
  tx.state.progress.surveyed = true;
  tx.emit({
    type: "gate.crossed",
    unit_id: null,
    files: { [REFS.context]: tx.put(REFS.context, tx.read(REFS.context)) },
  });
  return "done";
}

/** One entry of the ledger holds them all, and is made anew whenever the source may have changed. */
async function withExports(
  view: Snapshot,
  index: SourceIndex,
  unpromised: ReadonlySet<string>,
  surface?: Surface,
): Promise<PublicNames["names"]> {
  const declared = [...(await exportedNames(index))].filter((name) => !unpromised.has(name));
  const exports = [...new Set([...declared, ...namesOn(surface)])];
  const name = index.package_names[0] ?? exports[0];
  const compatibility_reason = "The original's users can reach these names.";
  const own = { kind: "package", spec_id: "survey", basis: "exported" as const, compatibility_reason, exports };
  const earned = view.read(REFS.publicNames).names.filter((entry) => !entry.exports);
  return name ? [{ name, ...own }, ...earned] : earned;
}

const indexSource: Step<Snapshot> = async ({ roots, config, options, state }) => {
  const { buildIndex } = await import("../../source/build-index.js");
  const scanned = await buildIndex(roots.sources, {
    ...patternsOf(config),
    tables: takesAnyOriginal(state),
    onProgress: options.onIndexing,
    signal: options.signal,
  });
  const index = indexFor(scanned, config.original);
  const message = nothingIn(roots.sources.join(", "))[config.original.evidence];
  const halt: Halt = { id: "preflight-invalid", message, command: ["amend", "--source", "<folder>"] };
  return (tx) => {
    if (!hasEvidence(index)) return { result: "again", halt };
    storeIndex(tx, index);
    return "again";
  };
};

function nothingIn(folders: string) {
  return {
    source: `There is no readable text in ${folders}, or all of it is skipped. \`cleanroom index\` lists why. A task for screenshots or a program needs \`init --screenshots\` or \`init --black-box\`.`,
    screenshots: `There is no usable PNG, JPEG, GIF or WebP image in ${folders}. \`cleanroom index --screenshots\` lists why.`,
    "black-box": `There is no file in ${folders}.`,
  };
}

/** A copy of a source file's code, or of the denylist, is never a reference. Any other overlap is for a person to approve. */
function surveyReferences(view: Snapshot, index: SourceIndex): ReferenceIndex {
  if (view.roots.references.length === 0 && !view.config.training_data) return { roots: [], overlaps: [] };
  const denylist = readDenylist(process.env);
  const gate = new Gate(corpusFor(index, [], denylist.terms), exemptNamesOf(view));
  const code = [...index.files, ...index.guarded_files].filter(
    ({ category }) => category === "code" || category === "test",
  );
  const forbidden = new Set([...code.flatMap((file) => file.sha256 ?? []), ...denylist.files.map(hashOfFile)]);
  const overlaps: ReferenceIndex["overlaps"] = [];
  const roots = view.roots.references.map((root, at) => {
    const files = [...hashFolder(root)].filter(([file, hash]) => {
      const text = forbidden.has(hash)
        ? undefined
        : decodeText(readRegularFile(join(root, file)) ?? Buffer.of(0))?.text;
      for (const { line, kind, source } of text ? gate.text(`${text}\n${file}`).filter(isBlocking) : []) {
        overlaps.push({ path: `${referenceMount(at)}/${file}`, line, kind, source_path: source?.path });
      }
      return text !== undefined;
    });
    return { files: Object.fromEntries(files) };
  });
  const trained = surveyData(view, index, gate, forbidden);
  return { roots, ...trained, overlaps: [...overlaps, ...trained.overlaps] };
}
