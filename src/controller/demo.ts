import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ROLE_NAMES, RoleId } from "../artifacts/common.js";
import { readRecorded } from "../models/replay.js";
import { UserError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";
import type { Task } from "../task/task.js";
import { createTask } from "./init/create-task.js";

/** A task that replays the recorded rebuild of `bytes`. With `play`, that role's seats go to the user. */
export async function createDemoTask({ base, play }: { base?: string; play?: string }): Promise<Task> {
  const folder = packagePath("fixtures", "recordings", "demo");
  const { goal, seed, pipeline, clean_safe_rules } = readRecorded("recording", join(folder, "recording.json"));
  const role_overrides = play === undefined ? [] : [{ role: roleNamed(play), model: "external" }];
  return createTask({
    base,
    seed,
    goal,
    config: { pipeline, user_rules: { clean_safe: clean_safe_rules }, model_preferences: { role_overrides } },
    sources: [dirname(createRequire(import.meta.url).resolve("bytes/package.json"))],
    model: `replay:${folder}`,
    requester: "cleanroom demo",
    authorization: "The MIT licence of the original allows anyone to study and to rebuild it.",
    acquisition: "The pinned package from the npm registry.",
  });
}

function roleNamed(name: string): RoleId {
  const role = RoleId.options.find((id) => id === name || ROLE_NAMES[id] === name);
  if (role) return role;
  throw new UserError("UNKNOWN_ROLE", `There is no role ${JSON.stringify(name)}.`, {
    remedy: `Choose one of ${Object.values(ROLE_NAMES).join(", ")}.`,
  });
}
