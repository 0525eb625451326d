import type { Case } from "../artifacts/cases.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { sum, tallyOf } from "../parity/tally.js";
import { caseSetRef, REFS } from "../task/layout.js";
import { currentTree, treeHash } from "../workspace/tree.js";
import { caseSetOf, isFitToFuzz, unitsWithCases } from "./case-sets.js";
import { withMarker } from "./marking.js";
import { fuzzCount, variantsOf } from "./variants.js";

/** So that variants, which are easy to make, do not drown the written cases. */
const VARIANTS_PER_CASE = 10;

/**
 * Scores the finished code, once, on the cases that were held out and on fresh variants of them. Nothing is fed back,
 * and the cases are spent. Work that is taken up again keeps this result until new cases are held out.
 */
export async function holdout(view: Snapshot): Promise<(tx: Transaction) => void> {
  const sets = unitsWithCases(view).map(({ unit_id }) => ({ unit_id, set: caseSetOf(view, unit_id) }));
  const known = sets.flatMap(({ set }) => set.cases);
  const held = known.filter(({ tier }) => tier === "holdout");
  const record = view.find(REFS.parity) && held.length > 0 ? await scoreHoldout(view, held, known) : undefined;
  return (tx) => {
    tx.state.progress.holdout_due = false;
    if (!record) return;
    record(tx);
    for (const entry of held) entry.tier = "spent";
    for (const { unit_id, set } of sets) tx.put(caseSetRef(unit_id), set);
  };
}

/** `again`: the cases are spent. `refuted`: the ids of those that the original no longer bears out. */
export async function scoreHoldout(
  view: Snapshot,
  held: Case[],
  known: Case[],
  { again, refuted }: { again?: true; refuted?: Set<string> } = {},
): Promise<(tx: Transaction) => void> {
  const count = Math.min(fuzzCount(view, held), held.length * VARIANTS_PER_CASE);
  const variants = await variantsOf(view, {
    parents: held.filter(isFitToFuzz),
    known,
    purpose: `holdout:${view.state.progress.iterations}`,
    count,
  });
  const results = await withMarker(view, (mark) =>
    mark([
      ...held,
      ...variants.map(({ parent, ...variant }) => ({ ...parent, ...variant, origin: "mutated" as const })),
    ]),
  );
  for (const result of results.slice(0, held.length)) result.passed &&= !refuted?.has(result.case_id);
  const [written, mutated] = [tallyOf(results.slice(0, held.length)), tallyOf(results.slice(held.length))];
  const [tree_sha256, total] = [treeHash(currentTree(view)), sum([written, mutated])];
  const mismatches = results
    .filter(({ passed }) => !passed)
    .map(({ case_id, origin, input, expected, actual }) => ({ case_id, origin, input, expected, actual }));

  return (tx) => {
    const parity = tx.read(REFS.parity);
    tx.put(REFS.holdout, { tree_sha256, mismatches });
    tx.put(REFS.parity, {
      ...parity,
      holdout: { commit: parity.commit, tree_sha256, ...total, written, mutated, again },
      obligations: parity.obligations.map((row) => ({
        ...row,
        holdout: tallyOf(results.filter(({ covers }) => covers.includes(row.ref))),
      })),
    });
    tx.emit({ type: "holdout.scored", tree_sha256, ...total, again });
  };
}
