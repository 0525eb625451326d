import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Build } from "../original/build.js";
import { type Consent, fetchedFolder, fetchingOf, type Recipe, withFetching } from "../original/fetching.js";
import { type Bench, BUILD_SECONDS, prepare, withDependencies, withWayOn } from "../original/prepare.js";
import type { Setup } from "../original/setup.js";
import type { Language } from "../parity/languages/language.js";
import type { Room } from "./room.js";
import { lender, shippedTree, type Tree, treeInPlace, unshippedTree } from "./tree.js";

const WRAPPER = "Its dependencies hold the original, so it replaces nothing. Take that out of its manifest.";

export interface Opening {
  recipe: Recipe;
  /** Where it is compiled. */
  language?: Language;
  consent: Consent;
  /** Host paths that look empty to it. */
  hidden: string[];
  /** What it is imported as, if not by its own name. */
  name?: string;
  /** For new code: the folder of the original, which it must not depend on. */
  replaces?: string;
}

/** Fetches for one side as far as that is approved, builds it, and loads it. */
export async function openTree(room: Room, setup: Setup, opening: Opening): Promise<Tree> {
  const { recipe, consent, replaces } = opening;
  const fetching = fetchingOf(setup, recipe);
  const attempt = async () => {
    const fetched = fetchedFolder(fetching);
    const isWrapper = fetched && replaces && fetching?.need?.holds(fetched, replaces);
    return isWrapper ? unloaded(room, setup, opening, WRAPPER) : preparedTree(room, setup, opening);
  };
  const hasFailed = async (tree: Tree) =>
    "not_loaded" in tree.surface &&
    (Boolean(replaces || tree.isUnprepared) || "not_loaded" in (await unshippedTree(room, tree.setup, [])).surface);
  const tree = await withFetching(fetching, { ...consent, signal: room.signal }, attempt, hasFailed);
  if (!(replaces && "not_loaded" in tree.surface)) return tree;
  return { ...tree, surface: { not_loaded: withWayOn(tree.surface.not_loaded, setup, recipe) } };
}

async function preparedTree(room: Room, setup: Setup, opening: Opening): Promise<Tree> {
  const { recipe, language, hidden, name, replaces } = opening;
  const bench: Bench = {
    backend: room.backend,
    toolchain: room.toolchainOf(setup),
    placeFor: (tree, scratch) => room.placeFor(tree, hidden, BUILD_SECONDS)(scratch),
    // New code changes from one comparison to the next.
    temporary: replaces ? () => mkdtempSync(join(room.folder, "side-")) : undefined,
    signal: room.signal,
  };
  const prepared = await prepare(bench, setup, recipe, language && { language, name });
  if ("failure" in prepared) return unloaded(room, setup, opening, prepared.failure);
  return prepared.build
    ? builtTree(room, withDependencies(setup, recipe), prepared.build, hidden)
    : shippedTree(room, prepared.setup, hidden, name);
}

function unloaded(room: Room, setup: Setup, { hidden }: Opening, reason: string): Tree {
  return { ...treeInPlace(room, setup, hidden), surface: { not_loaded: reason }, isUnprepared: true };
}

function builtTree(room: Room, setup: Setup, build: Build, hidden: string[]): Tree {
  const place = room.placeFor(build.setup, hidden);
  const { scratch: _, execute: __, ...loading } = build.subjectIn(place(join(room.folder, "side")));
  const { surface, unchecked } = build;
  const withSubject = lender(room, place, loading);
  return { setup, loadedFrom: setup.root, surface, unchecked, leftOut: [], withSubject };
}
