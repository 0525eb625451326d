import { join } from "node:path";
import { checkExam } from "../../checks/exam.js";
import { checkLoads, mustLoad } from "../../checks/original-trial.js";
import { snapshotOf } from "../../engine/transaction.js";
import type { Consent } from "../../original/fetching.js";
import { isAuthorized } from "../../runner/preflight.js";
import { UserError } from "../../support/errors.js";
import { removeTree } from "../../support/remove-tree.js";
import { type Task, withTaskLock } from "../../task/task.js";
import { fetchForOriginal } from "../fetch-original.js";

/** `loads` is null where it was not tried. */
export interface Trial {
  loads: boolean | null;
  problem?: string;
}

/** Prepares and loads a new task's original in the sandbox and runs its exam there, as its first run will. */
export function tryOriginal(task: Task, consent: Consent = {}): Promise<Trial> {
  return withTaskLock(task, async () => {
    try {
      await fetchForOriginal(task, consent);
      const view = snapshotOf(task);
      const { pipeline, original } = view.config;
      if (!isAuthorized(view) || original.evidence === "screenshots") return { loads: null };
      const halt = await checkLoads(view);
      if (halt) return { loads: false, problem: halt.message };
      const isTried = mustLoad(view);
      const unconfirmed =
        pipeline.cases && !isTried && `No case will be confirmed on the original. ${await view.original.obstacle()}`;
      const problem = [unconfirmed, (await checkExam(view))?.message].filter(Boolean).join("\n");
      return { loads: isTried || null, ...(problem && { problem }) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { loads: null, problem: `The original was not tried. ${error.message}\n${error.remedy}` };
    } finally {
      removeTree(join(task.dir, "scratch"));
    }
  });
}
