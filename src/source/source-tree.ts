import { posix } from "node:path";
import type { SourceFile, SourceRoot } from "../artifacts/source-index.js";
import type { Facts } from "./facts.js";
import { Multimap } from "./graph.js";
import type { Package } from "./packages.js";

/** A file while its links to others are worked out. */
export interface Entry extends Pick<Facts, "imports" | "namespaces"> {
  file: SourceFile;
  root: SourceRoot;
  /** Absolute, so that an import can lead from one root into another. */
  path: string;
  package: Package | undefined;
}

/** The ways in which an import can name a file. Nothing here touches the disk. */
export class SourceTree {
  readonly #byPath = new Map<string, Entry>();
  readonly #bySuffix = new Multimap<string, Entry>();
  readonly #lists = new Map<string, Entry[]>();
  readonly byFolder = new Multimap<string, Entry>();
  /** By dotted namespace, and by that with the file's stem. */
  readonly byNamespace = new Multimap<string, Entry>();
  /** Manifests by the name of their package. */
  readonly byPackage = new Multimap<string, Entry>();

  constructor(entries: Entry[]) {
    for (const entry of entries) {
      const { dir, name } = posix.parse(entry.path);
      this.#byPath.set(entry.path, entry);
      this.byFolder.add(dir, entry);
      if (entry.package) this.byPackage.add(entry.package.name, entry);
      const parts = [posix.basename(entry.root.path), ...entry.file.path.split("/")];
      for (const at of parts.keys()) this.#bySuffix.add(parts.slice(at).join("/"), entry);
      for (const namespace of entry.namespaces.map((written) => written.replaceAll("\\", "."))) {
        this.byNamespace.add(namespace, entry);
        this.byNamespace.add(`${namespace}.${name}`, entry);
      }
    }
  }

  /** The file at `path` with the first of the endings that fits. */
  at(path: string, endings: readonly string[] = [""]): Entry | undefined {
    const base = posix.resolve(path);
    const fitting = endings.find((ending) => this.#byPath.has(base + ending));
    return fitting === undefined ? undefined : this.#byPath.get(base + fitting);
  }

  /** A list that many files ask for, made once for its key. */
  list(key: string, make: () => Entry[]): readonly Entry[] {
    const list = this.#lists.get(key) ?? make();
    this.#lists.set(key, list);
    return list;
  }

  /** The files whose paths end in these whole parts. */
  endingIn(suffix: string): readonly Entry[] {
    return this.#bySuffix.get(suffix);
  }
}

/** Up to this many candidates are simply tried in turn. */
const FEW = 32;
const inPathOrder = new WeakMap<readonly Entry[], Entry[]>();

/** The candidate whose path has the longest start in common with `from`'s. A long list is sorted once, and kept. */
export function nearest(from: Entry, candidates: readonly Entry[]): Entry | undefined {
  let best: Entry | undefined;
  let longest = -1;
  for (const candidate of candidates.length > FEW ? neighbours(from, candidates) : candidates) {
    let shared = 0;
    while (shared < from.path.length && from.path[shared] === candidate.path[shared]) shared++;
    if (shared > longest && candidate !== from) [best, longest] = [candidate, shared];
  }
  return best;
}

/** In the order of their paths, none shares more with `from` than those on either side of it. */
function neighbours(from: Entry, candidates: readonly Entry[]): Entry[] {
  const sorted = inPathOrder.get(candidates) ?? candidates.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  inPathOrder.set(candidates, sorted);
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle]?.path ?? "") < from.path) low = middle + 1;
    else high = middle;
  }
  return sorted.slice(Math.max(low - 1, 0), low + 2);
}
