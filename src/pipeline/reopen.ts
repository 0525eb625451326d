import { isLegalQuestion } from "../artifacts/stops.js";
import type { TicketDraft } from "../artifacts/ticket.js";
import { setReportsAside } from "../engine/rounds.js";
import type { Run } from "../engine/snapshot.js";
import { markUnit, raiseTicket, unitOf } from "../engine/units.js";
import { closeSession } from "../seats/sessions.js";

/** Sends a unit back: to its analyst, or as far as the ticket's kind says. A unit that was set aside stays so. */
export function reopenUnit(run: Run, unitId: string, why: string, ticket?: TicketDraft): void {
  const { covered } = unitOf(run, unitId);
  if (run.state.progress.iteration?.unit_id === unitId) abandonIteration(run, why);
  if (ticket) raiseTicket(run, unitId, ticket, "controller");
  else covered.stale_spec = true;
  covered.gaps = [...new Set([...covered.gaps, why])];
  covered.assurance = undefined;
  if (covered.coverage_state !== "blocked") markUnit(run, unitId, "gap");
  delete run.state.progress.approvals["review-coverage"];
}

/** Its code stays, uncommitted, for the next iteration. So do its drafts, from which the next analyst starts. */
export function abandonIteration(run: Run, why: string): void {
  const { progress } = run.state;
  closeSession(run, "abandoned");
  const { iteration, hold } = progress;
  if (!iteration) return;
  setReportsAside(run, `superseded/${run.task.store.journal.length}`);
  // A legal question is still for a person to answer.
  if (hold?.question === "dependencies" || (hold?.question === "blocked" && !isLegalQuestion(hold.id)))
    progress.hold = null;
  Object.assign(progress, { iteration: null, failures: 0, stalled_unit: null });
  run.emit({
    type: "iteration.ended",
    number: iteration.number,
    unit_id: iteration.unit_id,
    covered: false,
    gaps: [why],
  });
}
