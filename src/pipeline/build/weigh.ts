import { parityCheckOf, verdictOfRound } from "../../checks/feedback.js";
import { hasConfirmedCases } from "../../checks/parity-record.js";
import { isFoundation } from "../../engine/graph.js";
import type { LaneTransaction, Work } from "../../engine/snapshot.js";
import { iterationRef } from "../../task/layout.js";
import type { Ending } from "../step.js";
import { checkOf, likenessIn, obligationsToJudge, ticketsToJudge } from "./verify.js";

/** Gives the verdict where the checks alone can, so that it costs no session. Anything else is the manager's. */
export function weigh(tx: LaneTransaction): Ending {
  if (needsManager(tx)) return "done";
  if (verdictOfRound(tx)) return "judged";
  tx.put(iterationRef("contaminated", tx.lane.round, "coverage-verdict"), {
    summary: "No model gave this verdict. The checks pass, and show nothing that the manager has not judged.",
    obligations: obligationsToJudge(tx).map((ref) => ({ ref, status: "covered" as const })),
    resemblance: { verdict: "independent", notes: "The leak check shows no likeness that the manager has not seen." },
  });
  tx.emit({ type: "verdict.derived", unit_id: tx.unit.unit_id, tree_sha256: checkOf(tx).tree_sha256 });
  return "judged";
}

function needsManager(work: Work): boolean {
  const { unit, covered } = work;
  const [verdict, scored] = [verdictOfRound(work), parityCheckOf(work)];
  if (likenessIn(checkOf(work)).some((one) => !covered.judged?.likeness.includes(one))) return true;
  // The lane has only resolved a conflict since, and the cases judge that.
  if (verdict) return false;
  if (ticketsToJudge(work).length > 0 || (scored?.mismatches.length ?? 0) > 0) return true;
  // A foundation has no behaviour. A repair is of code that the manager has read against this same spec.
  return (
    !isFoundation(unit) && !(covered.judged?.spec_ref === covered.spec_ref && hasConfirmedCases(work, unit.unit_id))
  );
}
