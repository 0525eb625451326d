import { modelFor } from "../artifacts/config.js";
import type { Unit } from "../artifacts/manifest.js";
import { freshLane, openSessions } from "../artifacts/progress.js";
import type { WaitingSeat } from "../artifacts/stops.js";
import { sliceOf } from "../engine/graph.js";
import { peekState, unlessDamaged } from "../engine/peek.js";
import { type Action, ready } from "../engine/schedule.js";
import { laneOf, type State } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import type { Task } from "../task/task.js";

/** Where one unit's lane stands. */
export interface LaneSummary {
  unit_id: string;
  /** It polishes the whole package, and not that unit. */
  whole: boolean;
  step: string;
  /** Null: it can move. */
  waits_for: "seat" | "person" | "units" | null;
  units: string[];
}

export interface Standing {
  lanes: LaneSummary[];
  /** Those that the run is to work on. */
  units: Pick<Unit, "unit_id" | "unit_kind" | "status">[];
}

/** What a display needs between two steps. It takes no lock. */
export function standingOf(task: Task): Standing {
  const state = unlessDamaged(() => peekState(task));
  return state ? { lanes: lanesOf(task, state), units: sliceOf(state.manifest) } : { lanes: [], units: [] };
}

/** Each unit that is under way or may begin or must wait, in the manifest's order. */
export function lanesOf(task: Task, state: State): LaneSummary[] {
  const { actions, waits } = ready(state);
  const seats = new Set(waitingSeats(task, state).map(({ session_id }) => session_id));
  const isAttended = state.manifest.controller_policy.mode === "attended";
  return state.manifest.units.flatMap(({ unit_id }): LaneSummary[] => {
    const lane = laneOf(state, unit_id);
    const units = waits.get(unit_id) ?? [];
    if (!lane && units.length === 0 && !actions.some((action) => action.unit_id === unit_id)) return [];
    const { step, whole, hold, stalled, session, approvals } = lane ?? freshLane(unit_id);
    const asks = hold || stalled || (isAttended && step.startsWith("review-") && !approvals[step]);
    const waits_for = asks
      ? "person"
      : seats.has(session?.session_id ?? "")
        ? "seat"
        : units.length > 0
          ? "units"
          : null;
    return [{ unit_id, whole, step, waits_for, units }];
  });
}

/** The sessions that wait for someone from outside. It takes no lock. */
export function waitingSeats(task: Task, state = unlessDamaged(() => peekState(task))): WaitingSeat[] {
  return openSessions(state?.progress)
    .filter(({ role }) => state && modelFor(state.manifest.initialization_snapshot, role) === "external")
    .filter(({ session_id }) => !transcriptOf(task, session_id).end)
    .map(({ role, unit_id, session_id, token }) => ({ role, unit_id, session_id, token }));
}

/** The most urgent step, whether it can move or waits for a seat or a review. */
export function currentStep(state: State): { step: string; unit_id: string | null } | null {
  const [{ step, unit_id } = { unit_id: null }]: Partial<Action>[] = ready(state).actions;
  return step && step !== "begin" ? { step: step.replace(/^(screen|score)-.*/, "$1"), unit_id: unit_id ?? null } : null;
}
