import type { Node } from "web-tree-sitter";
import type { SurfaceEntry } from "../../../artifacts/surface.js";

export interface Declared {
  /** Dotted, with its namespaces and classes. */
  name: string;
  kind: SurfaceEntry["kind"];
  /** Its line in the parsed text, from 0. */
  row: number;
  /** Reachable, but not promised. */
  isIncidental?: boolean;
  /** For a function without a body: what the library must define, such as `parse` or `Box::open`. */
  needs?: string;
}

interface Scope {
  names: string[];
  inClass?: boolean;
  inTemplate?: boolean;
}

const RECORDS = ["struct_specifier", "class_specifier", "union_specifier"];
const NAMES = ["identifier", "field_identifier", "type_identifier", "operator_name", "primitive_type"];
const CONTAINERS = ["translation_unit", "declaration_list", "linkage_specification", "ERROR"];
const DECLARATIONS = ["declaration", "field_declaration", "function_definition", "type_definition"];

/** What preprocessed headers declare and a user can reach. Nothing is of kind "value", since no adapter could read it. */
export function declaredIn(root: Node): Declared[] {
  const found: Declared[] = [];
  /** A typedef may come before the members of its struct. */
  const aliases: [Node, string[]][] = [];
  const bodies = new Set<string>();
  const uses = new Map<string, number>();
  for (const word of root.text.match(/\w+/g) ?? []) uses.set(word, (uses.get(word) ?? 0) + 1);
  const add = ({ names }: Scope, name: Node, kind: Declared["kind"], more: Partial<Declared> = {}) => {
    const dotted = [...names, name.text.replace(/\s+/g, "")].join(".");
    found.push({ name: dotted, kind, row: name.startPosition.row, ...more });
  };

  function visit(node: Node, scope: Scope): void {
    const name = node.childForFieldName("name");
    if (CONTAINERS.includes(node.type)) for (const child of childrenOf(node)) visit(child, scope);
    else if (node.type === "template_declaration") {
      for (const child of childrenOf(node)) visit(child, { ...scope, inTemplate: true });
    } else if (node.type === "namespace_definition") {
      const body = node.childForFieldName("body");
      const names = node.firstChild?.type === "inline" ? [] : name?.text.split("::");
      if (body && names) visit(body, { names: [...scope.names, ...names] });
    } else if (node.type === "alias_declaration" || node.type === "concept_definition") {
      if (name) add(scope, name, "class");
      if (name) inherit(node.childForFieldName("type"), [...scope.names, name.text]);
    } else if (node.type === "using_declaration") {
      const last = lastNameOf(node.lastNamedChild);
      const dotted = [...scope.names, last].join(".");
      found.push({ name: dotted, kind: "property", row: node.startPosition.row, isIncidental: true });
      inherit(node.lastNamedChild, [dotted]);
    } else if (DECLARATIONS.includes(node.type)) declaration(node, scope);
    else type(node, scope);
  }

  /** A type with an `alias` is known by that, and not by its tag. */
  function type(node: Node, scope: Scope, alias?: Node): void {
    const [tag, body] = [node.childForFieldName("name"), node.childForFieldName("body")];
    const isEnum = node.type === "enum_specifier";
    if (!(isEnum || RECORDS.includes(node.type)) || (tag && tag.type !== "type_identifier")) return;
    if (tag) add(scope, tag, "class", { isIncidental: Boolean(alias) || !body });
    const name = alias ?? tag;
    const inner = { ...scope, names: [...scope.names, ...(name ? [name.text] : [])], inClass: true };
    if (isEnum) {
      const isScoped = node.children.some((child) => child?.type === "class" || child?.type === "struct");
      for (const item of childrenOf(body)) {
        const constant = item.childForFieldName("name");
        if (constant) add(isScoped ? inner : scope, constant, "property");
      }
      return;
    }
    if (!name && !scope.inClass) return;
    let isPublic = node.type !== "class_specifier";
    for (const member of childrenOf(body)) {
      if (member.type === "access_specifier") isPublic = member.text.startsWith("public");
      else if (isPublic) visit(member, inner);
    }
    const bases = childrenOf(childrenOf(node).find((child) => child.type === "base_class_clause") ?? null);
    for (const base of bases) inherit(base, inner.names);
    if (alias && tag) inherit(alias, [...scope.names, tag.text]);
  }

  function inherit(from: Node | null, heir: string[]): void {
    const base = lastNameOf(from);
    for (const member of found.filter(({ name }) => name.split(".").at(-2) === base)) {
      found.push({ ...member, name: [...heir, member.name.split(".").at(-1)].join("."), isIncidental: true });
    }
  }

  function declaration(node: Node, scope: Scope): void {
    const declarators = node.childrenForFieldName("declarator").flatMap((it) => (it ? unwrap(it) : []));
    const [specifier, first] = [node.childForFieldName("type"), declarators[0]];
    const isAlias = node.type === "type_definition";
    const alias = isAlias && !first?.isDerived ? first?.name : undefined;
    // A type comes before its members, so that they are not missed one by one.
    if (alias) add(scope, alias, "class");
    if (specifier) type(specifier, scope, alias);
    if (alias && specifier && !specifier.childForFieldName("body")) {
      aliases.push([specifier.childForFieldName("name") ?? specifier, [...scope.names, alias.text]]);
    }
    const words = childrenOf(node).flatMap((it) => (it.type === "storage_class_specifier" ? it.text : []));
    for (const { name, isFunction } of declarators) {
      const hasBody = node.type === "function_definition" || node.childForFieldName("default_value") !== null;
      if (hasBody) bodies.add([...scope.names, name.text].join("::").split("::").slice(-2).join("::")).add(name.text);
      // Constructors have no type, and are often implicit.
      if (!NAMES.includes(name.type) || !specifier) continue;
      const isLocal = !scope.inClass && words.includes("static") && !words.includes("inline");
      if (isAlias) add(scope, name, "class");
      else if (!isFunction) add(scope, name, "property", { isIncidental: isLocal && !/\bconst/.test(node.text) });
      else {
        const symbol = scope.inClass ? `${scope.names.at(-1)}::${name.text}` : name.text;
        add(scope, name, scope.inClass ? "method" : "function", {
          isIncidental: isLocal && (uses.get(name.text) ?? 0) > 1,
          needs: hasBody || scope.inTemplate || name.type === "operator_name" ? undefined : symbol,
        });
      }
    }
  }

  visit(root, { names: [] });
  for (const [from, heir] of aliases) inherit(from, heir);
  return found.map((it) => (it.needs && bodies.has(it.needs) ? { ...it, needs: undefined } : it));
}

/** The name within a declarator. It names a function if the nearest thing around it is a list of parameters. */
function unwrap(declarator: Node): { name: Node; isFunction: boolean; isDerived: boolean } {
  let [name, nearest] = [declarator, ""];
  while (name.type.endsWith("_declarator")) {
    const inner = name.childForFieldName("declarator") ?? name.lastNamedChild;
    if (!inner) break;
    if (name.type !== "parenthesized_declarator") nearest = name.type;
    name = inner;
  }
  return { name, isFunction: nearest === "function_declarator", isDerived: nearest !== "" };
}

function lastNameOf(type: Node | null): string {
  return type?.text.replace(/<.*/s, "").split("::").at(-1) ?? "";
}

function childrenOf(node: Node | null): Node[] {
  return node?.namedChildren.filter((child) => child !== null) ?? [];
}
