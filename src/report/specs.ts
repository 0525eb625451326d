import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { snapshotOf } from "../engine/transaction.js";
import { UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";
import { someOf } from "../support/text.js";
import { belongsToTask, type Task } from "../task/task.js";
import { type Format, filesOf } from "../views/rendering/publish.js";

/** Writes the approved specs below `out`, or nothing when a file there would be lost. */
export function exportSpecs(task: Task, request: { out: string; profile?: Format; force?: boolean }) {
  const run = snapshotOf(task);
  const [folder, profile] = [expandPath(request.out), request.profile ?? run.config.target_profile];
  const files = [...filesOf(run, profile)].map(([path, { text }]) => ({
    path,
    file: join(folder, path),
    text: text(),
  }));
  if (files.length === 0)
    throw new UserError("NO_SPECS", `Task ${task.id} has no approved spec yet.`, { remedy: "Run it until a handoff." });
  if (files.some(({ file }) => belongsToTask(task, realPath(file))))
    throw new UserError("BAD_OUT", `${folder} belongs to the task.`, { remedy: "Give --out a folder of your own." });
  const differing = files.filter(({ file, text }) => existsSync(file) && readFileSync(file, "utf8") !== text);
  if (differing.length > 0 && !request.force) {
    throw new UserError(
      "FILES_DIFFER",
      `${folder} has other versions of ${someOf(differing.map(({ path }) => path))}.`,
      {
        remedy: "Name another folder, or pass --force to replace them.",
      },
    );
  }
  for (const { file, text } of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  return { folder, profile, files: files.map(({ path }) => path) };
}
