import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join } from "node:path";
import { readRecorded } from "../models/replay.js";
import { roleNamed } from "../seats/roles.js";
import { UserError } from "../support/errors.js";
import { expandPath, packagePath } from "../support/paths.js";
import { plural, someOf } from "../support/text.js";
import type { Task } from "../task/task.js";
import { createTask } from "./init/create-task.js";
import type { InitRequest } from "./init/request.js";

/** With `play`, that role's seats go to the user. */
type ReplayRequest = InitRequest & { play?: string };

/** A task that replays the recorded rebuild of `bytes`. */
export function createDemoTask(request: ReplayRequest): Task {
  return createReplayTask(packagePath("fixtures", "recordings", "demo"), {
    ...request,
    sources: [dirname(createRequire(import.meta.url).resolve("bytes/package.json"))],
    requester: "cleanroom demo",
    authorization: "The MIT licence of the original allows anyone to study and to rebuild it.",
    acquisition: "The pinned package from the npm registry.",
  });
}

export function createReplayTask(recording: string, { play, ...request }: ReplayRequest): Task {
  const folder = expandPath(recording);
  const { goal, seed, pipeline, original, source, references, clean_safe_rules } = readRecorded(
    "recording",
    join(folder, "recording.json"),
  );
  const lacking = [
    ...(request.exam ? [] : (original?.exam ?? []).filter(isAbsolute).map((path) => ["--exam", path] as const)),
    ...(!request.corpus && original?.corpus?.startsWith("/") ? [["--corpus", original.corpus] as const] : []),
  ];
  if (lacking.length > 0) {
    const names = lacking.map(([, path]) => JSON.stringify(basename(path)));
    throw new UserError("MISSING_FLAGS", `This run was recorded with ${someOf(names)}, from outside its source.`, {
      remedy: `Give ${[...new Set(lacking.map(([flag]) => flag))].join(" and ")} again, as at init.`,
    });
  }
  if (references && !request.references) {
    throw new UserError("MISSING_FLAGS", `This run was recorded with ${plural(references, "folder")} of references.`, {
      remedy: "Give --reference again, as at init.",
    });
  }
  const role_overrides = play === undefined ? [] : [{ role: roleNamed(play), model: "external" }];
  return createTask({
    seed,
    goal,
    config: {
      pipeline,
      original,
      source,
      user_rules: { clean_safe: clean_safe_rules },
      model_preferences: { role_overrides },
    },
    model: `replay:${folder}`,
    requester: "cleanroom recording replay",
    authorization: "The user named this source for a replay, in which no model is shown it.",
    ...request,
  });
}
