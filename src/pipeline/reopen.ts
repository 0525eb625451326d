import { isLegalQuestion } from "../artifacts/stops.js";
import type { TicketDraft } from "../artifacts/ticket.js";
import { setReportsAside } from "../engine/rounds.js";
import { inLane, type LaneTransaction, outsideLanes, type Transaction, unitOf } from "../engine/snapshot.js";
import { raiseTicket } from "../engine/tickets.js";
import { markUnit } from "../engine/units.js";
import { closeSession } from "../seats/sessions.js";
import { dropWorkspace } from "../workspace/lanes.js";
import { quarantineCode } from "../workspace/quarantine.js";

/** Sends a unit back: to its analyst, or as far as the ticket's kind says. A unit that was set aside stays so. */
export function reopenUnit(tx: Transaction, unitId: string, why: string, ticket?: TicketDraft): void {
  const { covered } = unitOf(tx, unitId);
  for (const { unit_id, whole } of tx.state.progress.lanes)
    if (whole || unit_id === unitId) abandonIteration(inLane(tx, unit_id), why);
  if (ticket) raiseTicket(tx, unitId, ticket, "controller");
  else covered.stale_spec = true;
  covered.gaps = [...new Set([...covered.gaps, why])];
  covered.assurance = undefined;
  if (covered.coverage_state !== "blocked") markUnit(tx, unitId, "gap");
  delete tx.state.progress.approvals["review-coverage"];
}

export function abandonAll(tx: Transaction, why: string): void {
  closeSession(outsideLanes(tx), "abandoned");
  for (const { unit_id } of tx.state.progress.lanes) abandonIteration(inLane(tx, unit_id), why);
}

/** Its code stays in its lane for the next iteration. So do its drafts, from which the next analyst starts. */
function abandonIteration(tx: LaneTransaction, why: string): void {
  const { lane } = tx;
  const { hold, number, unit_id } = lane;
  closeSession(tx, "abandoned");
  if (lane.step === "begin") return;
  setReportsAside(tx, `superseded/${tx.task.store.journal.length}`);
  if (lane.whole) {
    endLane(tx, why);
    return;
  }
  // A legal question is still for a person to answer.
  if (hold?.question === "dependencies" || (hold?.question === "blocked" && !isLegalQuestion(hold.id)))
    lane.hold = null;
  Object.assign(lane, { step: "begin", failures: 0, stalled: false, landing: false, revises_spec: false });
  tx.emit({ type: "iteration.ended", number, unit_id, covered: false, gaps: [why] });
}

/** Whatever the lane has not landed goes to the quarantine. */
export function endLane(tx: LaneTransaction, why: string): void {
  const { progress } = tx.state;
  quarantineCode(tx, `set-aside/${tx.lane.unit_id}.${tx.task.store.journal.length}`, why);
  dropWorkspace(tx);
  progress.lanes = progress.lanes.filter((lane) => lane !== tx.lane);
}
