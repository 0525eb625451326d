import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { holdsPythonPackage } from "../original/python-imports.js";
import type { Setup } from "../original/setup.js";
import { subjectOf } from "../original/subject.js";
import type { Language } from "../parity/languages/language.js";
import { LANGUAGES } from "../parity/languages/languages.js";
import type { Room } from "./room.js";
import { lender, type Tree, treeInPlace } from "./tree.js";

/** A Node or Python package may hold compiled parts. */
const OF_A_PACKAGE = ["package.json", "index.js", "pyproject.toml", "setup.py", "setup.cfg", "__init__.py"];

/** Undefined: the folder holds no library in a compiled language. */
export function compiledSetupOf(root: string): Setup | undefined {
  if (OF_A_PACKAGE.some((file) => existsSync(join(root, file))) || holdsPythonPackage(root)) return undefined;
  const language = LANGUAGES.find(({ holds }) => holds(root));
  return language && { language: language.name, root, mounts: { original: root } };
}

export function compilerOf({ language }: Setup): Language | undefined {
  return LANGUAGES.find(({ name }) => name === language);
}

/** Builds the tree once, under `name` or else its own. The host paths in `hidden` look empty to it. */
export async function builtTree(
  room: Room,
  language: Language,
  setup: Setup,
  hidden: string[],
  name = language.nameOf(setup.root),
): Promise<Tree> {
  const kept = mkdtempSync(join(room.folder, "side-"));
  const { root, ...sandbox } = subjectOf(setup, room.backend, room.placeFor(setup, hidden)(kept));
  const result = await language.build({ ...sandbox, root, folder: setup.root }, name);
  if ("failure" in result) return { ...treeInPlace(room, setup, hidden), surface: { not_loaded: result.failure } };

  const withBuild = { ...setup, root: kept, mounts: { ...setup.mounts, built: kept } };
  const place = room.placeFor(withBuild, hidden);
  const built = subjectOf(withBuild, room.backend, place(join(room.folder, "side"))).root;
  const library = { module: name, paths: [], spelling: "same" as const, scripts: result.scripts(built) };
  const withSubject = lender(room, place, {
    root,
    command: result.command?.(built),
    library: { ...library, adapter: result.adapter?.(built) ?? [] },
  });
  const { surface, unchecked } = result;
  return { setup, loadedFrom: setup.root, surface, unchecked, leftOut: [], withSubject };
}
