import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Setup } from "../original/setup.js";
import { manifestIn } from "../parity/exam/manifest.js";
import { isInside, realPath } from "../support/paths.js";
import { foldersAbove } from "../wall/sandbox/plan.js";

/** Where the original is installed among the new code's dependencies, under its own name or another. */
export function copiesOf(original: Setup, { root, library }: Setup): string[] {
  if (library?.adapter !== original.library?.adapter) return [];
  const found = library?.adapter === "node" ? nodeCopies(original, root) : pythonCopies(original, library?.paths ?? []);
  return found.map(realPath).filter((copy) => !isInside(copy, root));
}

function nodeCopies(original: Setup, root: string): string[] {
  const { name } = manifestIn(original.root);
  const { dependencies, optionalDependencies, peerDependencies } = manifestIn(root);
  return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })
    .flatMap((need) => [root, ...foldersAbove(root)].map((at) => join(at, "node_modules", need)).find(existsSync) ?? [])
    .filter((folder) => name !== undefined && manifestIn(folder).name === name);
}

function pythonCopies({ library }: Setup, paths: string[]): string[] {
  return paths
    .filter((path) => path.endsWith("site-packages"))
    .flatMap((site) => ["", ".py"].map((ending) => join(site, library?.module + ending)))
    .filter((path) => existsSync(path));
}
