import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { Config, rolesOf } from "../../artifacts/config.js";
import { Goal } from "../../artifacts/goal.js";
import { Manifest, type Workflow } from "../../artifacts/manifest.js";
import { overlay } from "../../artifacts/partial.js";
import { readRecorded } from "../../models/replay.js";
import { parseSeat } from "../../models/seat.js";
import { checkAbi } from "../../original/same-abi.js";
import { UserError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { isInside } from "../../support/paths.js";
import { REFS } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import { checked } from "./checked.js";
import { BUILT_IN_TESTS, DEFAULT_GOAL, DEFAULT_PROFILE, HANDOFF_SEQUENCE, SOURCE_SCOPE, TERMS } from "./defaults.js";
import { chooseModels, replaysWithoutCases } from "./models.js";
import { checkOriginal, statedOriginal, withScreenshotQuestions } from "./original.js";
import { withOwnEvidence } from "./own-evidence.js";
import { hasContent, type Place, placeTask } from "./place.js";
import { type InitRequest, missingFlags, statedGoal } from "./request.js";
import { withTrainingData } from "./training-data.js";

/** A task that has passed every check, and is not yet on disk. */
export interface TaskPlan extends Place {
  goal: Goal;
  config: Config;
  manifest: Manifest;
}

export function planTask(request: InitRequest): TaskPlan {
  const missing = missingFlags(request);
  if (missing.length > 0) {
    throw new UserError("MISSING_FLAGS", `A new task needs ${missing.join(", ")}.`, {
      remedy: "Add what is missing, or run `cleanroom init` in a terminal, without --yes, to be asked.",
    });
  }
  const place = placeTask(request);
  const now = new Date().toISOString();
  const stated = goalOf(request, place, now);
  const config = withTrainingData(configOf(request, place, now), request.data, place.roots);
  checkOriginal(config.original, place.roots.sources);
  checkAbi(stated, config, place.roots.sources);
  const goal = withScreenshotQuestions(stated, config.original);
  return { ...place, goal, config, manifest: manifestOf(request, { ...place, goal, config }, now) };
}

/** Relative when it lies inside the task's folder, so that the folder can be moved. */
export function storedPath(dir: string, path: string): string {
  return isInside(dir, path) ? relative(dir, path) : path;
}

function goalOf(request: InitRequest, { id, dir, roots }: Place, now: string): Goal {
  const exists = hasContent(roots.implementation);
  const defaults = overlay<Goal>(DEFAULT_GOAL, {
    goal_id: `goal-${id}`,
    created_at: now,
    end_goal: { destination_kind: exists ? "existing-project" : "new-project" },
  });
  const goal = checked("goal", Goal, overlay<Goal>(defaults, statedGoal(request)));
  const { write_mode } = goal.output_policy;
  if (exists && write_mode === "create-only") {
    throw new UserError("DESTINATION_EXISTS", `${roots.implementation} is not empty, and the goal is create-only.`, {
      remedy: "Choose an empty folder with --implementation, or change the goal's output_policy.write_mode.",
    });
  }
  const tests = goal.target_stack.test_framework;
  const allowed = goal.dependency_policy.allowed_dependencies;
  if (tests && !BUILT_IN_TESTS.test(tests) && !allowed.includes(tests)) allowed.push(tests);
  return { ...goal, output_policy: { implementation_root: storedPath(dir, roots.implementation), write_mode } };
}

function configOf(request: InitRequest, { id, dir, roots }: Place, now: string): Config {
  const models = chooseModels(request);
  const cases = replaysWithoutCases(models.default_model ?? "") ? false : request.cases;
  return checked("config", Config, {
    config_id: `config-${id}`,
    created_at: now,
    ...request.config,
    artifact_base_root: undefined,
    target_profile: request.profile ?? request.config?.target_profile ?? DEFAULT_PROFILE,
    source: overlay<Config["source"]>(request.config?.source ?? {}, {
      include: request.include,
      exclude: request.exclude,
    }),
    original: withOwnEvidence(statedOriginal(request), request, roots),
    pipeline: overlay<Config["pipeline"]>(request.config?.pipeline ?? {}, { cases }),
    model_preferences: models,
    root_preferences: {
      source_roots: roots.sources,
      contaminated_artifact_root: storedPath(dir, roots.contaminated),
      clean_root: storedPath(dir, roots.clean),
      implementation_roots: [storedPath(dir, roots.implementation)],
      quarantine_root: storedPath(dir, roots.quarantine),
      approved_public_reference_roots: roots.references,
    },
  });
}

function manifestOf(request: InitRequest, { id, roots, goal, config }: Omit<TaskPlan, "manifest">, now: string) {
  const { mode, max_iterations } = goal.controller_policy;
  return checked("manifest", Manifest, {
    task_id: id,
    created_at: now,
    seed: request.seed ?? randomBytes(16).toString("hex"),
    target_identifier: roots.sources.map((source) => basename(source)).join(", "),
    source_acquisition_basis: request.acquisition?.trim() || "Not stated.",
    license_contract_notes: goal.license_policy.source_license_notes,
    authorization: { requester: request.requester, scope_statement: request.authorization, ...TERMS },
    source_scope: SOURCE_SCOPE[config.original.evidence],
    clean_scope: goal.end_goal.success_definition,
    preflight_goal_ref: REFS.goal,
    preflight_goal_sha256: sha256(serialize(goal)),
    initialization_snapshot: config,
    run_state: { generation: 1, started_at: now, ...request.generation },
    role_pipeline: rolesOf(config),
    handoff_sequence: HANDOFF_SEQUENCE,
    controller_policy: {
      mode,
      max_iterations,
      max_units_per_iteration: 1,
      workflow: request.workflow ?? workflowFor(config),
    },
    units: [],
  });
}

/** A replay takes the steps that were recorded. */
function workflowFor(config: Config): Workflow {
  const seat = parseSeat(config.model_preferences.default_model);
  const file = seat.kind === "replay" ? join(seat.folder, "recording.json") : "";
  return existsSync(file) ? readRecorded("recording", file).format_version : 4;
}
