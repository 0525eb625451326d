import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Built, Language } from "../parity/languages/language.js";
import { LANGUAGES } from "../parity/languages/languages.js";
import type { Subject } from "../parity/subject.js";
import { holdsPythonPackage } from "./python-imports.js";
import type { Setup } from "./setup.js";
import { type OriginalSubject, subjectOf } from "./subject.js";

/** A Node or Python package may hold compiled parts. */
const OF_A_PACKAGE = ["package.json", "index.js", "pyproject.toml", "setup.py", "setup.cfg", "__init__.py"];

type Place = Pick<Subject, "scratch" | "execute">;

/** Where a tree is built. */
export interface Workshop {
  backend: string;
  /** An empty folder, which keeps what the build leaves. Its `execute` mounts the setup's folders. */
  place: Place;
}

export interface Build extends Pick<Built, "surface" | "unchecked"> {
  /** The tree's own, with the build among its mounts. */
  setup: Setup;
  /** The built library as a later run sees it. That run's `execute` mounts the folders of `setup`. */
  subjectIn(place: Place): OriginalSubject;
}

/** Undefined: the folder holds no library in a compiled language. */
export function compiledSetupOf(root: string): Setup | undefined {
  if (OF_A_PACKAGE.some((file) => existsSync(join(root, file))) || holdsPythonPackage(root)) return undefined;
  const language = LANGUAGES.find(({ holds }) => holds(root));
  return language && setupIn(language, root);
}

export function setupIn(language: Language, root: string): Setup {
  const library = { adapter: [], module: language.nameOf(root), paths: [] };
  return { language: language.name, root, mounts: { original: root }, library };
}

export function compilerOf({ language }: Pick<Setup, "language">): Language | undefined {
  return LANGUAGES.find(({ name }) => name === language);
}

/** Builds the tree once, under `name` or else its own. */
export async function buildTree(
  { backend, place }: Workshop,
  language: Language,
  tree: Setup,
  name = language.nameOf(tree.root),
): Promise<Build | { failure: string }> {
  const { root } = subjectOf(tree, backend, place);
  const result = await language.build({ ...place, root, folder: tree.root }, name);
  if ("failure" in result) return result;
  const setup = { ...tree, mounts: { ...tree.mounts, built: place.scratch } };
  return {
    setup,
    surface: result.surface,
    unchecked: result.unchecked,
    subjectIn(later) {
      const built = subjectOf({ ...setup, root: place.scratch }, backend, later).root;
      const adapter = result.adapter?.(built) ?? [];
      const subject = subjectOf(setup, backend, later);
      const coverage = language.coverage?.({ folder: tree.root, root: subject.root, built, name });
      return {
        ...subject,
        command: result.command?.(built),
        library: { adapter, module: name, paths: [], spelling: "same", scripts: result.scripts(built), coverage },
      };
    },
  };
}
