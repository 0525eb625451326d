import type { SourceIndex } from "../../artifacts/source-index.js";
import { byConvention } from "./conventions.js";
import { fromJavaScript } from "./javascript.js";
import { fromPython } from "./python.js";
import { Tree } from "./tree.js";

const MAX_LENGTH = 200;

/**
 * The names that the original's users can reach, with their members and keyword parameters, and its own name. What a
 * module exports only for its siblings is left out. No code is run.
 */
export async function exportedNames(index: SourceIndex): Promise<string[]> {
  const names = new Set(index.package_names);
  const scanner = new (await import("../../source/scanner.js")).Scanner();
  try {
    for (const root of index.source_roots) {
      const tree = new Tree(index, root, scanner);
      for (const find of [fromJavaScript, fromPython, byConvention])
        for (const name of await find(tree)) names.add(name);
    }
  } finally {
    scanner.close();
  }
  return [...names].filter((name) => name !== "" && name.length <= MAX_LENGTH).sort();
}
