import { dirname, relative, sep } from "node:path";
import { baseOf, type Contents } from "./contents.js";
import { type Exam, JAVASCRIPT } from "./exam.js";
import { commandsOf, entryOf } from "./manifest.js";

/** How a user gets at what one file of the original holds. A deep path is there only for want of an `exports` map. */
export type WayIn = { path: string; by: "import" | "require"; isDeep?: boolean } | { command: string };

/** For each of a Node original's files, the way in by which the new code's counterpart is found. Undefined: it has none. */
export function waysIn({ packages }: Exam, { product, manifest }: Contents): Map<string, WayIn | undefined> {
  const name = packages[0]?.name ?? "";
  const entry = entryOf(manifest, (file) => product.has(file));
  const targets = targetsIn(manifest.exports, ".");
  const commands = commandsOf(manifest);
  const wayTo = (file: string): WayIn | undefined => {
    const by = /\.mjs$/.test(file) || (manifest.type === "module" && /\.js$/.test(file)) ? "import" : "require";
    const subpath = targets.map((target) => subpathOf(file, target)).find(Boolean);
    if (subpath) return { path: name + subpath.slice(1), by };
    if (file === entry) return { path: name, by };
    const command = commands.find(([, target]) => target === file)?.[0];
    if (command) return { command };
    return targets.length > 0 ? undefined : { path: `${name}/${file}`, by, isDeep: true };
  };
  const loadable = (file: string) => JAVASCRIPT.test(file) || file.endsWith(".json") || commands.flat().includes(file);
  return new Map([...product.keys()].filter(loadable).map((file) => [file, wayTo(file)]));
}

function targetsIn(exports: unknown, subpath: string): [subpath: string, target: string][] {
  if (typeof exports === "string") return [[subpath, exports]];
  return Object.entries(exports ?? {}).flatMap(([key, inner]) => targetsIn(inner, key.startsWith(".") ? key : subpath));
}

function subpathOf(file: string, [subpath, target]: [string, string]): string | undefined {
  const [before = "", after] = target.replace(/^\.\//, "").split("*");
  if (after === undefined) return before === file ? subpath : undefined;
  if (!file.startsWith(before) || !file.endsWith(after)) return undefined;
  return subpath.replace("*", () => file.slice(before.length, file.length - after.length));
}

/**
 * What adapters/exam/sitecustomize.py needs to know. Tests may lie inside a package: each folder of the package on the
 * way to them is a graft, and what hangs from a graft, or from the top of the tree, is imported from the tree.
 */
export function pythonImportsOf(exam: Exam, { code, product }: Contents) {
  const names = exam.packages.map(({ name }) => name);
  const grafts: Record<string, string> = {};
  const carried = new Set<string>();
  const folders = exam.packages.map(({ path }) => relative(baseOf(exam), path));
  for (const file of code.keys()) {
    const home = folders.find((folder) => file.startsWith(folder + sep));
    const above = home === undefined || dirname(home) === "." ? "" : dirname(home) + sep;
    const parts = file.slice(above.length).replace(/\.py$/, "").split(sep);
    let depth = 1;
    for (; home !== undefined && depth < parts.length; depth++) {
      const folder = above + parts.slice(0, depth).join(sep);
      if (depth > 1 && !product.has(`${folder}/__init__.py`)) break;
      grafts[parts.slice(0, depth).join(".")] = folder;
    }
    if (home !== undefined || code.has(`${parts[0]}/__init__.py`)) carried.add(parts.slice(0, depth).join("."));
  }
  return { names, grafts, carried: [...carried], src: folders.some((folder) => folder.startsWith("src/")) };
}
