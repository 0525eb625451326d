import { successorOf } from "../engine/archive.js";
import { baseFolder, listTasks, type Task } from "../task/task.js";
import { summarize, type TaskSummary } from "../views/summary.js";
import { failureOf } from "./failure.js";
import { type Outcome, type Span, styled, table } from "./output.js";
import { nextLine } from "./summary.js";

type Row =
  | (TaskSummary & { archived_for: string | null })
  | { task_id: string; task_dir: string; created_at: string; error: { code: string; message: string; remedy: string } };

export function showTasks(base?: string): Outcome {
  const folder = baseFolder(base);
  const rows = listTasks(folder).map(rowOf);
  if (rows.length === 0)
    return { json: rows, lines: [`There is no task under ${folder}.`, "", nextLine("cleanroom init")] };
  const header = ["TASK", "CREATED (UTC)", "UNITS", "STATE", "TARGET"].map((title) => styled("dim", title));
  return { json: rows, lines: table([header, ...rows.map(cellsOf)]) };
}

/** A damaged task gets its row too, so that it cannot hide the others. */
function rowOf(task: Task): Row {
  try {
    return { ...summarize(task), archived_for: successorOf(task) ?? null };
  } catch (error) {
    const { code, message, remedy } = failureOf(error);
    return { task_id: task.id, task_dir: task.dir, created_at: task.createdAt, error: { code, message, remedy } };
  }
}

function cellsOf(row: Row): Span[] {
  const start = [row.task_id, new Date(row.created_at).toISOString().slice(0, 16).replace("T", " ")];
  if ("error" in row) return [...start, "", styled("red", "unreadable")];
  const { units, stop, current, target, not_checked, failed_checks } = row;
  const complete = units.filter(({ status }) => status === "complete").length;
  const state = row.archived_for ? "archived" : (stop?.id ?? (current ? `at ${current.step}` : "ready"));
  const doubt = failed_checks.length > 0 ? "checks-failed" : not_checked && "not-checked";
  const states = doubt && doubt !== state ? `${state}, ${doubt}` : state;
  return [...start, `${complete}/${units.length}`, states, target.replace(/\s+/g, " ")];
}
