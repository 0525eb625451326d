import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cleanContextOf } from "../../artifacts/clean-context.js";
import type { CostLedger, CoverageLedger, EvidenceLedger, PublicNames } from "../../artifacts/ledgers.js";
import type { TaskPointer } from "../../artifacts/manifest.js";
import { FRESH_PROGRESS } from "../../artifacts/progress.js";
import { replaceFile } from "../../support/replace-file.js";
import { FORMAT_VERSION, REFS } from "../../task/layout.js";
import { Store, serialize } from "../../task/store.js";
import { loadTask, type Task } from "../../task/task.js";
import { planTask, storedPath, type TaskPlan } from "./plan-task.js";
import type { InitRequest } from "./request.js";

/** Checks the whole request, and only then writes the task. */
export function createTask(request: InitRequest): Task {
  return writeTask(planTask(request));
}

/** `task.json` comes last, so a folder that was cut short is never taken for a task. */
export function writeTask(plan: TaskPlan): Task {
  const { id, dir, roots, manifest } = plan;
  const folders = [dir, roots.contaminated, roots.clean, roots.implementation, roots.quarantine];
  const fresh = folders.filter((folder) => !existsSync(folder));
  try {
    for (const folder of fresh) mkdirSync(folder, { recursive: true });
    const files = Object.entries(firstArtifacts(plan)).map(([ref, artifact]) => [ref, serialize(artifact)]);
    new Store(roots).publish(Object.fromEntries(files), [
      { type: "task.created", task_id: id, generation: manifest.run_state.generation },
    ]);
    replaceFile(join(dir, "task.json"), serialize(pointerOf(plan)));
  } catch (error) {
    for (const folder of fresh) rmSync(folder, { recursive: true, force: true });
    throw error;
  }
  return loadTask(dir);
}

function firstArtifacts({ id, goal, config, manifest }: TaskPlan): Record<string, object> {
  const coverage: CoverageLedger = { coverage_status: "partial", source_units: [], abstract_delta_tickets: [] };
  return {
    [REFS.goal]: goal,
    [REFS.config]: config,
    [REFS.manifest]: manifest,
    [REFS.context]: cleanContextOf(id, goal, config),
    [REFS.progress]: FRESH_PROGRESS,
    [REFS.coverage]: coverage,
    [REFS.evidence]: { entries: [] } satisfies EvidenceLedger,
    [REFS.costs]: { rows: [] } satisfies CostLedger,
    [REFS.publicNames]: { names: [] } satisfies PublicNames,
  };
}

function pointerOf({ id, dir, roots, manifest }: TaskPlan): TaskPointer {
  return {
    format_version: FORMAT_VERSION,
    task_id: id,
    created_at: manifest.created_at,
    roots: {
      contaminated: storedPath(dir, roots.contaminated),
      clean: storedPath(dir, roots.clean),
      implementation: storedPath(dir, roots.implementation),
      quarantine: storedPath(dir, roots.quarantine),
    },
  };
}
