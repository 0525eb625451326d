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

/** Builds the tree in the workshop's own folder, under `name` or else its own. */
export async function buildTree(
  workshop: Workshop,
  language: Language,
  tree: Setup,
  name = language.nameOf(tree.root),
): Promise<Build | Failure> {
  const made = await makeTree(workshop, language, tree, name);
  return "failure" in made
    ? made
    : openBuild(workshop.backend, language, tree, { folder: workshop.place.scratch, ...made });
}

/** The half of a build that runs. A mount called `fetched` holds the tree's dependencies. */
export async function makeTree(
  { backend, place, signal }: Workshop,
  language: Language,
  tree: Setup,
  name: string,
): Promise<{ note: Made } | Failure> {
  const pathTo = (root: string) => subjectOf({ ...tree, root }, backend, place).root;
  const fetched = tree.mounts.fetched && pathTo(tree.mounts.fetched);
  const isWarm = await warm(language, place.scratch, backend, signal);
  const site = { ...place, root: pathTo(tree.root), folder: tree.root, fetched, isWarm, command: tree.buildCommand };
  const note = await language.build(site, name);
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
      const built = subjectOf({ ...setup, root: folder }, backend, later).root;
      const adapter = result.adapter?.(built) ?? [];
      const subject = subjectOf(setup, backend, later);
      const at = { folder: tree.root, root: subject.root, command: tree.buildCommand, built };
      const coverage = language.coverage?.(at, result);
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
          source: { language, folder: tree.root, root: subject.root },
        },
      };
    },
  };
}
