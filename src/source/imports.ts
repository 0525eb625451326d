import { posix } from "node:path";
import type { SourceFile } from "../artifacts/source-index.js";
import { type Entry, nearest, type SourceTree } from "./source-tree.js";

const { basename, dirname, join } = posix;

type Resolver = (tree: SourceTree, from: Entry, specifier: string, member?: string) => readonly (Entry | undefined)[];

const RESOLVERS: Readonly<Record<string, Resolver>> = {
  javascript: resolveModule,
  typescript: resolveModule,
  tsx: resolveModule,
  python: resolvePython,
  go: resolveGo,
  rust: resolveRust,
  java: resolveNamespace,
  csharp: resolveNamespace,
  php: (tree, from, specifier, member) =>
    (/[./]/.test(specifier) ? resolvePath : resolveNamespace)(tree, from, specifier, member),
  c: resolveInclude,
  cpp: resolveInclude,
  ruby: (tree, from, specifier) => resolvePath(tree, from, specifier.replace(/(\.rb)?$/, ".rb")),
};
const SCRIPT_ENDINGS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts"];
const MODULE_ENDINGS = ["", ...SCRIPT_ENDINGS, ...SCRIPT_ENDINGS.map((ending) => `/index${ending}`)];
const PYTHON_ENDINGS = ["/__init__.py", ".py", ".pyi", ".pyx"];

/** Each specifier once, with the files of the source that it names. */
export function resolveImports(tree: SourceTree, from: Entry): SourceFile["imports"] {
  const resolve = RESOLVERS[from.file.language] ?? resolvePath;
  const imports = new Map<string, Set<string>>();
  for (const { specifier, member } of from.imports) {
    const ids = imports.get(specifier) ?? new Set();
    for (const found of resolve(tree, from, specifier, member))
      if (found && found !== from) ids.add(found.file.file_id);
    imports.set(specifier, ids);
  }
  return [...imports].map(([specifier, ids]) => ({ specifier, file_ids: [...ids].sort() }));
}

function resolveModule(tree: SourceTree, from: Entry, specifier: string) {
  const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]*)(.*)$/.exec(specifier) ?? [];
  const home = specifier.startsWith(".") ? from : nearest(from, tree.byPackage.get(name));
  if (!home) return [];
  return modulesAt(tree, join(dirname(home.path), home === from ? specifier : rest));
}

/** The files that a script imports. */
export function modulesUsedBy(tree: SourceTree, from: Entry): Entry[] {
  return from.imports.flatMap(({ specifier }) => resolveModule(tree, from, specifier));
}

/** The file that Node or TypeScript would load for an absolute path, if there is one. */
export function modulesAt(tree: SourceTree, path: string): Entry[] {
  const main = tree.at(path, ["/package.json"])?.package?.main ?? ".";
  // TypeScript imports a file by the name that it will have once built.
  const paths = [join(path, main), path, path.replace(/\.[cm]?jsx?$/, ""), join(path, "src")];
  for (const each of new Set(paths)) {
    const found = tree.at(each, MODULE_ENDINGS);
    if (found) return [found];
  }
  return [];
}

function resolvePython(tree: SourceTree, from: Entry, specifier: string, member?: string) {
  const dots = specifier.search(/[^.]|$/);
  const path = specifier.slice(dots).replaceAll(".", "/");
  const find = (module: string) => {
    if (dots > 0) return tree.at(join(dirname(from.path), "../".repeat(dots - 1), module), PYTHON_ENDINGS);
    // `import json` never means `pkg/json.py`: an absolute import starts outside every package.
    const candidates = tree.list(`python ${module}`, () =>
      PYTHON_ENDINGS.flatMap((ending) =>
        tree
          .endingIn(module + ending)
          .filter((each) => !tree.at(each.path.slice(0, -(module + ending).length), ["/__init__.py"])),
      ),
    );
    return nearest(from, candidates);
  };
  return [find(path), member ? find(join(path, member)) : undefined];
}

function resolveGo(tree: SourceTree, from: Entry, specifier: string) {
  for (const module of prefixes(specifier.split("/"), "/")) {
    const manifest = nearest(from, tree.byPackage.get(module));
    if (!manifest) continue;
    const folder = tree.byFolder.get(join(dirname(manifest.path), specifier.slice(module.length)));
    return folder.filter(({ file }) => file.language === "go" && file.category !== "test");
  }
  return [];
}

function resolveRust(tree: SourceTree, from: Entry, specifier: string, member?: string) {
  const [first = "", ...rest] = (member ? `${specifier}::${member}` : specifier).split("::");
  const ownsFolder = /\/(mod|lib|main)\.rs$/.test(from.path);
  const self = ownsFolder ? dirname(from.path) : from.path.replace(/\.rs$/, "");
  const manifests =
    first === "crate"
      ? tree.endingIn("Cargo.toml").filter(({ path }) => from.path.startsWith(`${dirname(path)}/`))
      : [first, first.replaceAll("_", "-")].flatMap((name) => tree.byPackage.get(name));
  const manifest = nearest(from, manifests);
  const crate = manifest ? join(dirname(manifest.path), "src") : first === "crate" ? from.root.path : undefined;
  const parts = (crate ? ["self", ...rest] : [first, ...rest]).map(
    (part) => ({ self: ".", super: ".." })[part] ?? part,
  );
  // A test or example is a crate of its own, whose modules lie beside it.
  const paths = (crate ? [crate] : [self, dirname(from.path)]).flatMap((base) =>
    prefixes(parts, "/").map((module) => join(base, module)),
  );
  return [paths.map((path) => tree.at(path, [".rs", "/mod.rs", "/lib.rs", "/main.rs"])).find(Boolean)];
}

/** A namespace, a class in one, or a member of such a class. */
function resolveNamespace(tree: SourceTree, _from: Entry, specifier: string, member?: string) {
  const parts = `${specifier}.${member ?? ""}`.split(/[.\\]/).filter(Boolean);
  const found = prefixes(parts, ".")
    .slice(0, 2)
    .map((name) => tree.byNamespace.get(name).filter(({ file }) => file.category !== "test"));
  return found.find((entries) => entries.length > 0) ?? [];
}

/** A header, and the file of the same name that implements it. */
function resolveInclude(tree: SourceTree, from: Entry, specifier: string) {
  const [header] = resolvePath(tree, from, specifier);
  if (!header) return [];
  const stem = basename(header.path).replace(/\.\w+$/, "");
  const bodies = tree.list(`c ${stem}`, () =>
    [".c", ".cc", ".cpp", ".cxx"].flatMap((ending) => tree.endingIn(stem + ending)),
  );
  return [header, nearest(header, bodies)];
}

/** A path from the importing file or from some search folder. Up to a variable or a `$(…)`, it is unknown. */
function resolvePath(tree: SourceTree, from: Entry, specifier: string) {
  const path = specifier.replaceAll("\\", "/").replace(/^(.*\$[^/]*|\))\//, "");
  return [tree.at(join(dirname(from.path), path)) ?? nearest(from, tree.endingIn(path.replace(/^(\.*\/)+/, "")))];
}

/** Longest first. */
function prefixes(parts: string[], separator: string): string[] {
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join(separator));
}
