import { join } from "node:path";
import type { Snapshot } from "../engine/snapshot.js";
import { REFS } from "../task/layout.js";
import { findPhrases, keyOf, partsOf } from "../wall/leak/phrases.js";
import { hashFolder, readRegularFile } from "../wall/safe-files.js";

/** Those of the original's exports that the clean root or the new code spells as one name, in any casing. */
export function usedExports({ task, roots }: Snapshot): string[] {
  const exported = task.store.read(REFS.publicNames).names.flatMap(({ exports = [] }) => exports);
  if (exported.length === 0) return [];
  const keys = [...new Set(exported.map(keyOf))].sort();
  const used = new Set<string>();
  const note = (path: string) => {
    const text = readRegularFile(path)?.toString() ?? "";
    for (const { key, wholeNames } of findPhrases(partsOf(text), keys)) if (wholeNames) used.add(key);
  };
  for (const ref of task.store.inventory.keys()) {
    if (ref.startsWith("clean/")) note(task.store.pathOf(ref));
  }
  for (const [path] of hashFolder(roots.implementation)) note(join(roots.implementation, path));
  return exported.filter((name) => used.has(keyOf(name)));
}
