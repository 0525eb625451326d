import type { Parity, ParityCheck } from "../artifacts/parity.js";
import type { Run } from "../engine/snapshot.js";
import { workOf } from "../engine/units.js";
import { hasTellingGap, scoresOf, sum } from "../parity/tally.js";
import { caseSetRef, iterationRef, REFS } from "../task/layout.js";
import { unitsWithCases } from "./case-sets.js";

/** Brings `parity.json` up to an iteration's scoring. Only its own unit was fuzzed, so the others keep their last. */
export function recordParity(run: Run, check: ParityCheck): void {
  const { iteration, covered } = workOf(run);
  const { number, unit_id } = iteration;
  const last = run.find(REFS.parity);
  const scores = scoresOf(check.runs);
  const commit = covered.commits.at(-1) ?? last?.commit ?? null;
  const gap_flagged = hasTellingGap(scores);
  const history = [...(last?.history ?? []), { iteration: number, unit_id, commit, ...scores, gap_flagged }];
  const fuzzByUnit = new Map(history.map((entry) => [entry.unit_id, entry.fuzz]));
  const verdict = run.find(iterationRef("contaminated", number, "coverage-verdict"));
  const excluded = verdict?.excluded_mismatches.map((entry) => ({ iteration: number, ...entry })) ?? [];
  run.put(REFS.parity, {
    commit,
    tree_sha256: check.tree_sha256,
    threshold: run.goal.parity_policy.threshold,
    confirmed: unitsWithCases(run).some((row) => hasConfirmedCases(run, row.unit_id)),
    ...scores,
    fuzz: sum([...fuzzByUnit.values()]),
    gap_flagged,
    holdout: last?.holdout ?? null,
    obligations: byObligation(check, last?.obligations ?? []),
    excluded: [...(last?.excluded ?? []), ...excluded],
    history,
  });
}

export function hasConfirmedCases(run: Run, unitId: string): boolean {
  return run.find(caseSetRef(unitId))?.cases.some(({ standing }) => standing === "confirmed") ?? false;
}

function byObligation({ runs }: ParityCheck, earlier: Parity["obligations"]): Parity["obligations"] {
  const before = new Map(earlier.map((row) => [row.ref, row]));
  return [...new Set(runs.flatMap(({ covers }) => covers))].map((ref) => {
    const scores = scoresOf(runs.filter(({ covers }) => covers.includes(ref)));
    const { fuzz = scores.fuzz, holdout = sum([]) } = before.get(ref) ?? {};
    return { ref, ...scores, fuzz: scores.fuzz.total > 0 ? scores.fuzz : fuzz, holdout };
  });
}
