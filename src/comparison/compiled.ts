import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { buildTree } from "../original/build.js";
import type { Setup } from "../original/setup.js";
import type { Language } from "../parity/languages/language.js";
import type { Room } from "./room.js";
import { lender, type Tree, treeInPlace } from "./tree.js";

/** Builds the tree once, under `name` or else its own. The host paths in `hidden` look empty to it. */
export async function builtTree(
  room: Room,
  language: Language,
  setup: Setup,
  hidden: string[],
  name?: string,
): Promise<Tree> {
  const kept = room.placeFor(setup, hidden)(mkdtempSync(join(room.folder, "side-")));
  const build = await buildTree({ backend: room.backend, place: kept }, language, setup, name);
  if ("failure" in build) return { ...treeInPlace(room, setup, hidden), surface: { not_loaded: build.failure } };

  const place = room.placeFor(build.setup, hidden);
  const { scratch: _, execute: __, ...loading } = build.subjectIn(place(join(room.folder, "side")));
  const { surface, unchecked } = build;
  const withSubject = lender(room, place, loading);
  return { setup, loadedFrom: setup.root, surface, unchecked, leftOut: [], withSubject };
}
