import { ROLE_NAMES } from "../artifacts/common.js";
import { Trial } from "../artifacts/parity.js";
import type { SeatStepName } from "../artifacts/progress.js";
import { scoreWords, tallyWords } from "../parity/tally.js";
import { plural, someOf } from "../support/text.js";
import type { SessionRef, TaskEvent } from "../task/events.js";
import { type Line, MARKS, type Span, styled } from "./output.js";
import { addTurn, NOTHING_SPENT, type Spending, usageWords } from "./spending.js";

/** What is going on now. */
export interface Activity {
  title: string;
  details: string[];
  /** How far it has got, for a log that cannot redraw. It changes seldom. */
  milestone?: string;
}

interface Sitting extends SessionRef {
  step?: string;
  turn: number;
  calls: number;
  latest?: string;
  spent: Spending;
}

const WORK: Record<string, [doing: string, done: string]> = {
  decompose: ["splitting the work into units", "split the work into units"],
  analyse: ["describing the original", "described the original"],
  sanitize: ["reviewing what may cross", "reviewed what may cross"],
  cases: ["writing cases", "wrote cases"],
  plan: ["planning the code", "planned the code"],
  implement: ["writing code and tests", "wrote code and tests"],
  polish: ["reviewing the code", "reviewed the code"],
  verify: ["checking coverage", "checked coverage"],
  outline: ["mapping the destination", "mapped the destination"],
  appraise: ["checking the spec's coverage", "checked the spec's coverage"],
} satisfies Record<SeatStepName, [string, string]>;

const UNFINISHED: Record<string, string> = {
  blocked: "could not go on",
  rejected: "had its work refused",
  contaminated: "was shown text of the original",
  "gave-out": "did not finish",
  "too-big": "found the unit too big",
};

const BAR_CELLS = 24;
const ACTOR_WIDTH = 12;

/** Puts a run's events into words: lines that stay, and the activity of the moment. */
export class Narrator {
  private sitting: Sitting | undefined;
  private indexing: { done: number; total: number } | undefined;
  private spent = NOTHING_SPENT;

  get activity(): Activity {
    if (this.indexing) return indexingActivity(this.indexing);
    const total = usageWords(this.spent);
    const sofar = total.length > 0 ? [`this run: ${total.join(" · ")}`] : [];
    if (!this.sitting) return { title: "", details: sofar };

    const { role, unit_id: unit, step = "", turn, latest, spent } = this.sitting;
    const usage = usageWords(spent);
    const standing = [`turn ${Math.max(turn, 1)}`, ...usage].join(" · ");
    return {
      title: `${ROLE_NAMES[role].padEnd(ACTOR_WIDTH)} ${WORK[step]?.[0] ?? "going on"}${unit ? ` (${unit})` : ""}`,
      details: [latest ? `${standing} · ${latest}` : standing, ...sofar],
      milestone: usage.length > 0 ? standing : undefined,
    };
  }

  index(progress: { done: number; total: number }): void {
    this.indexing = progress;
  }

  /** The lines that the event adds to the log. */
  read(event: TaskEvent): Line[] {
    this.indexing = undefined;
    if (event.type === "access.denied") return [row(MARKS.warning, "wall", `denied ${event.user}: ${event.tool}`)];
    if (event.type === "user.called") return [];
    if (!("session_id" in event)) return taskLines(event);

    // A resumed session does not start again, so any of its events may be the first.
    const { session_id, role, unit_id } = event;
    if (this.sitting?.session_id !== session_id) {
      this.sitting = { session_id, role, unit_id, turn: 0, calls: 0, spent: NOTHING_SPENT };
    }
    const sitting = this.sitting;
    const actor = ROLE_NAMES[role];
    switch (event.type) {
      case "session.started":
        sitting.step = event.step;
        return [];
      case "model.replied":
        sitting.turn = event.turn;
        sitting.latest = undefined;
        sitting.spent = addTurn(sitting.spent, event.usage, event.cost_usd);
        this.spent = addTurn(this.spent, event.usage, event.cost_usd);
        return [];
      case "model.waiting":
        sitting.latest = "waiting to try again";
        return [row(MARKS.warning, actor, `waits ${Math.ceil(event.seconds)} s to try again: ${event.reason}`)];
      case "agent.started":
        return event.sandbox === null ? [row(MARKS.warning, actor, `runs outside the sandbox: ${event.reason}`)] : [];
      case "context.restarted":
        return [row(MARKS.warning, actor, "filled its context, and goes on from its notes")];
      case "tool.called":
        sitting.calls += 1;
        sitting.latest = `${event.tool} ${event.path ?? ""}`.trim();
        return event.outcome === "denied" ? [row(MARKS.warning, "wall", `denied the ${actor}: ${sitting.latest}`)] : [];
      case "session.ended":
        this.sitting = undefined;
        return [endLine(sitting, event.outcome)];
    }
  }
}

function endLine({ role, step = "", turn, calls, spent }: Sitting, outcome: string): Line {
  const usage = usageWords(spent);
  const effort = usage.length > 0 ? [plural(turn, "turn"), ...usage] : calls > 0 ? [plural(calls, "tool call")] : [];
  return outcome === "submitted"
    ? row(MARKS.done, ROLE_NAMES[role], WORK[step]?.[1] ?? "handed in its work", effort.join(" · "))
    : row(MARKS.failed, ROLE_NAMES[role], UNFINISHED[outcome] ?? outcome, effort.join(" · "));
}

function taskLines(event: Exclude<TaskEvent, SessionRef>): Line[] {
  const { done, warning, failed } = MARKS;
  switch (event.type) {
    case "run.started":
      return (event.budget_notes ?? []).map((text) => row(warning, "budget", text));
    case "sandbox.ready":
      return [
        event.backend === "none"
          ? row(warning, "sandbox", "none: commands run with your rights")
          : row(done, "sandbox", "passed its self-test", event.backend),
      ];
    case "runner.proven": {
      const masked = event.masked.length > 0 ? `hides ${plural(event.masked.length, "path")} with the original` : "";
      return [row(done, "sandbox", "starts the test runner", masked)];
    }
    case "source.indexed":
      return [row(done, "source", `indexed ${plural(event.files, "file")}`)];
    case "iteration.started":
      return ["", styled("bold", `Iteration ${event.number}: ${event.unit_id}`)];
    case "iteration.ended":
      if (event.covered) return [row(done, "coverage", `${event.unit_id} is covered`)];
      return [
        row(warning, "coverage", `${event.unit_id} has ${plural(event.gaps.length, "gap")}`),
        ...event.gaps.slice(0, 5).map((gap) => row(" ", "", `- ${gap}`)),
      ];
    case "gate.crossed":
      return [row(done, "wall", `let ${plural(Object.keys(event.files).length, "file")} cross to the clean side`)];
    case "ticket.raised":
      return [row(warning, "ticket", `${event.ticket_id} was raised`, event.kind)];
    case "code.adopted":
      return [row(done, "code", `took in ${plural(event.paths.length, "file")} that no role wrote`)];
    case "code.verified":
      return [event.passed ? row(done, "checks", "passed") : row(failed, "checks", "failed")];
    case "code.screened":
      if (event.verdict === "block") return [row(failed, "leak check", "the code matches the original")];
      if (event.verdict === "nothing-read") return [row(warning, "leak check", "had no text to compare")];
      if (event.verdict === "clear") return [row(done, "leak check", "found no match in the code")];
      return [row(warning, "leak check", "found something in the code to review")];
    case "cases.written": {
      const tiers = Object.entries(event.tiers).map(([tier, count]) => `${count} ${tier}`);
      return event.obstacle
        ? [
            row(
              warning,
              "cases",
              `are unconfirmed, since the original cannot be run. ${event.obstacle}`,
              tiers.join(" · "),
            ),
          ]
        : [row(done, "cases", "were confirmed on the original", tiers.join(" · "))];
    }
    case "cases.revealed":
      return [row(warning, "cases", `${plural(event.case_ids.length, "failed case")} will become visible`)];
    case "code.scored": {
      const flawless = Trial.options.every((trial) => event[trial].passed === event[trial].total);
      return [row(flawless ? done : warning, "parity", scoreWords(event))];
    }
    case "holdout.scored":
      return ["", row(event.passed === event.total ? done : warning, "holdout", tallyWords(event))];
    case "code.committed":
      return [row(done, "git", `committed ${plural(event.paths.length, "file")}`, event.commit.slice(0, 7))];
    case "dependencies.installed":
      return [row(done, "packages", `installed ${someOf(event.packages)}`)];
    case "work.quarantined":
      return [row(warning, "quarantine", event.reason, event.folder)];
    case "incident.opened":
      return [row(failed, "incident", `${event.incident_id}: ${event.cause}`)];
    default:
      return [];
  }
}

function indexingActivity({ done, total }: { done: number; total: number }): Activity {
  const share = Math.min(done / Math.max(total, 1), 1);
  const bar = "█".repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
  return {
    title: `${"source".padEnd(ACTOR_WIDTH)} indexing`,
    details: [`${bar} ${done.toLocaleString("en-US")} of ${plural(total, "file")}`],
    milestone: total >= 1000 ? `${Math.floor(share * 10) * 10}% of ${plural(total, "file")}` : undefined,
  };
}

function row(mark: Span, actor: string, text: string, aside = ""): Line {
  const oneLine = text.replace(/\s*\n\s*/g, " ");
  return [mark, ` ${actor.padEnd(ACTOR_WIDTH)} ${oneLine}`, ...(aside ? [styled("dim", `  ${aside}`)] : [])];
}
