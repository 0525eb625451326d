import { listProblems } from "../artifacts/problems.js";
import type { Answer, Question } from "../engine/question.js";
import { gateOf } from "../engine/sight.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { raiseTicket } from "../engine/tickets.js";
import { EXIT, UserError } from "../support/errors.js";

/** One kind of decision that is a person's. */
export interface Pause<View extends Snapshot = Snapshot> {
  describe(view: View): Promise<Shown> | Shown;
  /** As a step does, it prepares and returns its changes. Either half throws a UserError if it cannot take the answer. */
  approve(view: View, answer: Answer): Promise<Change<View>> | Change<View>;
  reject(tx: View & Transaction, answer: Answer & { reason: string }): void;
}

type Change<View> = (tx: View & Transaction) => void;

/** The approval is recorded by whoever asks, and that is all that it takes. */
export const goOn = () => () => {};

export interface Shown extends Omit<Question, "unit_id" | "pause" | "reasonNeeded"> {
  reasonNeeded?: boolean;
  /** What is being approved, beyond the summary. An approval is void once this changes. */
  subject: unknown;
}

/** A reason that is bound for the clean side passes the gate now, and the sanitizer like any ticket. */
export function ticketFromPerson(tx: Transaction, unitId: string, reason: string): void {
  const problems = gateOf(tx).problems({ reason }, "source-reading");
  if (problems.length > 0) {
    throw new UserError(
      "REASON_LEAKS",
      `Your reason goes to the clean side, and fails the gate:\n${listProblems(problems)}`,
      {
        remedy: "Say what the code must do, without quoting or naming anything of the original. Nothing was changed.",
        exit: EXIT.refused,
      },
    );
  }
  const ticket = {
    kind: "implementation-gap",
    summary: "A person rejected the work.",
    requested_clean_change: reason,
  } as const;
  raiseTicket(tx, unitId, ticket, "person");
}
