import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isManifest } from "../../source/file-kinds.js";
import { packageOf } from "../../source/packages.js";
import { readText, readTextAt } from "../../source/read.js";
import { realPath } from "../../support/paths.js";
import { entries } from "../../wall/sandbox/system.js";

/** The names in the manifests at the top of the folders. Nothing else of the source is read before the preflight. */
export function packageNamesIn(sources: string[]): string[] {
  const names = sources.flatMap((source) => {
    const root = { root_id: "root-1", path: realPath(source) };
    const own = readdirSync(root.path)
      .filter(isManifest)
      .flatMap((file) => {
        const reading = readText(root, file);
        return ("text" in reading && packageOf(file, reading.text)?.name) || [];
      });
    return [...own, ...distributionsOf(root.path)];
  });
  return [...new Set(names)];
}

/** An installed Python package has its manifest beside it, in the folder whose record lists its files. */
function distributionsOf(folder: string): string[] {
  const textAt = (path: string) => {
    const reading = readTextAt(path);
    return "text" in reading ? reading.text : "";
  };
  return entries(dirname(folder), /\.dist-info$/)
    .filter((info) => `\n${textAt(join(info, "RECORD"))}`.includes(`\n${basename(folder)}/__init__.py,`))
    .flatMap((info) => packageOf("PKG-INFO", textAt(join(info, "METADATA")))?.name ?? []);
}
