import { checkLoads, mustLoad } from "../../checks/original-trial.js";
import { Run } from "../../engine/snapshot.js";
import { isAuthorized } from "../../runner/preflight.js";
import { UserError } from "../../support/errors.js";
import { type Task, withTaskLock } from "../../task/task.js";
import { removeScratch } from "../../workspace/scratch.js";

/** `loads` is null where it was not tried. */
export interface Trial {
  loads: boolean | null;
  problem?: string;
}

/** Loads a new task's original in the sandbox, as its first run will. */
export function tryOriginal(task: Task): Promise<Trial> {
  return withTaskLock(task, async () => {
    const run = new Run(task);
    const { pipeline, original } = run.config;
    if (!isAuthorized(run) || original.evidence === "screenshots") return { loads: null };
    if (!mustLoad(run)) {
      if (!pipeline.cases) return { loads: null };
      return { loads: null, problem: `No case will be confirmed on the original. ${await run.original.obstacle()}` };
    }
    try {
      const halt = await checkLoads(run);
      return halt ? { loads: false, problem: halt.message } : { loads: true };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { loads: null, problem: `The original was not tried. ${error.message}\n${error.remedy}` };
    } finally {
      removeScratch(run);
    }
  });
}
