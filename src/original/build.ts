import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Built, Language, Made } from "../parity/languages/language.js";
import { LANGUAGES } from "../parity/languages/languages.js";
import type { Subject } from "../parity/subject.js";
import type { Entry, Failure } from "./cache.js";
import { holdsPythonPackage } from "./python-imports.js";
import type { Setup } from "./setup.js";
import { type OriginalSubject, subjectOf } from "./subject.js";
import { warm } from "./warm.js";

/** A Node or Python package may hold compiled parts. */
const OF_A_PACKAGE = ["package.json", "index.js", "pyproject.toml", "setup.py", "setup.cfg", "__init__.py"];
/** Beside one of these, a Python package without a manifest is only a tool. */
const OF_A_BUILD = ["CMakeLists.txt", "meson.build", "configure.ac", "Cargo.toml", "go.mod", "pom.xml"];

export type Place = Pick<Subject, "scratch" | "execute">;

/** Where a tree is built. */
export interface Workshop {
  backend: string;
  /** An empty folder, which keeps what the build leaves. Its `execute` mounts the setup's folders. */
  place: Place;
  signal?: AbortSignal;
}

export interface Build extends Pick<Built, "surface" | "unchecked"> {
  /** The tree's own, with the build among its mounts. */
  setup: Setup;
  /** The built library as a later run sees it. That run's `execute` mounts the folders of `setup`. */
  subjectIn(place: Place): OriginalSubject;
}

/** Undefined: the folder holds no library in a compiled language. */
export function compiledSetupOf(root: string): Setup | undefined {
  const has = (file: string) => existsSync(join(root, file));
  if (OF_A_PACKAGE.some(has) || (holdsPythonPackage(root) && !OF_A_BUILD.some(has))) return undefined;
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

/** Builds the tree under `name`. A mount called `fetched` holds the tree's dependencies. */
export async function makeTree(
  { backend, place, signal }: Workshop,
  language: Language,
  tree: Setup,
  name: string,
): Promise<{ note: Made } | Failure> {
  const isWarm = await warm(language, place.scratch, backend, signal);
  const note = await language.build({ ...place, ...sourceOf(tree, backend, place), isWarm }, name);
  return "failure" in note ? note : { note };
}

export function openBuild(backend: string, language: Language, tree: Setup, { folder, note }: Entry<Made>): Build {
  const result = language.open(note, tree.root);
  const { name } = result.surface;
  const setup = { ...tree, mounts: { ...tree.mounts, built: folder } };
  return {
    setup,
    surface: result.surface,
    unchecked: result.unchecked,
    subjectIn(later) {
      const built = pathTo(folder, setup, backend, later);
      const adapter = result.adapter?.(built) ?? [];
      const subject = subjectOf(setup, backend, later);
      const source = sourceOf(tree, backend, later);
      const coverage = language.coverage?.({ ...source, built }, result);
      return {
        ...subject,
        command: result.command?.(built),
        library: {
          adapter,
          module: name,
          paths: [],
          spelling: "same",
          scripts: result.scripts(built),
          coverage,
          source: { ...source, language },
        },
      };
    },
  };
}

/** One of the tree's mounts, as a path from the place's scratch. */
export function pathTo(folder: string, tree: Setup, backend: string, place: Place): string {
  return subjectOf({ ...tree, root: folder }, backend, place).root;
}

function sourceOf(tree: Setup, backend: string, place: Place) {
  const { root, mounts, buildCommand: command } = tree;
  const fetched = mounts.fetched && pathTo(mounts.fetched, tree, backend, place);
  return { folder: root, root: pathTo(root, tree, backend, place), fetched, command };
}
