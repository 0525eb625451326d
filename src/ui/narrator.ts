import { ROLE_NAMES } from "../artifacts/common.js";
import { plural } from "../support/text.js";
import type { JournalEntry, SessionRef } from "../task/events.js";
import type { Standing } from "../views/lanes.js";
import { laneName, laneWords, WORK } from "./lane-words.js";
import { ACTOR_WIDTH, about, row, taskLines } from "./log-lines.js";
import { type Line, MARKS } from "./output.js";
import { Pace, timeLeftWords } from "./pace.js";
import { addTurn, NOTHING_SPENT, type Spending, usageWords } from "./spending.js";

/** What is going on now. */
export interface Activity {
  /** One for each session that is at work, or for the indexing. */
  work: Work[];
  /** A line for each other lane that is under way. */
  lanes: string[];
  totals: string[];
}

interface Work {
  title: string;
  detail: string;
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

const UNFINISHED: Record<string, string> = {
  "left-out": "is left out of the recording",
  blocked: "could not go on",
  rejected: "had its work refused",
  contaminated: "was shown text of the original",
  "gave-out": "did not finish",
  "too-big": "found the unit too big",
};

const BAR_CELLS = 24;

/** Puts a run's events into words: lines that stay, and the activity of the moment. */
export class Narrator {
  private readonly sittings = new Map<string, Sitting>();
  private readonly pace = new Pace();
  private indexing: { done: number; total: number } | undefined;
  private spent = NOTHING_SPENT;
  private standing: Standing = { lanes: [], units: [] };

  get activity(): Activity {
    if (this.indexing) return { work: [indexingWork(this.indexing)], lanes: [], totals: [] };
    const { lanes, units } = this.standing;
    const laneOf = (unitId: string | null) => lanes.find((lane) => (lane.whole ? null : lane.unit_id) === unitId);
    const sittings = [...this.sittings.values()].filter(({ unit_id }) => !laneOf(unit_id)?.waits_for);
    const seated = new Set(sittings.map(({ unit_id }) => laneOf(unit_id)));
    const covered = units.filter(({ status }) => status === "complete").length;
    const leftMs = this.pace.leftMs(units);
    return {
      work: sittings.map((sitting) => workOf({ step: laneOf(sitting.unit_id)?.step, ...sitting })),
      lanes: lanes
        .filter((lane) => !seated.has(lane) && (lane.step !== "begin" || lane.waits_for === "person"))
        .map(
          (lane) =>
            `${laneName(lane)}: ${!lane.waits_for && WORK[lane.step] ? `next is ${laneWords(lane)}` : laneWords(lane)}`,
        ),
      totals: [
        ...(units.length > 0 ? [`${covered} of ${plural(units.length, "unit")} covered`] : []),
        ...usageWords(this.spent),
        ...(leftMs === undefined ? [] : [timeLeftWords(leftMs)]),
      ],
    };
  }

  /** Who waits for whom is in the task's state, and in no event. */
  stand(standing: Standing): void {
    this.standing = standing;
  }

  index(progress: { done: number; total: number }): void {
    this.indexing = progress;
  }

  /** The lines that the event adds to the log. */
  read(event: JournalEntry): Line[] {
    this.pace.read(event);
    this.indexing = undefined;
    if (event.type === "access.denied") return [row(MARKS.warning, "wall", `denied ${event.user}: ${event.tool}`)];
    if (event.type === "user.called") return [];
    if (!("session_id" in event)) {
      const isWhole = this.standing.lanes.some(({ whole }) => whole);
      return taskLines(event, "unit_id" in event && !isWhole ? event.unit_id : null);
    }

    // A resumed session does not start again, so any of its events may be the first.
    const { session_id, role, unit_id } = event;
    const sitting: Sitting = this.sittings.get(session_id) ?? {
      session_id,
      role,
      unit_id,
      turn: 0,
      calls: 0,
      spent: NOTHING_SPENT,
    };
    this.sittings.set(session_id, sitting);
    const warn = (who: string, text: string) => [row(MARKS.warning, who, about(text, unit_id))];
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
        return warn(actor, `waits ${Math.ceil(event.seconds)} s to try again: ${event.reason}`);
      case "agent.started":
        return event.sandbox === null ? warn(actor, `runs outside the sandbox: ${event.reason}`) : [];
      case "context.restarted":
        return warn(actor, "filled its context, and goes on from its notes");
      case "tool.called":
        sitting.calls += 1;
        sitting.latest = `${event.tool} ${event.path ?? ""}`.trim();
        return event.outcome === "denied" ? warn("wall", `denied the ${actor}: ${sitting.latest}`) : [];
      case "session.ended":
        this.sittings.delete(session_id);
        return [endLine(sitting, event.outcome)];
    }
  }
}

function workOf({ role, unit_id, step = "", turn, latest, spent }: Sitting): Work {
  const usage = usageWords(spent);
  const standing = [`turn ${Math.max(turn, 1)}`, ...usage].join(" · ");
  return {
    title: about(`${ROLE_NAMES[role].padEnd(ACTOR_WIDTH)} ${WORK[step]?.[0] ?? "going on"}`, unit_id),
    detail: latest ? `${standing} · ${latest}` : standing,
    milestone: usage.length > 0 ? about(standing, unit_id) : undefined,
  };
}

function endLine({ role, unit_id, step = "", turn, calls, spent }: Sitting, outcome: string): Line {
  const usage = usageWords(spent);
  const effort = usage.length > 0 ? [plural(turn, "turn"), ...usage] : calls > 0 ? [plural(calls, "tool call")] : [];
  return outcome === "submitted"
    ? row(MARKS.done, ROLE_NAMES[role], about(WORK[step]?.[1] ?? "handed in its work", unit_id), effort.join(" · "))
    : row(MARKS.failed, ROLE_NAMES[role], about(UNFINISHED[outcome] ?? outcome, unit_id), effort.join(" · "));
}

function indexingWork({ done, total }: { done: number; total: number }): Work {
  const share = Math.min(done / Math.max(total, 1), 1);
  const bar = "█".repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
  return {
    title: `${"source".padEnd(ACTOR_WIDTH)} indexing`,
    detail: `${bar} ${done.toLocaleString("en-US")} of ${plural(total, "file")}`,
    milestone: total >= 1000 ? `${Math.floor(share * 10) * 10}% of ${plural(total, "file")}` : undefined,
  };
}
