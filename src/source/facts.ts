import type { Node, QueryMatch } from "web-tree-sitter";
import type { Syntax } from "./languages/syntax.js";
import { type Mark, publicNames } from "./public-names.js";

export interface Facts {
  imports: { specifier: string; member: string | undefined }[];
  namespaces: string[];
  exports: string[];
  declarations: string[];
}

const NAME = /^[\p{L}_$][\p{L}\p{N}_$-]*[?!]?$/u;
const MARKS = ["surface", "body", "field", "export", "private", "close", "open"] as const;

/** Reads the matches of a language's query. `Syntax` explains the captures. */
export function factsOf(matches: QueryMatch[], syntax: Syntax, path: string, text: string): Facts {
  const imports: Facts["imports"] = [];
  const namespaces: string[] = [];
  const declarations = new Set<string>();
  const marks: Mark[] = [];
  const textOf = (node: Node) => text.slice(node.startIndex, node.endIndex);
  const nameOf = (node: Node) => bareName(textOf(node));

  for (const { captures } of matches) {
    const nodes: Record<string, Node | undefined> = {};
    for (const { name, node } of captures) nodes[name] = node;

    if (nodes.import) {
      imports.push({ specifier: unquote(textOf(nodes.import)), member: nodes.member && textOf(nodes.member) });
    }
    if (nodes.namespace) namespaces.push(textOf(nodes.namespace));
    for (const kind of MARKS) {
      const node = nodes[kind];
      if (!node) continue;
      const { startIndex: start, endIndex: end } = node;
      const name = kind === "body" ? "" : bareName(text.slice(start, end));
      marks.push({ kind, name, type: kind, start, end });
      if (kind === "field") declarations.add(name);
    }

    const named = nodes.name ?? nodes.key;
    if (!named) continue;
    // Each read of `endIndex` is a call into the parser.
    const namedEnd = named.endIndex;
    const plain = bareName(text.slice(named.startIndex, namedEnd));
    const leaf = plain ? named : innermostName(named);
    const name = plain || nameOf(leaf);
    if (nodes.name) declarations.add(name);
    if (nodes.item) {
      const { type, startIndex: start, endIndex: end } = nodes.item;
      const [owner, value] = [nodes.owner && nameOf(nodes.owner), nodes.value && nameOf(nodes.value)];
      const head = text.slice(start, plain ? namedEnd : leaf.endIndex);
      marks.push({ kind: "item", name, type, start, end, head, owner, value });
    }
  }
  declarations.delete("");
  return { imports, namespaces, exports: publicNames(marks, syntax, path, text), declarations: [...declarations] };
}

/** A name without its quotes or sigil. Empty if the text is anything more than a name. */
function bareName(text: string): string {
  const name = text.length > 200 ? "" : text.replace(/^(["']|[@:#]+|--|\$(\w+:)?)|["'=]$/g, "").trim();
  return NAME.test(name) ? name : "";
}

/** The name inside a declarator or qualified name, such as `f` in `*(*ns::f)(int)`. */
function innermostName(node: Node): Node {
  let leaf = node;
  for (let inner: Node | null = node; inner; ) {
    leaf = inner;
    const wraps: boolean = /^(reference|parenthesized|variadic|attributed)_declarator$/.test(leaf.type);
    inner = wraps ? leaf.firstNamedChild : (leaf.childForFieldName("declarator") ?? leaf.childForFieldName("name"));
  }
  return leaf;
}

/** The last quoted part, as in `__DIR__ . "/a.php"`, or else the whole. */
function unquote(text: string): string {
  return /["'<]([^"'<>]+)["'>]\)?$/.exec(text)?.[1] ?? text;
}
