import { listProblems, type Problem } from "../artifacts/problems.js";
import type { OpenSession } from "../artifacts/progress.js";
import { StopId } from "../artifacts/stops.js";
import { giveFeedback } from "../engine/rounds.js";
import { isInLane, stationOf, type Transaction } from "../engine/snapshot.js";
import { titleOf } from "../engine/stops.js";
import { raiseTicket } from "../engine/tickets.js";
import type { StepResult } from "../engine/transitions.js";
import { holdForPerson } from "../engine/units.js";
import type { AnySeatStep } from "../seats/seat-step.js";
import { closeSession, quarantineOutputs } from "../seats/sessions.js";
import type { SessionEnd } from "../session/transcript.js";
import { type Alarm, openIncident } from "./incident.js";
import { askAnalyst, mayAskAnalyst } from "./questions.js";

/** Fresh sessions that one step gets before a person is asked. */
const MAX_ATTEMPTS = 3;

/** Closes a session, and gives the step's result by how it ended. */
export function concludeSession(
  tx: Transaction,
  open: OpenSession,
  seatStep: AnySeatStep,
  end: SessionEnd,
): StepResult {
  const station = stationOf(tx);
  const who = titleOf(open);
  closeSession(tx, end.kind);
  if (end.kind === "submitted") {
    station.failures = 0;
    delete station.feedback[open.step];
    return seatStep.accept(tx, end.value);
  }

  quarantineOutputs(tx, open, end.kind);
  switch (end.kind) {
    case "contaminated": {
      const summary = `A command of ${open.session_id} printed text of the original.`;
      return raiseAlarm(tx, { cause: "command-output", output: end.output, summary });
    }
    case "too-big":
      return askForSplit(tx, open, `${who} could not fit the unit into its context.`);
    case "blocked": {
      const summary = `${who} says: ${end.summary}`;
      if (end.reason === "split-required") return askForSplit(tx, open, end.summary);
      if (end.reason === "contamination-suspected")
        return raiseAlarm(tx, { cause: "role-report", role: open.role, summary });
      if (end.reason === "spec-delta-required" && open.step === "plan" && isInLane(tx) && mayAskAnalyst(tx))
        return askAnalyst(tx, end.summary, open.role);
      holdForPerson(tx, StopId.parse(end.reason), summary);
      return "again";
    }
    case "gave-out":
      giveFeedback(tx, open.step, `An earlier session ${end.why}. Its files in out/ are gone.`);
      return countFailure(tx, "unit-blocked", `${who} ${end.why}`);
    case "rejected":
      giveFeedback(
        tx,
        open.step,
        `An earlier session's files were set aside. Avoid its faults:\n${abstractly(end.problems)}`,
      );
      return countFailure(
        tx,
        stopFor(end.problems),
        `${who} handed in nothing acceptable`,
        listProblems(end.problems, 5),
      );
  }
}

function raiseAlarm(tx: Transaction, alarm: Alarm): StepResult {
  if (!isInLane(tx)) throw new Error("Only a role that works in a lane raises an alarm.");
  return openIncident(tx, alarm);
}

function countFailure(tx: Transaction, id: StopId, what: string, detail = ""): StepResult {
  if (++stationOf(tx).failures >= MAX_ATTEMPTS)
    holdForPerson(tx, id, `${what}, in the last of ${MAX_ATTEMPTS} failed sessions.\n${detail}`.trim());
  return "again";
}

function askForSplit(tx: Transaction, open: OpenSession, summary: string): StepResult {
  if (!tx.lane) {
    holdForPerson(tx, "scope-too-large", summary);
    return "again";
  }
  const request = {
    kind: "split-required",
    summary,
    requested_clean_change: "Split the unit into smaller ones.",
  } as const;
  if (open.unit_id) raiseTicket(tx, open.unit_id, request, open.role);
  return "split";
}

function stopFor(problems: Problem[]): StopId {
  const causes = problems.map(({ cause }) => cause);
  if (causes.includes("leak")) return "leakage-scan-failed";
  return causes.includes("violation") ? "role-violation" : "schema-validation-failed";
}

/** The next session learns where a leak was, never its words. */
function abstractly(problems: Problem[]): string {
  const vague = (problem: Problem) =>
    problem.cause === "leak" ? { ...problem, message: "It failed the leak check." } : problem;
  return listProblems(problems.map(vague), 10).slice(0, 4000).toWellFormed();
}
