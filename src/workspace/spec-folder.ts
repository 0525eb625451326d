import { referenceMount } from "../artifacts/clean-context.js";
import type { Run } from "../engine/snapshot.js";
import { isRendering, REFS } from "../task/layout.js";
import type { Mount } from "../wall/mounts.js";
import { denseJson } from "./dense.js";

/** The clean root without its incidents, since no builder learns of a match, and without what is there for people. */
export function specMount(run: Run, only = ""): Mount {
  const prefix = `clean/${only}`;
  const files = new Map<string, string>();
  run.task.store.inventory.forEach((hash, ref) => {
    if (ref.startsWith(prefix) && !ref.startsWith("clean/incidents/") && !isRendering(ref))
      files.set(ref.slice("clean/".length), hash);
  });
  return { name: "spec", root: run.roots.clean, files, render: denseJson };
}

export function referenceMounts(run: Run): Mount[] {
  const approved = run.read(REFS.references).roots;
  return run.roots.references.map((root, at) => ({
    name: referenceMount(at),
    root,
    files: new Map(Object.entries(approved[at]?.files ?? {})),
  }));
}

/** The files whose paths start with `prefix`, without it. */
export function below(prefix: string, entries: Iterable<[string, string]>): Map<string, string> {
  const files = new Map<string, string>();
  for (const [path, hash] of entries) if (path.startsWith(prefix)) files.set(path.slice(prefix.length), hash);
  return files;
}
