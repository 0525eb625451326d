import type { Parity, ParityCheck } from "../artifacts/parity.js";
import { type LaneTransaction, outsideLanes, type Snapshot } from "../engine/snapshot.js";
import { hasTellingGap, scoresOf, sum } from "../parity/tally.js";
import { caseSetRef, iterationRef, REFS } from "../task/layout.js";
import { currentTree, treeHash } from "../workspace/tree.js";
import { unitsWithCases } from "./case-sets.js";

/** Brings `parity.json` up to an iteration's scoring. Only its own unit was fuzzed, so the others keep their last. */
export function recordParity(tx: LaneTransaction, check: ParityCheck): void {
  const { lane, covered } = tx;
  const { number, round, unit_id } = lane;
  const last = tx.find(REFS.parity);
  const scores = scoresOf(check.runs);
  const commit = covered.commits.at(-1) ?? last?.commit ?? null;
  const isLanded = check.tree_sha256 === treeHash(currentTree(outsideLanes(tx)));
  const gap_flagged = hasTellingGap(scores);
  const history = [
    ...(last?.history ?? []),
    { iteration: number, ...(round !== String(number) && { round }), unit_id, commit, ...scores, gap_flagged },
  ];
  const fuzzByUnit = new Map(history.map((entry) => [entry.unit_id, entry.fuzz]));
  const verdict = tx.find(iterationRef("contaminated", round, "coverage-verdict"));
  const excluded = verdict?.excluded_mismatches.map((entry) => ({ iteration: number, ...entry })) ?? [];
  // What did not land is on record, and the figures stay those of the implementation.
  if (last && !isLanded) return void tx.put(REFS.parity, { ...last, history });
  tx.put(REFS.parity, {
    commit,
    tree_sha256: check.tree_sha256,
    threshold: tx.goal.parity_policy.threshold,
    confirmed: unitsWithCases(tx).some((row) => hasConfirmedCases(tx, row.unit_id)),
    ...scores,
    fuzz: sum([...fuzzByUnit.values()]),
    gap_flagged,
    holdout: last?.holdout ?? null,
    obligations: byObligation(check, last?.obligations ?? []),
    excluded: [...(last?.excluded ?? []), ...excluded],
    history,
  });
}

export function hasConfirmedCases(view: Snapshot, unitId: string): boolean {
  return view.find(caseSetRef(unitId))?.cases.some(({ standing }) => standing === "confirmed") ?? false;
}

function byObligation({ runs }: ParityCheck, earlier: Parity["obligations"]): Parity["obligations"] {
  const before = new Map(earlier.map((row) => [row.ref, row]));
  return [...new Set(runs.flatMap(({ covers }) => covers))].map((ref) => {
    const scores = scoresOf(runs.filter(({ covers }) => covers.includes(ref)));
    const { fuzz = scores.fuzz, holdout = sum([]) } = before.get(ref) ?? {};
    return { ref, ...scores, fuzz: scores.fuzz.total > 0 ? scores.fuzz : fuzz, holdout };
  });
}
