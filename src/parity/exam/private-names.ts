import { basename, dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import type { Surface } from "../../artifacts/surface.js";
import { bindingAround, type Cut, cutsFor, namesBoundBy } from "./bindings.js";
import { type Contents, textsOf } from "./contents.js";
import { type Exam, overlap, type Source } from "./exam.js";
import { fileAt } from "./manifest.js";
import { FUNCTIONS, linesOf, nodesIn } from "./syntax.js";
import { waysIn } from "./ways-in.js";

const NAMES = ["identifier", "property_identifier", "shorthand_property_identifier_pattern"];
const UNDERSCORED = /^_(?!_\w*__$)_*[a-z]\w*$/i;
const DEFINED =
  /\b(?:def|class|function|as) (_\w+)|\b(_\w+)\s*(?::[^=\n]*)?=(?!=)|^\s*(?:static |async |get )*(_\w+)\s*(?::|\(.*\)\s*\{)/gm;
/** A runner calls these by itself, so no test names them. */
const HOOK = /^(async)?(set_?up|tear_?down|pytest_|__init__)/i;

interface Search {
  exam: Exam;
  contents: Contents;
  roots: Map<string, Node>;
  /** The lines of every test. */
  tests: Source[];
  surface: Surface | undefined;
}

/**
 * The lines whose tests depend on what the original does not offer its users: in their own body, through a helper or a
 * hook, or through what their file does on loading. With the `cuts`, a file no longer imports it.
 */
export function privateParts(search: Search): { lines: Source[]; cuts: Cut[] } {
  const { roots, tests } = search;
  const uses = privateUses(search);
  const seen = new Set(uses.map(([, node]) => node.id));
  const follow = (files: string[], isUse: (node: Node, file: string) => boolean) => {
    for (const [file, root] of roots) {
      for (const node of files.includes(file)
        ? nodesIn(root, [...NAMES, "shorthand_property_identifier", "string"])
        : []) {
        if (seen.has(node.id) || !isUse(node, file)) continue;
        seen.add(node.id);
        uses.push([file, node]);
      }
    }
  };
  const found: Source[] = [];
  const bindings = new Map<string, Node[]>();
  for (const [file, use] of uses) {
    const own = tests.filter((test) => test.file === file);
    const { scope, helper } = reachOf(use, (node) => own.some((test) => holds(linesOf(file, node), test)));
    const users = own.length > 0 ? [file] : [...roots.keys()];
    const binding = own.length > 0 && !scope.parent ? bindingAround(use) : undefined;
    const bound = binding && namesBoundBy(binding);
    if (helper) follow(users, (node) => node.text === helper && !isInImport(node));
    else if (scope.parent) found.push(linesOf(file, scope));
    else if (bound) {
      bindings.set(file, [...(bindings.get(file) ?? []), binding]);
      follow([file], (node) => bound.includes(node.text) && node.type !== "property_identifier" && !isInImport(node));
    } else {
      const below = basename(file) === "conftest.py" ? dirname(file).replace(/^\.$/, "") : file;
      for (const [other, root] of roots) if (other.startsWith(below)) found.push(linesOf(other, root));
      follow([...roots.keys()], (node, other) => isImportOf(file, node, other));
    }
  }
  return {
    lines: found.filter((lines) => tests.some((test) => overlap(lines, test))),
    cuts: [...bindings].flatMap(([file, nodes]) => cutsFor(file, nodes)),
  };
}

/** The nearest named helper around a use, or else the nearest code around it that holds a test, or else the file. */
function reachOf(use: Node, holdsTest: (node: Node) => boolean): { scope: Node; helper?: string } {
  let helper: string | undefined;
  let scope = use;
  for (; scope.parent && !holdsTest(scope); scope = scope.parent) {
    const named = FUNCTIONS.includes(scope.type)
      ? (scope.childForFieldName("name") ?? scope.parent.childForFieldName("name"))
      : null;
    const isAutomatic = scope.parent.type === "decorated_definition" && /autouse\s*=\s*True/.test(scope.parent.text);
    if (named) helper = HOOK.test(named.text) || isAutomatic ? undefined : named.text;
  }
  const isTestItself = scope.type.endsWith("_definition") && scope.type !== "class_definition";
  return { scope, helper: isTestItself ? undefined : helper };
}

function privateUses(search: Search): [file: string, node: Node][] {
  const { exam, contents, roots, surface } = search;
  const ofTests = definedIn(contents.code.values());
  const modules = [...contents.product.keys()].flatMap((file) => file.replace(/\.py$/, "").split("/"));
  const offered = new Set(surface?.entries.flatMap(({ name }) => name.split(".")));
  const names = new Set(
    [...definedIn(textsOf(contents.product).values()), ...(exam.language === "python" ? modules : [])].filter(
      (name) => UNDERSCORED.test(name) && !offered.has(name),
    ),
  );
  const isPrivatePath = exam.language === "node" ? privatePaths(search) : () => false;
  const isPrivate = (node: Node, file: string) => {
    if (node.type !== "string") return names.has(node.text) && (!ofTests.has(node.text) || isInImport(node));
    const text = node.text.slice(1, -1);
    const isArgument = /^(arguments|argument_list|subscript_expression)$/.test(node.parent?.type ?? "");
    const isLookUp = /(attr|patch|object|spyOn|stub)\s*\(|\[$/.test(node.parent?.parent?.text.slice(0, 200) ?? "");
    return isPrivatePath(text, file) || (isArgument && isLookUp && text.split(".").some((part) => names.has(part)));
  };
  return [...roots].flatMap(([file, root]) =>
    nodesIn(root, [...NAMES, "string"])
      .filter((node) => isPrivate(node, file))
      .map((node): [string, Node] => [file, node]),
  );
}

function definedIn(texts: Iterable<string>): Set<string> {
  return new Set([...texts].flatMap((text) => [...text.matchAll(DEFINED)].map(([, a, b, c]) => a ?? b ?? c ?? "")));
}

/** Its function tells whether an import leads to a file of the original that its users are not offered. */
function privatePaths({ exam, contents, surface }: Search): (path: string, from: string) => boolean {
  const ways = waysIn(exam, contents);
  const name = exam.packages[0]?.name ?? "";
  const offered = new Set(surface?.entries.map(({ path }) => path));
  return (path, from) => {
    const isDeep = path.startsWith(`${name}/`) && contents.manifest.exports === undefined;
    if (!isDeep && !/^\.\.?(\/|$)/.test(path)) return false;
    const file = fileAt(isDeep ? path.slice(name.length + 1) : join(dirname(from), path), (file) => ways.has(file));
    const way = file === undefined ? undefined : ways.get(file);
    return file !== undefined && (!way || ("path" in way && way.isDeep === true && !offered.has(way.path)));
  };
}

function isImportOf(target: string, node: Node, from: string): boolean {
  if (target.endsWith(".py")) return node.text === basename(target, ".py") && isInImport(node);
  const path = node.type === "string" ? node.text.slice(1, -1) : "";
  return path.startsWith(".") && fileAt(join(dirname(from), path), (file) => file === target) !== undefined;
}

function isInImport({ parent }: Node): boolean {
  return parent !== null && (/^import_\w*statement$|^object_pattern$/.test(parent.type) || isInImport(parent));
}

function holds(outer: Source, inner: Source): boolean {
  return outer.first <= inner.first && inner.last <= outer.last;
}
