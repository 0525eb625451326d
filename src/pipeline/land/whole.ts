import { examinePackage, faultsIn } from "../../checks/examination.js";
import { rescore } from "../../checks/rescore.js";
import type { LaneTransaction, Snapshot } from "../../engine/snapshot.js";
import { raiseTicket } from "../../engine/tickets.js";
import { markUnit } from "../../engine/units.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { currentTree } from "../../workspace/tree.js";
import { checkOf, likenessIn } from "../build/verify.js";
import { endLane } from "../reopen.js";
import type { Ending, Step } from "../step.js";

/** What the polish changed lands only if every unit still scores as it must, the examination finds no more, and no likeness has come that no manager saw. */
export const scoreWhole: Step = async (work) => {
  if (Object.keys(currentTree(work).uncommitted).length === 0) return () => "done";
  const judged = new Set(work.state.coverage.source_units.flatMap((row) => row.judged?.likeness ?? []));
  if (likenessIn(checkOf(work)).some((one) => !judged.has(one))) return () => "failed";
  const before = work.find(REFS.examination);
  if (before && faultsIn((await examinePackage(work, "repair")).examination) > faultsIn(before)) return () => "failed";
  const { failures, record } = await rescore(work);
  return (tx) => {
    if (failures.length > 0) return "failed";
    record(tx, null);
    return "done";
  };
};

/** Ends the whole package's polish. What has not landed by now never does, and its tickets reopen their units. */
export function close(tx: LaneTransaction): Ending {
  const report = tx.find(iterationRef("clean", tx.lane.round, "polish-report"));
  tx.state.progress.polished = true;
  endLane(tx, "The polish did not pass its checks, so the code stays as it was.");
  for (const ticket of report?.abstract_delta_tickets ?? []) {
    const unitId = unitNamedIn(tx, ticket.summary);
    raiseTicket(tx, unitId, ticket, "clean-polish-reviewer");
    markUnit(tx, unitId, "gap");
  }
  return "done";
}

/** The last unit, where the text names none. */
export function unitNamedIn({ state }: Snapshot, text: string): string {
  const ids = state.manifest.units.map(({ unit_id }) => unit_id);
  return text.match(/[a-z0-9-]+/g)?.find((word) => ids.includes(word)) ?? ids.at(-1) ?? "";
}
