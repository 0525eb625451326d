import { join } from "node:path";
import { numbered } from "../artifacts/common.js";
import type { IncidentDetail } from "../artifacts/status.js";
import { commandFor } from "../engine/commands.js";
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

/** `incident rebuild` and `incident accept`. A lane has at most one open. */
export async function decideIncident(task: Task, decision: "rebuild" | "accept", reason?: string, unitId?: string) {
  const all = listIncidents(task).filter(
    (incident) => incident.decision === "open" && (unitId ?? incident.unit_id) === incident.unit_id,
  );
  const [open] = all;
  if (!open) {
    throw new UserError("NO_OPEN_INCIDENT", `${unitId ?? `Task ${task.id}`} has no open incident.`, {
      remedy: "`cleanroom incident list` shows the closed ones.",
    });
  }
  if (all.length > 1) {
    const choices = all.map(
      ({ incident_id, unit_id }) =>
        `  ${commandFor(task, "incident", decision, "--unit", unit_id ?? "")}   (${incident_id})`,
    );
    throw new UserError("UNIT_NEEDED", `${all.length} incidents are open.`, {
      remedy: ["Choose one:", ...choices].join("\n"),
    });
  }
  const answer =
    decision === "accept"
      ? ({ decision: "approve", reason } as const)
      : ({ decision: "reject", reason: reason ?? "Rebuild in a fresh session." } as const);
  return { incident_id: open.incident_id, ...(await answerTask(task, { ...answer, unit: open.unit_id ?? undefined })) };
}
