import type { Node } from "web-tree-sitter";
import type { ExamPaper } from "../../artifacts/examination.js";
import type { Contents } from "./contents.js";
import { nodesIn } from "./syntax.js";

export type Cut = NonNullable<ExamPaper["cuts"]>[number];

const IMPORTS = ["import_statement", "import_from_statement"];
const DECLARATIONS = ["lexical_declaration", "variable_declaration"];
const BRACES = ["named_imports", "object_pattern"];

/** The smallest part of an import or a declaration at the top of a file that holds `use`, and can be left out. */
export function bindingAround(use: Node): Node | undefined {
  const path = [use];
  for (let node = use.parent; node?.parent; node = node.parent) path.push(node);
  const statement = path.at(-1);
  if (!statement || ![...IMPORTS, ...DECLARATIONS].includes(statement.type)) return undefined;
  const outer = path.at(-2);
  const isName = (node: Node) => node.id === outer?.childForFieldName("name")?.id;
  const isInBraces = ({ parent }: Node) =>
    parent?.type === "named_imports" || (parent?.type === "object_pattern" && isName(parent));
  const isListed = itemsOf(statement).some(({ id }) => id === outer?.id);
  return path.find(isInBraces) ?? (isListed ? outer : statement);
}

/** The names that it defines. Undefined: they cannot be told, as with `import *`. */
export function namesBoundBy(binding: Node): string[] | undefined {
  if (nodesIn(binding, ["wildcard_import"]).length > 0) return undefined;
  const items = itemsOf(binding);
  if (items.length > 0) return items.flatMap((item) => namesBoundBy(item) ?? []);
  // `import lib._inner` defines no name of its own.
  if (binding.type === "dotted_name") return [binding.text];
  const field = binding.type === "variable_declarator" ? "name" : "alias";
  const named = binding.childForFieldName(field) ?? binding;
  return nodesIn(named, ["identifier", "shorthand_property_identifier_pattern"]).map(({ text }) => text);
}

/** What to blank so that a file does without these bindings, and is still sound code with the same lines. */
export function cutsFor(file: string, bindings: Node[]): Cut[] {
  const isCut = ({ id }: Node) => bindings.some((binding) => binding.id === id);
  const commasIn = (list: Node): Node[] => {
    const kept = itemsOf(list).filter((item) => !isCut(item));
    if (kept.length === 0 && !BRACES.includes(list.type)) return [list];
    const parts = list.children.filter((part) => part !== null);
    const isNeeded = (at: number) => kept.slice(0, -1).some(({ id }) => id === parts[at - 1]?.id);
    return parts.filter(({ type }, at) => type === "," && !isNeeded(at));
  };
  return bindings
    .flatMap((binding) => [binding, ...(binding.parent?.parent ? commasIn(binding.parent) : [])])
    .map(({ startIndex, endIndex }) => ({ file, start: startIndex, end: endIndex }));
}

/** The text of each file that has cuts, with blanks in their place. */
export function withCuts({ code }: Contents, cuts: Cut[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { file, start, end } of cuts) {
    const text = texts.get(file) ?? code.get(file) ?? "";
    texts.set(file, text.slice(0, start) + text.slice(start, end).replace(/[^\r\n]/g, " ") + text.slice(end));
  }
  return texts;
}

function itemsOf(list: Node): Node[] {
  const isList = [...DECLARATIONS, ...BRACES].includes(list.type);
  const items = IMPORTS.includes(list.type) ? list.childrenForFieldName("name") : isList ? list.namedChildren : [];
  return items.filter((item) => item !== null).filter(({ type }) => type !== "comment");
}
