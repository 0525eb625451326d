import { dirname } from "node:path";
import type { z } from "zod";
import type { Config } from "../../artifacts/config.js";
import type { Goal } from "../../artifacts/goal.js";
import { overlay, PartialConfig, PartialGoal } from "../../artifacts/partial.js";
import { problemLines, problemsIn, readUserFile } from "../../artifacts/user-file.js";
import { UserError } from "../../support/errors.js";
import { expandPath } from "../../support/paths.js";

/** Far more than any goal or config holds. Each one that is wrong costs a search for a suggestion. */
const MAX_VALUES = 25_000;

/** The file of `--goal`, with its paths made absolute. A relative one starts at the file's folder. */
export function readGoalFile(name: string): PartialGoal {
  const { stated: goal, at } = readPartial(name, "goal", PartialGoal);
  const { artifact_base_root: base, implementation_root: code } = goal.output_policy ?? {};
  return overlay<Goal>(goal, {
    output_policy: { artifact_base_root: base && at(base), implementation_root: code && at(code) },
  });
}

/** The file of `--config`, likewise. */
export function readConfigFile(name: string): PartialConfig {
  const { stated: config, at } = readPartial(name, "config", PartialConfig);
  const { artifact_base_root: base, root_preferences: roots = {}, model_preferences: models = {} } = config;
  const seat = (model: string) => model.replace(/(?<=^replay:).+/, at);
  const { contaminated, clean } = models.domain_overrides ?? {};
  return overlay<Config>(config, {
    artifact_base_root: base && at(base),
    root_preferences: Object.fromEntries(
      Object.entries(roots).map(([key, paths]) => [key, typeof paths === "string" ? at(paths) : paths.map(at)]),
    ),
    training_data: config.training_data?.map(at),
    sandbox: config.sandbox && {
      mounts: config.sandbox.mounts?.map(at),
      caches: Object.fromEntries(Object.entries(config.sandbox.caches ?? {}).map(([tool, path]) => [tool, at(path)])),
    },
    model_preferences: {
      default_model: models.default_model && seat(models.default_model),
      domain_overrides: { contaminated: contaminated && seat(contaminated), clean: clean && seat(clean) },
      role_overrides: models.role_overrides?.map(({ role, model }) => ({ role, model: seat(model) })),
    },
  });
}

function readPartial<T>(name: string, what: string, schema: z.ZodType<T>) {
  const file = readUserFile(name);
  const problems = hasTooManyValues(file.value)
    ? [`It holds more than the limit of ${MAX_VALUES.toLocaleString("en-US")} values.`]
    : problemLines(name, problemsIn(file, schema));
  if (problems.length > 0) {
    throw new UserError("FILE_INVALID", [`${name} is not a valid ${what}.`, ...problems].join("\n"), {
      remedy: "Correct it, then run the command again.",
    });
  }
  return { stated: schema.parse(file.value), at: (path: string) => expandPath(path, dirname(expandPath(name))) };
}

function hasTooManyValues(root: unknown): boolean {
  const values = [root];
  for (const value of values) {
    const children = typeof value === "object" && value ? Object.values(value) : [];
    if (values.length + children.length > MAX_VALUES) return true;
    values.push(...children);
  }
  return false;
}
