import type { Config } from "../artifacts/config.js";
import type { Manifest } from "../artifacts/manifest.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { maxIterationsOf } from "../engine/schedule.js";
import { takesAnyOriginal } from "../engine/snapshot.js";
import { spendingRows } from "../engine/spending.js";
import { hasEvidence, indexFor } from "../source/sealed.js";
import { patternsOf } from "../source/withheld.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { rootsOf, type Task } from "../task/task.js";
import { type Cost, costsOf } from "./costs.js";
import { type Estimate, estimateOf } from "./estimate.js";

/** What `estimate --json` prints. */
export interface TaskEstimate extends Estimate {
  task_id: string;
  spent: Cost;
  max_cost_usd: number | null;
  max_iterations: number;
}

/** Takes no lock. A task that has no index yet is indexed in memory, and nothing is saved. */
export async function estimateTask(task: Task): Promise<TaskEstimate> {
  const { store } = task;
  const [goal, config, manifest] = [store.peek(REFS.goal), store.peek(REFS.config), store.peek(REFS.manifest)];
  if (!goal || !config || !manifest) {
    throw new UserError("TASK_INCOMPLETE", `The goal, config or manifest of ${task.id} is missing.`, {
      remedy: "Run `cleanroom run --dry-run` to see what is wrong.",
    });
  }
  const index = store.peek(REFS.index) ?? (await indexInMemory(rootsOf(task, config).sources, config, manifest));
  const estimate = estimateOf(task, { index, manifest, config });
  return {
    task_id: task.id,
    ...estimate,
    spent: costsOf(spendingRows(task)).total,
    max_cost_usd: goal.controller_policy.max_cost_usd ?? null,
    max_iterations: maxIterationsOf(manifest, estimate.split ? manifest.units.length : estimate.units),
  };
}

async function indexInMemory(sources: string[], config: Config, manifest: Manifest): Promise<SourceIndex> {
  const { buildIndex } = await import("../source/build-index.js");
  const index = indexFor(
    await buildIndex(sources, { ...patternsOf(config), tables: takesAnyOriginal({ manifest }) }),
    config.original,
  );
  if (hasEvidence(index)) return index;
  throw new UserError(
    "SOURCE_EMPTY",
    `There is no ${config.original.evidence === "source" ? "readable text" : "evidence"} in ${sources.join(", ")}.`,
    {
      remedy: "Name the folder that holds the original with `cleanroom amend --source`.",
    },
  );
}
