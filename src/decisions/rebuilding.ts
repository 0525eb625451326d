import type { Action } from "../engine/schedule.js";
import { inLane, type Snapshot, type Transaction } from "../engine/snapshot.js";
import { incidentOf, rebuildAfterIncident } from "../pipeline/incident.js";

const REASON = "It was chosen in advance, in the goal.";

/** Whether the lane's code matched the original, and the goal has a rebuild left for it. No goal accepts a match. */
export function goalRebuilds(snapshot: Snapshot, { unit_id, hold }: Action): boolean {
  const most = snapshot.goal.controller_policy.rebuilds_after_match;
  if (!most || !unit_id || hold?.question !== "incident") return false;
  const opened = [...snapshot.task.store.journal.entries()].filter(
    (entry) => entry.type === "incident.opened" && entry.unit_id === unit_id,
  );
  return opened.length <= most && incidentOf(inLane(snapshot, unit_id)).cause === "code-match";
}

export function rebuildByGoal(outer: Transaction, unitId: string): void {
  const tx = inLane(outer, unitId);
  rebuildAfterIncident(tx, REASON);
  tx.lane.hold = null;
}
