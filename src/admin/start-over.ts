import { dirname, join } from "node:path";
import type { Manifest } from "../artifacts/manifest.js";
import { markArchived, refuseArchived } from "../engine/archive.js";
import { seenFrom } from "../engine/snapshot.js";
import { closeSession } from "../seats/sessions.js";
import { EXIT, UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { REFS } from "../task/layout.js";
import { acquire } from "../task/lock.js";
import { rootsOf, type Task } from "../task/task.js";
import { openAlone } from "../workspace/migration.js";
import { published } from "./amendment.js";
import { writeTask } from "./init/create-task.js";
import type { TaskPlan } from "./init/plan-task.js";
import type { InitRequest } from "./init/request.js";

export type RestartReason = NonNullable<Manifest["run_state"]["restart_reason"]>;

/** The task's answers, for its next generation. Only a destination outside its folder is used again. */
export function earlierAnswers(task: Task, restart_reason: RestartReason): InitRequest {
  const { store } = task;
  const manifest = unlessBroken(() => store.peek(REFS.manifest));
  const goal = unlessBroken(() => published(task, REFS.goal)) ?? unlessBroken(() => store.peek(REFS.goal));
  const config = manifest?.initialization_snapshot;
  if (!manifest || !goal || !config) {
    throw new UserError("ANSWERS_LOST", `The goal or the manifest of ${task.id} cannot be read.`, {
      remedy: "Try `cleanroom refocus` first, or create a new task with `cleanroom init`.",
      exit: EXIT.refused,
    });
  }
  const { goal_id: _id, created_at: _created, output_policy, end_goal, ...policies } = goal;
  const { config_id: _config, created_at: _configured, root_preferences: _roots, ...settings } = config;
  const { destination_kind, ...purpose } = end_goal;
  const { sources, references, implementation } = rootsOf(task, config);
  return {
    base: dirname(task.dir),
    goal: {
      ...policies,
      end_goal: destination_kind === "new-project" ? purpose : end_goal,
      output_policy: { write_mode: output_policy.write_mode },
    },
    config: settings,
    sources,
    references,
    implementation: isInside(task.dir, implementation) ? undefined : implementation,
    requester: manifest.authorization.requester,
    authorization: manifest.authorization.scope_statement,
    acquisition: manifest.source_acquisition_basis,
    generation: { generation: manifest.run_state.generation + 1, previous_generation_ref: task.id, restart_reason },
  };
}

/** Archives the task where it lies, deleting nothing, and creates the one that `plan` gives. */
export async function startOver(task: Task, plan: () => Promise<TaskPlan>): Promise<Task> {
  const release = await acquire(join(task.dir, "lock"), `Task ${task.id}`);
  try {
    refuseArchived(task);
    const planned = await plan();
    unlessBroken(() => closeDown(task, planned));
    const successor = writeTask(planned);
    markArchived(task, successor.id);
    return successor;
  } finally {
    await release();
  }
}

/** Voids every token. No lane's work is in the destination, so a successor that shares it finds only what has landed. */
function closeDown(task: Task, successor: TaskPlan): void {
  task.store.recover();
  const engine = openAlone(task);
  engine.transact((tx) => {
    for (const unitId of [null, ...tx.state.progress.lanes.map(({ unit_id }) => unit_id)])
      closeSession(seenFrom(tx, unitId), "abandoned");
    tx.emit({ type: "task.archived", successor: successor.id });
  });
}

/** Starting over is the remedy for a damaged task, so the damage must not stand in its way. */
function unlessBroken<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
