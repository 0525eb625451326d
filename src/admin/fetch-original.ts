import { mustLoad } from "../checks/original-trial.js";
import type { RunOptions } from "../engine/snapshot.js";
import { snapshotOf } from "../engine/transaction.js";
import { type Consent, withFetching } from "../original/fetching.js";
import { isAuthorized } from "../runner/preflight.js";
import { UserError } from "../support/errors.js";
import type { Task } from "../task/task.js";

/** Fetches what a task's original lacks, if that is approved. Throws only where the fetch fails: a run reports all else. */
export async function fetchForOriginal(task: Task, consent: Consent, options: RunOptions = {}): Promise<void> {
  if (!consent.isGiven && !consent.ask) return;
  try {
    const view = snapshotOf(task, options);
    if (!isAuthorized(view) || !mustLoad(view)) return;
    const hasFailed = async () => (await view.original.obstacle()) !== undefined;
    await withFetching(view.original.fetching, consent, async () => {}, hasFailed);
  } catch (error) {
    if (!(error instanceof UserError) || ["FETCH_FAILED", "BAD_CACHE"].includes(error.code)) throw error;
  }
}
