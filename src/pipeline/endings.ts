import { listProblems, type Problem } from "../artifacts/problems.js";
import type { OpenSession } from "../artifacts/progress.js";
import { StopId } from "../artifacts/stops.js";
import { giveFeedback } from "../engine/rounds.js";
import type { Run } from "../engine/snapshot.js";
import { holdForPerson, raiseTicket, workOf } from "../engine/units.js";
import { SEAT_STEPS } from "../runner/steps.js";
import { closeSession, quarantineOutputs } from "../seats/sessions.js";
import type { SessionEnd } from "../session/transcript.js";
import { openIncident } from "./incident.js";

/** Fresh sessions that one step gets before a person is asked. */
const MAX_ATTEMPTS = 3;

/** Closes a session, and moves the task on by how it ended. */
export function concludeSession(run: Run, open: OpenSession, end: SessionEnd, who: string): void {
  const { progress } = run.state;
  closeSession(run, end.kind);
  if (end.kind === "submitted") {
    progress.failures = 0;
    delete progress.feedback[open.step];
    SEAT_STEPS[open.step].accept(run, end.value);
    return;
  }

  quarantineOutputs(run, open, end.kind);
  switch (end.kind) {
    case "contaminated":
      openIncident(run, {
        cause: "command-output",
        output: end.output,
        summary: `A command of ${open.session_id} printed text of the original.`,
      });
      break;
    case "too-big":
      askForSplit(run, open, `${who} could not fit the unit into its context.`);
      break;
    case "blocked":
      if (end.reason === "split-required") askForSplit(run, open, end.summary);
      else if (end.reason !== "contamination-suspected")
        holdForPerson(run, StopId.parse(end.reason), `${who} says: ${end.summary}`);
      else openIncident(run, { cause: "role-report", role: open.role, summary: `${who} says: ${end.summary}` });
      break;
    case "gave-out":
      giveFeedback(run, open.step, `An earlier session ${end.why}. Its files in out/ are gone.`);
      countFailure(run, "unit-blocked", `${who} ${end.why}`);
      break;
    case "rejected":
      giveFeedback(
        run,
        open.step,
        `An earlier session's files were set aside. Avoid its faults:\n${abstractly(end.problems)}`,
      );
      countFailure(run, stopFor(end.problems), `${who} handed in nothing acceptable`, listProblems(end.problems, 5));
  }
}

function countFailure(run: Run, id: StopId, what: string, detail = ""): void {
  if (++run.state.progress.failures < MAX_ATTEMPTS) return;
  holdForPerson(run, id, `${what}, in the last of ${MAX_ATTEMPTS} failed sessions.\n${detail}`.trim());
}

function askForSplit(run: Run, open: OpenSession, summary: string): void {
  if (!open.unit_id) {
    holdForPerson(run, "scope-too-large", summary);
    return;
  }
  const request = {
    kind: "split-required",
    summary,
    requested_clean_change: "Split the unit into smaller ones.",
  } as const;
  raiseTicket(run, open.unit_id, request, open.role);
  workOf(run).iteration.todo = ["settle"];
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
