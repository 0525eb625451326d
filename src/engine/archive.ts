import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../support/errors.js";
import { replaceFile } from "../support/replace-file.js";
import type { Task } from "../task/task.js";

/** A plain file, since a task is often archived because its journal or its artifacts are beyond repair. */
const markerOf = (task: Task) => join(task.dir, "archived.txt");

export function markArchived(task: Task, successor: string): void {
  replaceFile(markerOf(task), `${successor}\n`);
}

/** The id of the task that took this one's place, if one did. */
export function successorOf(task: Task): string | undefined {
  return existsSync(markerOf(task)) ? readFileSync(markerOf(task), "utf8").trim() : undefined;
}

export function refuseArchived(task: Task): void {
  const successor = successorOf(task);
  if (successor === undefined) return;
  throw new UserError("TASK_ARCHIVED", `Task ${task.id} is archived: it started over as ${successor}.`, {
    remedy: `Go on with --task ${successor}.`,
  });
}
