import { listProblems } from "../artifacts/problems.js";
import type { Answer, Question } from "../engine/question.js";
import type { Run } from "../engine/snapshot.js";
import { raiseTicket } from "../engine/units.js";
import { EXIT, UserError } from "../support/errors.js";

/** One kind of decision that is a person's. */
export interface Pause {
  describe(run: Run): Promise<Shown> | Shown;
  approve(run: Run, answer: Answer): Promise<void> | void;
  /** Throws a UserError, before it changes anything, if it cannot take the answer. */
  reject(run: Run, answer: Answer & { reason: string }): Promise<void> | void;
}

export interface Shown extends Omit<Question, "pause" | "reasonNeeded"> {
  reasonNeeded?: boolean;
  /** What is being approved, beyond the summary. An approval is void once this changes. */
  subject: unknown;
}

/** A reason that is bound for the clean side passes the gate now, and the sanitizer like any ticket. */
export function ticketFromPerson(run: Run, unitId: string, reason: string): void {
  const problems = run.wall.gate.problems({ reason }, "source-reading");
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
  raiseTicket(run, unitId, ticket, "person");
}
