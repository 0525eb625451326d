import { readdirSync } from "node:fs";
import type { Config } from "../../artifacts/config.js";
import { onHost, withheldOf } from "../../source/withheld.js";
import { UserError } from "../../support/errors.js";
import { expandPath, isInside, realPath } from "../../support/paths.js";
import type { Roots } from "../../task/task.js";

/** The config with the folders of `--data`, or its own, each checked and absolute. */
export function withTrainingData(config: Config, typed: string[] | undefined, roots: Roots): Config {
  const folders = (typed ?? config.training_data)?.map((path) => realPath(expandPath(path)));
  if (!folders) return config;
  const apart = [...Object.values(roots).flat(), ...onHost(withheldOf(config.original), roots.sources)].map(realPath);
  for (const folder of folders) {
    const refusal = (fault: string, remedy: string) =>
      new UserError("BAD_DATA", `--data names ${folder}, which ${fault}.`, { remedy });
    if (!hasFiles(folder)) throw refusal("is no readable folder, or is empty", "Name the folder that holds the files.");
    const other = apart.find((root) => isInside(root, folder) || isInside(folder, root));
    if (other)
      throw refusal(`overlaps ${other}`, "Builders read the training data, so keep it in a folder of its own.");
  }
  return { ...config, training_data: [...new Set(folders)] };
}

function hasFiles(folder: string): boolean {
  try {
    return readdirSync(folder).length > 0;
  } catch {
    return false;
  }
}
