import type { Case } from "../../artifacts/cases.js";
import { numbered } from "../../artifacts/common.js";
import type { Mismatch, ParityCheck, Trial } from "../../artifacts/parity.js";
import { obligationRef } from "../../artifacts/spec.js";
import type { Marker } from "../../checks/candidate.js";
import { answered, isSealed, unitsWithCases, visibleCases } from "../../checks/case-sets.js";
import { withMarker } from "../../checks/marking.js";
import { fuzzCount, variantsOf } from "../../checks/variants.js";
import { advance } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { specOf, workOf } from "../../engine/units.js";
import { keyOf } from "../../parity/drafts.js";
import { findShortcuts } from "../../parity/shortcuts.js";
import { shrink } from "../../parity/shrink.js";
import { scoresOf } from "../../parity/tally.js";
import { categoryOf } from "../../source/files.js";
import { caseSetRef, iterationRef } from "../../task/layout.js";
import { currentTree, readCodeText, treeHash, visibleFiles } from "../../workspace/tree.js";

/** Of the inputs that fuzzing finds, this many are shrunk and shown. The rest only count. */
const MAX_SHRUNK = 15;

type Result = Mismatch & { trial: Trial; passed: boolean };

/** Measures the iteration's code: on every unit's visible and sealed cases, and on fresh variants of this unit's. */
export async function score(run: Run): Promise<void> {
  const { iteration, unit } = workOf(run);
  const tree_sha256 = treeHash(currentTree(run));
  const check = await withMarker(run, async (mark): Promise<ParityCheck> => {
    const stored = await mark(storedCases(run));
    const fuzzed = await mark(await fuzzCases(run));
    const results: Result[] = [...stored, ...fuzzed];
    const found = await shrunk(
      run,
      mark,
      fuzzed.filter(({ passed }) => !passed),
    );
    const failures = [...stored.filter(({ passed }) => !passed), ...found];
    const mismatches = failures.map(({ passed: _no, ...mismatch }) => mismatch);
    return { tree_sha256, runs: runsOf(results), mismatches, shortcuts: shortcutsIn(run, results) };
  });
  run.put(iterationRef("contaminated", iteration.number, "parity-check"), check);
  run.emit({ type: "code.scored", unit_id: unit.unit_id, tree_sha256, ...scoresOf(check.runs) });
  advance(run);
}

function storedCases(run: Run) {
  return unitsWithCases(run).flatMap(({ unit_id }) =>
    run.read(caseSetRef(unit_id)).cases.flatMap((entry) => {
      const { case_id, covers, input, expected } = entry;
      const trial: Trial = isSealed(entry) ? "sealed" : "visible";
      return entry.tier === "visible" || isSealed(entry) ? { case_id, unit_id, trial, covers, input, expected } : [];
    }),
  );
}

async function fuzzCases(run: Run) {
  const { number, unit_id } = workOf(run).iteration;
  const cases: Case[] = run.find(caseSetRef(unit_id))?.cases ?? [];
  const parents = cases.filter(({ tier }) => tier !== "holdout");
  const variants = await variantsOf(run, {
    parents,
    known: cases,
    purpose: `fuzz:${number}`,
    count: fuzzCount(run, cases),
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
async function shrunk(run: Run, mark: Marker, failures: Result[]): Promise<Result[]> {
  const parents = new Set<string>();
  const firsts = failures.filter(({ case_id }) => parents.size < parents.add(case_id).size);
  const sample = [...new Set([...firsts, ...failures])].slice(0, MAX_SHRUNK);
  const smallest = await shrink(
    sample.map(({ input }) => input),
    async (inputs) => {
      const marked = await mark(
        await answered(
          run,
          inputs.map((input) => ({ input })),
        ),
      );
      const failing = new Set(marked.filter(({ passed }) => !passed).map(({ input }) => input));
      return inputs.map((input) => failing.has(input));
    },
  );
  // A case that is still sealed or held out must not come back as a finding.
  const taken = new Set(
    unitsWithCases(run).flatMap((row) => run.read(caseSetRef(row.unit_id)).cases.map(({ input }) => keyOf(input))),
  );
  const distinct = sample
    .map((failure, at) => {
      const input = smallest[at] ?? failure.input;
      return taken.has(keyOf(input)) ? failure : { ...failure, input };
    })
    .filter(({ input }, at, all) => all.findIndex((other) => keyOf(other.input) === keyOf(input)) === at);
  const marked = await mark(await answered(run, distinct));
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
function shortcutsIn(run: Run, results: Result[]): ParityCheck["shortcuts"] {
  const spec = specOf(run, workOf(run).covered);
  const working = new Set(results.filter(({ passed }) => passed).flatMap(({ covers }) => covers));
  const unproven = spec.public_surface.filter((entry) => !working.has(obligationRef(spec.spec_id, entry)));
  const tree = currentTree(run);
  const files = Object.keys(visibleFiles(tree))
    .filter((path) => !["test", "doc", "licence"].includes(categoryOf(path)))
    .map((path) => ({ path, text: readCodeText(run, tree, path) }));
  return findShortcuts(
    files,
    visibleCases(run),
    unproven.map(({ name }) => name),
  );
}
