import { readdirSync } from "node:fs";
import { isManifest } from "../../source/file-kinds.js";
import { packageOf } from "../../source/packages.js";
import { readText } from "../../source/read.js";
import { realPath } from "../../support/paths.js";

/** The names in the manifests at the top of the folders. Nothing else of the source is read before the preflight. */
export function packageNamesIn(sources: string[]): string[] {
  const names = sources.flatMap((source) => {
    const root = { root_id: "root-1", path: realPath(source) };
    return readdirSync(root.path)
      .filter(isManifest)
      .flatMap((file) => {
        const reading = readText(root, file);
        return ("text" in reading && packageOf(file, reading.text)?.name) || [];
      });
  });
  return [...new Set(names)];
}
