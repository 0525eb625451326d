import { join } from "node:path";
import { referenceMount } from "../../artifacts/clean-context.js";
import { listProblems } from "../../artifacts/problems.js";
import type { ReferenceIndex } from "../../artifacts/progress.js";
import type { SourceIndex } from "../../artifacts/source-index.js";
import type { Run } from "../../engine/snapshot.js";
import type { Halt } from "../../engine/stops.js";
import { holdForPerson } from "../../engine/units.js";
import { storeIndex } from "../../seats/evidence.js";
import { hasEvidence, indexFor } from "../../source/sealed.js";
import { decodeText } from "../../support/encoding.js";
import { plural } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { readDenylist } from "../../wall/denylist.js";
import { exportedNames } from "../../wall/exported/exported.js";
import { Gate, isBlocking } from "../../wall/gate.js";
import { hashFolder, hashOfFile, readRegularFile } from "../../wall/safe-files.js";
import { corpusFor } from "../../wall/task-wall.js";

/** Indexes the source, then puts what the user wrote or chose for the clean side through the gate. */
export async function survey(run: Run): Promise<Halt | undefined> {
  const index = run.find(REFS.index) ?? (await indexSource(run));
  if (!index) {
    const message = nothingIn(run.roots.sources.join(", "))[run.config.original.evidence];
    return { id: "preflight-invalid", message, command: ["amend", "--source", "<folder>"] };
  }

  await listExports(run, index);

  if (!run.find(REFS.references)) {
    const references = surveyReferences(run, index);
    run.put(REFS.references, references);
    if (references.overlaps.length > 0) {
      const message = `The references share text with the source, in ${plural(references.overlaps.length, "place")}.`;
      holdForPerson(run, "approval-needed", message, "references");
      return undefined;
    }
  }

  const { goal_contract, user_rules, code_hygiene_policy } = run.read(REFS.context);
  const { success_definition, feature_policy, target_stack } = goal_contract;
  const written = { success_definition, feature_policy, target_stack, user_rules, code_hygiene_policy };
  const problems = run.wall.gate.problems(written, "source-reading");
  if (problems.length > 0) {
    const message =
      `The goal or config would show the original to the clean side:\n${listProblems(problems)}\n` +
      `Reword it in ${run.roots.contaminated}, or approve a name with --public-name.`;
    return { id: "leakage-scan-failed", message, command: ["amend"] };
  }
  run.state.progress.surveyed = true;
  run.emit({
    type: "gate.crossed",
    unit_id: null,
    files: { [REFS.context]: run.put(REFS.context, run.read(REFS.context)) },
  });
  return undefined;
}

/** One entry of the ledger holds them all, and is made anew whenever the source may have changed. */
async function listExports(run: Run, index: SourceIndex): Promise<void> {
  const exports = await exportedNames(index);
  const name = index.package_names[0] ?? exports[0];
  const compatibility_reason = "The original's users can reach these names.";
  const own = { kind: "package", spec_id: "survey", basis: "exported" as const, compatibility_reason, exports };
  const earned = run.read(REFS.publicNames).names.filter((entry) => !entry.exports);
  run.put(REFS.publicNames, { names: name ? [{ name, ...own }, ...earned] : earned });
}

async function indexSource(run: Run): Promise<SourceIndex | undefined> {
  const { buildIndex } = await import("../../source/build-index.js");
  const scanned = await buildIndex(run.roots.sources, {
    ...run.config.source,
    onProgress: run.options.onIndexing,
    signal: run.options.signal,
  });
  const index = indexFor(scanned, run.config.original);
  if (!hasEvidence(index)) return undefined;
  storeIndex(run, index);
  run.save();
  return index;
}

function nothingIn(folders: string) {
  return {
    source: `There is no readable text in ${folders}, or all of it is skipped. \`cleanroom index\` lists why. A task for screenshots or a program needs \`init --screenshots\` or \`init --black-box\`.`,
    screenshots: `There is no usable PNG, JPEG, GIF or WebP image in ${folders}. \`cleanroom index --screenshots\` lists why.`,
    "black-box": `There is no file in ${folders}.`,
  };
}

/** A copy of a source file's code, or of the denylist, is never a reference. Any other overlap is for a person to approve. */
function surveyReferences(run: Run, index: SourceIndex): ReferenceIndex {
  if (run.roots.references.length === 0) return { roots: [], overlaps: [] };
  const denylist = readDenylist(process.env);
  const gate = new Gate(corpusFor(index, [], denylist.terms), run.wall.exemptNames);
  const code = [...index.files, ...index.guarded_files].filter(
    ({ category }) => category === "code" || category === "test",
  );
  const forbidden = new Set([...code.flatMap((file) => file.sha256 ?? []), ...denylist.files.map(hashOfFile)]);
  const overlaps: ReferenceIndex["overlaps"] = [];
  const roots = run.roots.references.map((root, at) => {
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
  return { roots, overlaps };
}
