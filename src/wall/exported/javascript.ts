import { posix } from "node:path";
import { isMapping } from "../../support/json.js";
import { type Link, renamings, type Tree, type Wanted } from "./tree.js";

const { dirname, join } = posix;

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TYPES = /\.d\.[cm]?ts$/;
const ENDINGS = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx", ".d.ts", ".d.mts", ".d.cts"];

const pattern = (source: string) => new RegExp(source, "g");
const ID = String.raw`[\w$]{1,200}`;
const PATH = String.raw`["'](?<path>\.[^"'\n]{0,500})["']`;
const LIST = String.raw`\{(?<list>[^{}]{0,20000})\}`;
const REQUIRE = String.raw`(?:__\w+\()?require\(${PATH}\)`;
const FROM = String.raw`\s*from\s*${PATH}`;

/** All that the other module exports becomes this one's. */
const STARS = [
  pattern(String.raw`\bexport\s*(?:type\s*)?\*${FROM}`),
  pattern(String.raw`(?:\b__export(?:Star)?\(|\bmodule\.exports\s*=\s*|\.\.\.)${REQUIRE}(?![.(])`),
];
/** The other module as a whole gets a name. */
const NAMESPACES = [
  pattern(String.raw`\*\s*as\s+(?<name>${ID})${FROM}`),
  pattern(String.raw`\b(?<name>${ID})\s*[=:]\s*${REQUIRE}(?![.(])`),
];
const LISTS = [pattern(`${LIST}${FROM}`), pattern(String.raw`${LIST}\s*=\s*${REQUIRE}`)];
const DEFAULTS = pattern(String.raw`\bimport\s+(?<name>${ID})(?:\s*,\s*\{[^{}]*\})?${FROM}`);
const PICKS = pattern(String.raw`\b(?<name>${ID})\s*[=:]\s*${REQUIRE}\.(?<member>${ID})`);
const EXPORT_LISTS = pattern(String.raw`\bexport\s*(?:type\s*)?${LIST}(?:\s*from\s*["'][^"'\n]*["'])?`);
const OBJECT_EXPORT = pattern(String.raw`\bmodule\.exports\s*=\s*${LIST}`);
const ASSIGNED = pattern(String.raw`\bexports\.(?<name>${ID})\s*=\s*(?<local>${ID})\s*(?:;|$|\n)`);
const DEFAULT_EXPORT = pattern(
  String.raw`(?:\bexport\s+default|\bexport\s*=|\bmodule\.exports\s*=)\s*(?:(?:abstract|async|class|function|new)\s+)*(?<local>${ID})`,
);
const PRIVATE = pattern(String.raw`\bprivate\s+(?:(?:static|readonly|get|set)\s+)*(?<name>${ID})`);
/** How esbuild lists the exports of a bundle. */
const GETTERS = pattern(String.raw`\b__export\(${ID},\s*${LIST}`);

/** What the entries of each package export, followed through their re-exports, in source or in compiled output. */
export function fromJavaScript(tree: Tree): Promise<string[]> {
  return tree.follow(entriesOf(tree), async ({ path, wanted }, text) => {
    const pairs = localNames(text);
    const locals = pairs.flatMap(([local, name]) => (wanted === "all" || wanted.includes(name) ? local : []));
    const names =
      wanted === "all"
        ? [...(await tree.exportsOf(path, text)), ...getters(text).map(([, name]) => name)]
        : await membersOf(tree, path, text, [...wanted, ...locals]);
    if (wanted === "all") names.push(...(await membersOf(tree, path, text, [...locals, ...optionTypes(path, text)])));
    const passedOn = new Set([...(wanted === "all" ? names : wanted), ...locals]);
    const hidden = declaredPrivate(tree, path);
    return { names: names.filter((name) => !hidden.has(name)), links: linksOf(tree, { path, wanted }, text, passedOn) };
  });
}

function entriesOf(tree: Tree): string[] {
  const scripts = tree.code.filter(({ path }) => SCRIPT.test(path));
  const folders = new Set([".", ...scripts.flatMap(({ path }) => /^packages\/[^/]+/.exec(path)?.[0] ?? [])]);
  const declared = [...folders].flatMap((folder) =>
    targetsIn(tree.text(join(folder, "package.json"))).flatMap((target) => {
      const [before = "", after] = join(folder, target).split("*");
      if (after !== undefined) return scripts.map(({ path }) => path).filter((path) => matches(path, before, after));
      const built = filesAt(tree, before);
      // A checkout that was never built has the entry's source alone.
      return built.length > 0 ? built : filesAt(tree, join(folder, join(target).replace(/^(.*\/)?/, "src/")));
    }),
  );
  if (declared.length > 0) return declared;
  const imported = new Set(scripts.flatMap(({ imports }) => imports.flatMap(({ file_ids }) => file_ids)));
  return scripts.filter(({ file_id }) => !imported.has(file_id)).map(({ path }) => path);
}

function matches(path: string, before: string, after: string): boolean {
  return path.startsWith(before) && path.endsWith(after) && !/(^|\/)(_|internals?\/|private\/)/.test(path);
}

/** The paths that a manifest offers to importers. An `exports` map hides all others. */
function targetsIn(manifest = "{}"): string[] {
  const strings = (value: unknown): string[] => {
    if (typeof value === "string") return [value];
    return isMapping(value) || Array.isArray(value) ? Object.values(value).flatMap(strings) : [];
  };
  try {
    const { exports, main = "index", module, types, typings } = JSON.parse(manifest);
    // A map that offers every file says nothing about which are meant for users.
    return strings([exports ?? [main, module], types, typings]).filter((target) => target !== "./*");
  } catch {
    return [];
  }
}

/** A module's code and its type declarations. */
function filesAt(tree: Tree, path: string): string[] {
  const exists = (file: string) => tree.text(file) !== undefined;
  const stem = path.replace(TYPES, "").replace(SCRIPT, "");
  const candidates = [stem, join(path, "index")].flatMap((base) => ENDINGS.map((ending) => base + ending));
  const found = [...(SCRIPT.test(path) ? [path] : []), ...candidates].find(exists);
  return found ? [...new Set([found, typesOf(found)])].filter(exists) : [];
}

/** The compiler drops `private` from the code, and keeps it in the declarations beside it. */
function declaredPrivate(tree: Tree, path: string): Set<string> {
  const types = tree.text(typesOf(path)) ?? "";
  return new Set(groupsOf(PRIVATE, types).flatMap(({ name }) => name ?? []));
}

function typesOf(path: string): string {
  return path.replace(/\.([cm]?)js$/, ".d.$1ts");
}

/** The members and keywords of these declarations alone: the file is read as if it exported nothing else. */
async function membersOf(tree: Tree, path: string, text: string, locals: string[]): Promise<string[]> {
  const wanted = new Set(locals.filter((name) => /^[\w$]+$/.test(name) && name !== "default"));
  if (wanted.size === 0) return [];
  const closed = text
    .replace(EXPORT_LISTS, "")
    .replace(/\bexport\s+default\s+|\bexport\s*=|\bexport\s+(?=[a-z])/g, "")
    .replace(/^(?:module\.)?exports\.([\w$]+)\s*=(?=\s*(?:async|class|function|\(|\{))/gm, "var $1 =")
    .replace(/\b(?:module\.)?exports\b/g, "_");
  const names = await tree.exportsOf(path, `${closed}\n;export { ${[...wanted].join(", ")} };`);
  return names.filter((name) => !wanted.has(name));
}

/** Pairs of a name in the file and the name that it is exported by. */
function localNames(text: string): [local: string, name: string][] {
  return [
    ...groupsOf(EXPORT_LISTS, text).flatMap(({ list = "" }) => renamings(list)),
    ...groupsOf(OBJECT_EXPORT, text).flatMap(({ list = "" }) => renamings(list).map(swapped)),
    ...groupsOf(ASSIGNED, text).map(({ local = "", name = "" }): [string, string] => [local, name]),
    ...groupsOf(DEFAULT_EXPORT, text).map(({ local = "" }): [string, string] => [local, "default"]),
    ...getters(text),
  ];
}

/** The first list is the bundle's own. Later ones belong to modules inside it. */
function getters(text: string): [local: string, name: string][] {
  const [{ list = "" } = {}] = groupsOf(GETTERS, text);
  return renamings(list.replace(/\(\)\s*=>/g, "")).map(swapped);
}

/** An entry's declarations may name the type of an options object without exporting it. */
function optionTypes(path: string, text: string): string[] {
  return TYPES.test(path) ? (text.match(/\b\w{0,100}(?:Options|Opts)\b/g) ?? []) : [];
}

function linksOf(tree: Tree, from: Link, text: string, passedOn: Set<string>): Link[] {
  const to = (path: string | undefined, wanted: Wanted) =>
    filesAt(tree, join(dirname(from.path), path ?? "")).map((file) => ({ path: file, wanted }));
  const picked = (binding: string) =>
    [...text.matchAll(pattern(String.raw`(?:=|return)\s*${binding.replaceAll("$", "\\$")}\.(${ID})\s*[;,}\n]`))]
      .flatMap(([, member = ""]) => member)
      .filter((member) => passedOn.has(member));
  const all = (patterns: RegExp[]) => patterns.flatMap((each) => groupsOf(each, text));
  const kept = (list = "") =>
    renamings(list).flatMap(([theirs, ours]) => (passedOn.has(ours) || passedOn.has(theirs) ? theirs : []));
  return [
    ...all(STARS).flatMap(({ path }) => to(path, from.wanted)),
    ...all(NAMESPACES).flatMap(({ path, name = "" }) => to(path, passedOn.has(name) ? "all" : picked(name))),
    ...all(LISTS).flatMap(({ path, list }) => to(path, kept(list))),
    ...all([DEFAULTS]).flatMap(({ path, name = "" }) => (passedOn.has(name) ? to(path, ["default"]) : [])),
    ...all([PICKS]).flatMap(({ path, name = "", member = "" }) => (passedOn.has(name) ? to(path, [member]) : [])),
  ];
}

function groupsOf(each: RegExp, text: string): Record<string, string | undefined>[] {
  return [...text.matchAll(each)].map(({ groups = {} }) => groups);
}

function swapped([first, second]: [string, string]): [string, string] {
  return [second, first];
}
