import type { Case } from "../../artifacts/cases.js";
import { numbered } from "../../artifacts/common.js";
import type { Mismatch, ParityCheck, Trial } from "../../artifacts/parity.js";
import { obligationRef } from "../../artifacts/spec.js";
import type { Marker } from "../../checks/candidate.js";
import { answered, isFitToFuzz, isSealed, unitsWithCases, visibleCases } from "../../checks/case-sets.js";
import { parityCheckOf, verdictOfRound } from "../../checks/feedback.js";
import { isScanned } from "../../checks/generator.js";
import { withMarker } from "../../checks/marking.js";
import { fuzzCount, variantsOf } from "../../checks/variants.js";
import type { Snapshot, Work } from "../../engine/snapshot.js";
import { generatedIn } from "../../engine/tables.js";
import { specOf } from "../../engine/units.js";
import { keyOf } from "../../parity/drafts.js";
import { findShortcuts } from "../../parity/shortcuts.js";
import { shrink } from "../../parity/shrink.js";
import { scoresOf } from "../../parity/tally.js";
import { sha256 } from "../../support/hash.js";
import { sideBySide } from "../../support/side-by-side.js";
import { caseSetRef, iterationRef } from "../../task/layout.js";
import { logicOf } from "../../workspace/generated.js";
import { currentTree, readCodeText, treeHash, visibleFiles } from "../../workspace/tree.js";
import type { Step } from "../step.js";

/** Of the inputs that fuzzing finds, this many are shrunk and shown. The rest only count. */
const MAX_SHRUNK = 15;

type Result = Mismatch & { trial: Trial; passed: boolean };

/** Measures the iteration's code: on every unit's visible and sealed cases, and on fresh variants of this unit's. */
export const score: Step = async (work) => {
  const { lane, unit } = work;
  const tree_sha256 = treeHash(currentTree(work));
  const check = await withMarker(work, async (mark): Promise<ParityCheck> => {
    const [stored, variants] = (await work.original.runsApart())
      ? await sideBySide(mark(storedCases(work)), fuzzCases(work))
      : [await mark(storedCases(work)), await fuzzCases(work)];
    const fuzzed = await mark(variants);
    const results: Result[] = [...stored, ...fuzzed];
    const found = await shrunk(
      work,
      mark,
      fuzzed.filter(({ passed }) => !passed),
    );
    const failures = [...stored.filter(({ passed }) => !passed), ...found];
    const mismatches = failures.map(({ passed: _no, ...mismatch }) => mismatch);
    return {
      tree_sha256,
      runs: runsOf(results),
      mismatches: asJudged(work, mismatches),
      shortcuts: shortcutsIn(work, results),
    };
  });
  return (tx) => {
    tx.put(iterationRef("contaminated", lane.round, "parity-check"), check);
    tx.emit({ type: "code.scored", unit_id: unit.unit_id, tree_sha256, ...scoresOf(check.runs) });
    return "done";
  };
};

/** After a merge the verdict stands. It names mismatches by id, so each keeps the id that its input had, and no new one takes it. */
function asJudged(work: Work, mismatches: Mismatch[]): Mismatch[] {
  const judged = verdictOfRound(work) && parityCheckOf(work)?.mismatches;
  if (!judged) return mismatches;
  const ids = new Map(judged.map(({ input, case_id }) => [keyOf(input), case_id]));
  const renamed = mismatches.map((one) => {
    const fresh = `merged-${sha256(keyOf(one.input)).slice(0, 8)}`;
    return one.trial === "fuzz" ? { ...one, case_id: ids.get(keyOf(one.input)) ?? fresh } : one;
  });
  return [...renamed, ...judged.filter(({ trial }) => trial === "manager")];
}

function storedCases(view: Snapshot) {
  return unitsWithCases(view).flatMap(({ unit_id }) =>
    view.read(caseSetRef(unit_id)).cases.flatMap((entry) => {
      const { case_id, covers, input, expected } = entry;
      const trial: Trial = isSealed(entry) ? "sealed" : "visible";
      return entry.tier === "visible" || isSealed(entry) ? { case_id, unit_id, trial, covers, input, expected } : [];
    }),
  );
}

async function fuzzCases(work: Work) {
  const { round, unit_id } = work.lane;
  const cases: Case[] = work.find(caseSetRef(unit_id))?.cases ?? [];
  const parents = cases.filter((entry) => entry.tier !== "holdout" && isFitToFuzz(entry));
  const variants = await variantsOf(work, {
    parents,
    known: cases,
    purpose: `fuzz:${round}`,
    count: fuzzCount(work, cases),
  });
  return variants.map(({ parent: { case_id, covers }, input, expected }) => ({
    case_id,
    unit_id,
    trial: "fuzz" as const,
    covers,
    input,
    expected,
  }));
}

/** One failure of each parent comes first, so that the sample shows as many faults as it can. */
async function shrunk(view: Snapshot, mark: Marker, failures: Result[]): Promise<Result[]> {
  const parents = new Set<string>();
  const firsts = failures.filter(({ case_id }) => parents.size < parents.add(case_id).size);
  const sample = [...new Set([...firsts, ...failures])].slice(0, MAX_SHRUNK);
  const smallest = await shrink(
    sample.map(({ input }) => input),
    async (inputs) => {
      const marked = await mark(
        await answered(
          view,
          inputs.map((input) => ({ input })),
        ),
      );
      const failing = new Set(marked.filter(({ passed }) => !passed).map(({ input }) => input));
      return inputs.map((input) => failing.has(input));
    },
  );
  // A case that is still sealed or held out must not come back as a finding.
  const taken = new Set(
    unitsWithCases(view).flatMap((row) => view.read(caseSetRef(row.unit_id)).cases.map(({ input }) => keyOf(input))),
  );
  const distinct = sample
    .map((failure, at) => {
      const input = smallest[at] ?? failure.input;
      return taken.has(keyOf(input)) ? failure : { ...failure, input };
    })
    .filter(({ input }, at, all) => all.findIndex((other) => keyOf(other.input) === keyOf(input)) === at);
  const marked = await mark(await answered(view, distinct));
  return marked.filter(({ passed }) => !passed).map((found, at) => ({ ...found, case_id: numbered("found", at + 1) }));
}

function runsOf(results: Result[]): ParityCheck["runs"] {
  const runs = new Map<string, ParityCheck["runs"][number]>();
  for (const { unit_id, trial, covers, passed } of results) {
    const key = JSON.stringify([unit_id, trial, covers]);
    const row = runs.get(key) ?? { unit_id, trial, covers, passed: 0, total: 0 };
    runs.set(key, { ...row, passed: row.passed + Number(passed), total: row.total + 1 });
  }
  return [...runs.values()];
}

/** A name that passes some case is no stub, though an abstract method of that name may look like one. */
function shortcutsIn(work: Work, results: Result[]): ParityCheck["shortcuts"] {
  const spec = specOf(work, work.covered);
  const working = new Set(results.filter(({ passed }) => passed).flatMap(({ covers }) => covers));
  const unproven = spec.public_surface.filter((entry) => !working.has(obligationRef(spec.spec_id, entry)));
  const tree = currentTree(work);
  const generated = generatedIn(work, tree);
  const files = Object.keys(visibleFiles(tree))
    .filter(isScanned)
    .map((path) => {
      const text = readCodeText(work, tree, path);
      return { path, text: generated.has(path) ? logicOf(path, text) : text };
    });
  return findShortcuts(
    files,
    visibleCases(work),
    unproven.map(({ name }) => name),
  );
}
