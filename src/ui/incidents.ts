import type { IncidentDetail } from "../artifacts/status.js";
import { commandFor } from "../engine/commands.js";
import { decideIncident, listIncidents } from "../runner/incidents.js";
import { findTask, type TaskSelector } from "../task/task.js";
import { type Line, MARKS, type Outcome, styled } from "./output.js";
import { nextLine, taskHeading } from "./summary.js";

const DECISIONS = { open: "open", rebuild: "rebuilt", accept: "accepted" };

export function showIncidents(selector: TaskSelector): Outcome {
  const task = findTask(selector);
  const incidents = listIncidents(task);
  const open = incidents.filter(({ decision }) => decision === "open");
  const choices = open.flatMap(({ unit_id }): Line[] => {
    const unit = open.length > 1 && unit_id ? ["--unit", unit_id] : [];
    return [
      "",
      `To keep the work as it is: ${commandFor(task, "incident", "accept", ...unit, "--reason", "<why>")}`,
      nextLine(commandFor(task, "incident", "rebuild", ...unit)),
    ];
  });
  return {
    json: { task_id: task.id, incidents },
    lines: [
      taskHeading(task),
      ...(incidents.length > 0 ? incidents.flatMap(incidentLines) : ["No incidents."]),
      ...choices,
    ],
  };
}

export async function showDecision(
  { reason, unit, ...selector }: TaskSelector & { reason?: string; unit?: string },
  decision: "rebuild" | "accept",
): Promise<Outcome> {
  const task = findTask(selector);
  const result = await decideIncident(task, decision, reason, unit);
  return {
    json: { task_id: task.id, decision, ...result },
    lines: [
      taskHeading(task),
      [MARKS.done, ` ${result.incident_id}: ${result.message}`],
      "",
      nextLine(result.next_command),
    ],
  };
}

function incidentLines({
  incident_id,
  unit_id,
  cause,
  decision,
  summary,
  matches,
  reason,
  quarantine_folder,
}: IncidentDetail): Line[] {
  const places = matches.map(({ path, line, end_line, kind, length, source }) => {
    const there = source ? ` matches ${source.path}:${source.line}-${source.end_line}` : "";
    return `  ${path}:${line}-${end_line} (${kind}, ${length})${there}`;
  });
  return [
    "",
    [
      decision === "open" ? MARKS.failed : MARKS.done,
      styled("bold", ` ${incident_id}`),
      `  ${DECISIONS[decision]}  ${cause}  ${unit_id ?? ""}`,
    ],
    `  ${summary}`,
    ...places,
    ...(reason ? [`  Reason: ${reason}`] : []),
    styled("dim", `  ${quarantine_folder}`),
  ];
}
