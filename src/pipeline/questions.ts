import type { Ticket } from "../artifacts/ticket.js";
import { MAX_REDRAFTS, windBack } from "../engine/rounds.js";
import { type LaneTransaction, type Work, workflowOf } from "../engine/snapshot.js";
import { raiseTicket } from "../engine/tickets.js";
import { holdForPerson, specOf } from "../engine/units.js";

const ANSWERED = "Follow the revised spec, which answers this.";

/** Under workflow 1 an architect's question goes to a person. */
export function mayAskAnalyst({ state, lane }: Work): boolean {
  return workflowOf(state) > 1 && lane.redrafts < MAX_REDRAFTS;
}

/** The analyst revises the spec before anything is built on it. The answer crosses like any spec. */
export function askAnalyst(tx: LaneTransaction, question: string, by: Ticket["raised_by"]): "back" {
  raiseTicket(tx, tx.unit.unit_id, { kind: "ambiguity", summary: question, requested_clean_change: ANSWERED }, by);
  tx.lane.redrafts += 1;
  return windBack(tx, "analyse");
}

/** A spec's open questions go to the analyst once. If they are still open after that, they go to the user. */
export function askOpenQuestions(tx: LaneTransaction): boolean {
  const { lane, covered } = tx;
  const questions = covered.spec_ref ? specOf(tx, covered).open_questions : [];
  if (questions.length === 0) return false;
  const askedBefore = tx.state.coverage.abstract_delta_tickets.some(
    ({ ticket_id, kind, raised_by }) =>
      lane.ticket_ids.includes(ticket_id) && kind === "ambiguity" && raised_by === "controller",
  );
  const summary = `The spec has open questions: ${questions.join(" ")}`;
  const requested_clean_change = "Follow the revised spec, which answers them.";
  raiseTicket(tx, lane.unit_id, { kind: "ambiguity", summary, requested_clean_change }, "controller");
  if (askedBefore)
    holdForPerson(
      tx,
      "unit-blocked",
      `${summary}\nThe evidence cannot answer them. Approve with your answer as the reason.`,
    );
  return true;
}
