import { recordingOf } from "../engine/recorded.js";
import type { Action } from "../engine/schedule.js";
import { inLane, type Snapshot, type Transaction } from "../engine/snapshot.js";
import { incidentOf, rebuildAfterIncident } from "../pipeline/incident.js";
import type { JournalEntry } from "../task/events.js";

/** Why the lane's incident needs no person: the goal has a rebuild left for a match, or a recorded run rebuilt here. Neither accepts one. */
export function reasonToRebuild(snapshot: Snapshot, { unit_id, hold }: Action): string | undefined {
  if (!unit_id || hold?.question !== "incident") return undefined;
  const entries = [...snapshot.task.store.journal.entries()];
  const most = snapshot.goal.controller_policy.rebuilds_after_match ?? 0;
  const opened = entries.filter(
    (entry) => (entry.type === "incident.opened" || entry.type === "rebuild.replayed") && entry.unit_id === unit_id,
  );
  if (opened.length <= most && incidentOf(inLane(snapshot, unit_id)).cause === "code-match")
    return "It was chosen in advance, in the goal.";
  const isRecorded = recordingOf(snapshot)?.rebuilt_after?.includes(lastSessionIn(entries, unit_id) ?? "");
  return isRecorded ? "The recorded run was rebuilt here." : undefined;
}

export function rebuildUnasked(outer: Transaction, unitId: string, reason: string): void {
  const tx = inLane(outer, unitId);
  rebuildAfterIncident(tx, reason);
  tx.lane.hold = null;
}

/** The latest session of a unit's lane. The polish of the whole package names no unit, and works alone. */
export function lastSessionIn(entries: JournalEntry[], unitId: string | null): string | undefined {
  return entries
    .filter((entry) => entry.type === "session.started")
    .findLast(({ unit_id, step }) => (unit_id ? unit_id === unitId : step === "polish"))?.session_id;
}
