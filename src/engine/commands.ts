import { dirname } from "node:path";
import { shellLine } from "../support/text.js";
import { baseFolder, type Task } from "../task/task.js";

/** A `cleanroom` command line for this task, ready to paste. */
export function commandFor(task: Task, ...words: string[]): string {
  const byId = dirname(task.dir) === baseFolder() && task.dir.endsWith(task.id);
  return shellLine(["cleanroom", ...words, "--task", byId ? task.id : task.dir]);
}
