import type { Mode } from "../artifacts/common.js";
import type { Parity } from "../artifacts/parity.js";
import { exitCodeOf, type Stop } from "../artifacts/stops.js";
import { commandFor } from "../engine/commands.js";
import { peekState, unlessDamaged } from "../engine/peek.js";
import { spendingRows, type Totals, totalOf } from "../engine/spending.js";
import { seatsHalt, stopOf } from "../engine/stops.js";
import { EXIT } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { type Costs, costsOf } from "./costs.js";
import { type Freshness, freshnessOf } from "./freshness.js";
import { currentStep, type LaneSummary, lanesOf, waitingSeats } from "./lanes.js";
import { type Fitness, fitnessOf } from "./shortfalls.js";

export interface UnitSummary {
  unit_id: string;
  unit_kind: string;
  status: string;
  intent: string;
  obligations: number;
  covered: number;
  gaps: string[];
  assurance: string | null;
  /** It was covered, on other code or under another goal. */
  not_checked: boolean;
}

/** What `--json` prints for a task. */
export interface TaskSummary extends Freshness, Fitness {
  task_id: string;
  task_dir: string;
  roots: Task["roots"];
  stop: Stop | null;
  units: UnitSummary[];
  created_at: string;
  target: string;
  mode: Mode;
  iterations: number;
  current: { step: string; unit_id: string | null } | null;
  lanes: LaneSummary[];
  /** Null until some code has been scored on cases. */
  parity: Omit<Parity, "obligations" | "history"> | null;
  open_tickets: number;
  commits: string[];
  replay: boolean;
  unsandboxed: boolean;
  ceremonial: boolean;
  spending: Totals;
  costs: Costs;
  next_command: string | null;
}

/** Takes no lock and changes nothing, so it works while a run is under way. */
export function summarize(task: Task): TaskSummary {
  const state = unlessDamaged(() => peekState(task));
  const freshness = freshnessOf(task, state);
  const recorded = unlessDamaged(() => task.store.peek(REFS.status))?.stop ?? null;
  const stop = presentStop(recorded?.token ? withSeatsLeft(task, recorded) : recorded, freshness);
  const rows = new Map(state?.coverage.source_units.map((row) => [row.unit_id, row]));
  const spent = unlessDamaged(() => spendingRows(task, state?.progress)) ?? [];
  const begun = state?.progress.surveyed !== false;

  const units = (state?.manifest.units ?? []).map(({ unit_id, unit_kind, status, intent }) => {
    const row = rows.get(unit_id);
    const obligations = row?.public_surface_coverage ?? [];
    const covered = obligations.filter((entry) => entry.status === "covered").length;
    const [gaps, assurance] = [row?.gaps ?? [], row?.assurance ?? null];
    const not_checked = status === "complete" && freshness.not_checked?.topics.includes("coverage") === true;
    const unit = { unit_id, unit_kind, status, intent, obligations: obligations.length, covered, gaps, assurance };
    const failed = freshness.failed_checks.filter((one) => one.unit_id === unit_id).map(({ message }) => message);
    return status === "complete" && failed.length > 0
      ? { ...unit, status: "in-progress", covered: 0, gaps: failed, assurance: null, not_checked }
      : { ...unit, not_checked };
  });

  return {
    task_id: task.id,
    task_dir: task.dir,
    roots: task.roots,
    stop,
    units,
    ...freshness,
    created_at: task.createdAt,
    target: state?.manifest.target_identifier ?? "unknown",
    mode: state?.manifest.controller_policy.mode ?? "attended",
    iterations: state?.progress.iterations ?? 0,
    current: state ? currentStep(state) : null,
    lanes: state ? lanesOf(task, state) : [],
    parity: parityOf(task),
    ...fitnessOf(task, state),
    open_tickets: state?.coverage.abstract_delta_tickets.filter(({ status }) => status === "open").length ?? 0,
    commits: [...rows.values()].flatMap((row) => row.commits),
    replay: spent.some(({ model }) => model === "replay"),
    unsandboxed: state?.progress.unsandboxed ?? false,
    ceremonial: state?.progress.ceremonial ?? false,
    spending: totalOf(spent),
    costs: costsOf(spent),
    next_command: stop
      ? stop.next_command
      : (freshness.not_checked?.command ?? commandFor(task, begun ? "resume" : "run")),
  };
}

/** Seats hand in their work while no run is there to note it. */
function withSeatsLeft(task: Task, { token: _first, seats: _all, ...stop }: Stop): Stop | null {
  const seats = waitingSeats(task);
  if (stop.id === "seat-waiting") return seats.length > 0 ? stopOf(task, seatsHalt(seats)) : null;
  return { ...stop, ...(seats[0] && { token: seats[0].token, seats }) };
}

/** A verdict on other code, or under another goal, is not where the task stands. */
function presentStop(stop: Stop | null, { not_checked }: Freshness): Stop | null {
  const isVerdict = stop && (stop.id === "checks-failed" || exitCodeOf(stop.id) === EXIT.done);
  if (!not_checked || !isVerdict) return stop;
  return { id: "not-checked", message: not_checked.message, next_command: not_checked.command };
}

function parityOf({ store }: Task): TaskSummary["parity"] {
  const parity = unlessDamaged(() => store.peek(REFS.parity));
  if (!parity) return null;
  const { obligations: _each, history: _earlier, ...overall } = parity;
  return overall;
}
