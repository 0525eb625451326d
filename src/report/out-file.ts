import { mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode, UserError } from "../support/errors.js";
import { expandPath, isInside, realPath } from "../support/paths.js";
import { belongsToTask, type Task } from "../task/task.js";

/**
 * Has `write` fill a temporary file, which then takes the place of the `--out` file. Returns that file's path.
 * Evidence may lie at the top of the task's folder, but in none of its roots, where a role could come upon it.
 */
export async function writeOutFile(task: Task, out: string, write: (file: string) => unknown): Promise<string> {
  const file = realPath(expandPath(out));
  const refusal = (fault: string) =>
    new UserError("BAD_OUT", `${file} cannot be written: ${fault}.`, { remedy: "Give --out another file." });
  if (belongsToTask(task, file) && !isBesideRoots(task, file)) throw refusal("that place belongs to the task");
  const temporary = `${file}.${process.pid}`;
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw refusal("it is not a regular file");
    mkdirSync(dirname(file), { recursive: true });
    try {
      await write(temporary);
      renameSync(temporary, file);
    } finally {
      rmSync(temporary, { force: true });
    }
    return file;
  } catch (error) {
    throw error instanceof UserError || !systemCode(error) ? error : refusal(`the system says ${systemCode(error)}`);
  }
}

function isBesideRoots({ dir, roots }: Task, file: string): boolean {
  const taken = [`${dir}/task.json`, `${dir}/lock`, ...Object.values(roots)];
  return dirname(file) === realPath(dir) && !taken.some((path) => isInside(realPath(path), file));
}
