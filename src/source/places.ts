import { join } from "node:path";
import type { SourceFile, SourceIndex, SourceRoot } from "../artifacts/source-index.js";

type Roots = Pick<SourceIndex, "source_roots">;
export type Place = Pick<SourceFile, "root_id" | "path">;

/** The file's path under the `source/` mount, without that prefix. */
export function mountPath(index: Roots, file: Place): string {
  return index.source_roots.length > 1 ? `${file.root_id}/${file.path}` : file.path;
}

export function hostPath(index: Roots, file: Place): string {
  return join(rootOf(index, file).path, file.path);
}

export function rootOf(index: Roots, file: Place): SourceRoot {
  const root = index.source_roots.find(({ root_id }) => root_id === file.root_id);
  if (!root) throw new Error(`The index has no ${file.root_id}.`);
  return root;
}
