import { join } from "node:path";
import { numbered } from "../artifacts/common.js";
import type { IncidentDetail } from "../artifacts/status.js";
import { UserError } from "../support/errors.js";
import { incidentRef, REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { answerTask } from "./answer.js";

/** Oldest first, each with the host path of its quarantine folder. It takes no lock. */
export function listIncidents({ store, roots }: Task): IncidentDetail[] {
  const count = store.peek(REFS.progress)?.incidents ?? 0;
  return Array.from({ length: count }, (_, at) => numbered("incident", at + 1))
    .flatMap((id) => store.peek(incidentRef("contaminated", id, "incident-detail")) ?? [])
    .map((detail) => ({ ...detail, quarantine_folder: join(roots.quarantine, detail.quarantine_folder) }));
}

/** `incident rebuild` and `incident accept`. At most one incident is open, since each stops the run. */
export async function decideIncident(task: Task, decision: "rebuild" | "accept", reason?: string) {
  const open = listIncidents(task).find((incident) => incident.decision === "open");
  if (!open) {
    throw new UserError("NO_OPEN_INCIDENT", `Task ${task.id} has no open incident.`, {
      remedy: "`cleanroom incident list` shows the closed ones.",
    });
  }
  const answer =
    decision === "accept"
      ? ({ decision: "approve", reason } as const)
      : ({ decision: "reject", reason: reason ?? "Rebuild in a fresh session." } as const);
  return { incident_id: open.incident_id, ...(await answerTask(task, answer)) };
}
