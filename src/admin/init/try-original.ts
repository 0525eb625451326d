import { join } from "node:path";
import { checkLoads, mustLoad } from "../../checks/original-trial.js";
import { snapshotOf } from "../../engine/transaction.js";
import { isAuthorized } from "../../runner/preflight.js";
import { UserError } from "../../support/errors.js";
import { removeTree } from "../../support/remove-tree.js";
import { type Task, withTaskLock } from "../../task/task.js";

/** `loads` is null where it was not tried. */
export interface Trial {
  loads: boolean | null;
  problem?: string;
}

/** Loads a new task's original in the sandbox, as its first run will. */
export function tryOriginal(task: Task): Promise<Trial> {
  return withTaskLock(task, async () => {
    const view = snapshotOf(task);
    const { pipeline, original } = view.config;
    if (!isAuthorized(view) || original.evidence === "screenshots") return { loads: null };
    if (!mustLoad(view)) {
      if (!pipeline.cases) return { loads: null };
      return { loads: null, problem: `No case will be confirmed on the original. ${await view.original.obstacle()}` };
    }
    try {
      const halt = await checkLoads(view);
      return halt ? { loads: false, problem: halt.message } : { loads: true };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { loads: null, problem: `The original was not tried. ${error.message}\n${error.remedy}` };
    } finally {
      removeTree(join(task.dir, "scratch"));
    }
  });
}
