import { existsSync } from "node:fs";
import { Config } from "../artifacts/config.js";
import { Goal } from "../artifacts/goal.js";
import { overlay } from "../artifacts/partial.js";
import { schemaOf } from "../artifacts/registry.js";
import { problemLines, problemsIn, readUserFile } from "../artifacts/user-file.js";
import { checkAbi } from "../original/same-abi.js";
import { sourceChanges } from "../source/files.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { isMapping } from "../support/json.js";
import { expandPath } from "../support/paths.js";
import { someOf } from "../support/text.js";
import { kindOf, REFS, type Ref } from "../task/layout.js";
import { rootProblems } from "../task/roots.js";
import { rootsOf, type Task } from "../task/task.js";
import { hashFolder } from "../wall/safe-files.js";
import { checked } from "./init/checked.js";
import { chooseModels } from "./init/models.js";
import { withScreenshotQuestions } from "./init/original.js";
import { withOwnEvidence } from "./init/own-evidence.js";
import { type InitRequest, statedGoal } from "./init/request.js";
import { withTrainingData } from "./init/training-data.js";

/** The flags of `init` that can change, and two of its own. */
export interface AmendRequest extends InitRequest {
  maxIterations?: number;
  /** The units that a new requirement concerns. Left out: all. */
  units?: string[];
}

export interface Change {
  /** Such as `goal.feature_policy.add_features`. */
  field: string;
  from: unknown;
  to: unknown;
}

/** The task as it would be, and how that differs from what is published. */
export interface Amendment {
  goal: Goal;
  config: Config;
  authorization: string;
  changes: Change[];
  /** Source files that were added, changed or removed. */
  changedSources: string[];
  referencesChanged: boolean;
}

const FIXED_ROOTS =
  /^config\.root_preferences\.(?!source_roots|approved_public_reference_roots)|^goal\.output_policy\.\w+_root/;

/** Gathers edits to the task's own goal and config, the flags, and what became of the source and the references. */
export function proposeAmendment(task: Task, request: AmendRequest): Amendment {
  const { store } = task;
  const before = {
    goal: published(task, REFS.goal),
    config: published(task, REFS.config),
    authorization: store.read(REFS.manifest).authorization.scope_statement,
  };
  const goal = amendedGoal(asEdited(task, REFS.goal) ?? before.goal, request);
  const stated = amendedConfig(asEdited(task, REFS.config) ?? before.config, request);
  const roots = rootsOf(task, stated);
  const original = withOwnEvidence(stated.original, request, roots);
  const config = withTrainingData(checked("config", Config, { ...stated, original }), request.data, roots);
  checkAbi(goal, config, roots.sources);
  const after = {
    goal: withScreenshotQuestions(goal, config.original),
    config,
    authorization: request.authorization ?? before.authorization,
  };
  const changes = differences(before, after);
  refuseOtherEvidence(changes);
  refuseRoots(
    rootProblems(task.id, roots),
    changes.filter(({ field }) => FIXED_ROOTS.test(field)),
  );

  const hashed = store.has(REFS.references) ? store.read(REFS.references) : undefined;
  const stale = isStale(hashed?.roots ?? [], roots.references);
  const isDataNew =
    request.data !== undefined ||
    changes.some(({ field }) => field === "config.training_data") ||
    isStale(hashed?.data ?? [], config.training_data ?? []);
  return {
    ...after,
    changes,
    changedSources: store.has(REFS.index) ? sourceChanges(store.read(REFS.index)) : [],
    referencesChanged:
      stale ||
      isDataNew ||
      request.references !== undefined ||
      changes.some(({ field }) => field.endsWith("reference_roots")),
  };
}

function isStale(approved: { files: Record<string, string> }[], folders: string[]): boolean {
  return approved.some(({ files }, at) => {
    const present = hashFolder(folders[at] ?? "");
    return Object.entries(files).some(([path, hash]) => present.get(path) !== hash);
  });
}

/** The goal or config that is in force, whatever has become of its file. */
export function published<K extends "preflight-goal" | "init-config">({ store }: Task, ref: Ref<K>) {
  const spare = store.original(ref);
  return spare === undefined ? store.read(ref) : schemaOf(kindOf(ref)).parse(JSON.parse(spare));
}

function asEdited<K extends "preflight-goal" | "init-config">({ store }: Task, ref: Ref<K>) {
  const path = store.pathOf(ref);
  if (!existsSync(path)) return undefined;
  const [file, schema] = [readUserFile(path), schemaOf(kindOf(ref))];
  const problems = problemLines(path, problemsIn(file, schema));
  if (problems.length === 0) return schema.parse(file.value);
  throw new UserError("FILE_INVALID", [`${path} is not valid.`, ...problems].join("\n"), {
    remedy: "Correct it, or take your edits back with `cleanroom refocus`.",
  });
}

/** `--public-name` and `--block` add to their lists. */
function amendedGoal(goal: Goal, request: AmendRequest): Goal {
  const base = overlay<Goal>(goal, request.goal ?? {});
  const publicNames = request.publicNames && [...new Set([...(base.public_names ?? []), ...request.publicNames])];
  const stated = statedGoal({ ...request, publicNames, goal: base });
  return checked("goal", Goal, overlay<Goal>(stated, { controller_policy: { max_iterations: request.maxIterations } }));
}

function amendedConfig(config: Config, request: AmendRequest): Config {
  const base = overlay<Config>(config, request.config ?? {});
  const absolute = (paths?: string[]) => paths?.map((path) => expandPath(path));
  const root_preferences = {
    source_roots: absolute(request.sources),
    approved_public_reference_roots: absolute(request.references),
  };
  const model_preferences = chooseModels({ ...request, config: base });
  return checked(
    "config",
    Config,
    overlay<Config>(base, { root_preferences, model_preferences, pipeline: { cases: request.cases } }),
  );
}

function refuseRoots(problems: string[], moved: Change[]): void {
  if (problems.length > 0) throw new UserError("BAD_ROOTS", problems.join("\n"), { remedy: "Name other folders." });
  if (moved.length === 0) return;
  throw new UserError(
    "ROOTS_ARE_FIXED",
    `A task's own folders cannot change: ${someOf(moved.map(({ field }) => field))}.`,
    {
      remedy: "Take that change back, or create a new task with `cleanroom init`.",
    },
  );
}

/** What a role has seen cannot be made unseen, and the units' refs belong to one kind of index. */
function refuseOtherEvidence(changes: Change[]): void {
  if (!changes.some(({ field }) => field === "config.original.evidence")) return;
  throw new UserError("EVIDENCE_IS_FIXED", "A task's kind of evidence cannot change.", {
    remedy: "Take that change back, or create a new task with `cleanroom init`.",
  });
}

function differences(from: unknown, to: unknown, field = ""): Change[] {
  if (!isMapping(from) || !isMapping(to)) return digestOf(from) === digestOf(to) ? [] : [{ field, from, to }];
  return Object.keys({ ...from, ...to }).flatMap((key) =>
    differences(from[key], to[key], field ? `${field}.${key}` : key),
  );
}
