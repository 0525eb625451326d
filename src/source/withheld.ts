import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Config } from "../artifacts/config.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { isInside, realPath } from "../support/paths.js";

type Named = Partial<Pick<Config["original"], "exam" | "corpus">>;

/** The exam and the corpus, which no role sees. A relative path starts at the first source root. */
export function withheldOf({ exam = [], corpus }: Named): string[] {
  return corpus === undefined ? exam : [...exam, corpus];
}

/** What an index of this task's source leaves out and takes in. */
export function patternsOf({ source, original }: Pick<Config, "source" | "original">): SourceIndex["patterns"] {
  const withheld = withheldOf(original);
  return withheld.length > 0 ? { ...source, withheld } : source;
}

export function onHost(paths: string[], [first = ""]: string[]): string[] {
  return paths.map((path) => realPath(resolve(first, path)));
}

/** The host paths to cover in a sandbox: what is withheld, and the places where tools keep copies of it. */
export function placesOfWithheld(original: Named, sources: string[]): string[] {
  const paths = onHost(withheldOf(original), sources);
  const histories = sources.filter((root) => paths.some((path) => isInside(realPath(root), path)));
  return [
    ...paths,
    ...paths.filter((path) => path.endsWith(".py")).map((path) => join(dirname(path), "__pycache__")),
    ...paths.map((path) => join(dirname(path), "__snapshots__", `${basename(path)}.snap`)),
    ...histories.map((root) => join(root, ".git")),
  ].filter(existsSync);
}
