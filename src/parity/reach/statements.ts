import { type Language, type Node, Parser } from "web-tree-sitter";
import { loadGrammar } from "../../source/scanner.js";

export type Measurable = "javascript" | "python";

export interface Statement {
  line: number;
  /** Its last line, or the last before its body. */
  lastLine: number;
  /** In UTF-16 units, as V8 counts. */
  offset: number;
  /** In a function; else under a branch or a loop; else plain, which loading its file runs. */
  place: "function" | "branch" | "plain";
}

interface Rules {
  /** What holds a function's body, and what holds a body that runs where it stands. */
  functions: string[];
  scopes: string[];
  branches: string[];
  statements: string[];
  /** Whether a statement of those kinds does nothing that a tool could see. */
  isIdle(node: Node): boolean;
}

const named = (kinds: string) => kinds.split(" ").map((kind) => `${kind}_statement`);
const holdsOnly = (node: Node, kinds: string[]) =>
  node.type === "expression_statement" && node.namedChildren.every((child) => kinds.includes(child?.type ?? ""));

const RULES: Record<Measurable, Rules> = {
  javascript: {
    functions: [
      ...["function_declaration", "function_expression", "arrow_function", "method_definition"],
      ...["generator_function", "generator_function_declaration"],
    ],
    scopes: ["class_static_block"],
    branches: [...named("if switch for for_in while do"), "catch_clause"],
    statements: [
      ...named("expression if switch for for_in while do return throw break continue"),
      ...["lexical_declaration", "variable_declaration"],
    ],
    isIdle: (node) =>
      holdsOnly(node, ["string"]) ||
      (node.type === "variable_declaration" && !node.namedChildren.some((name) => name?.childForFieldName("value"))),
  },
  python: {
    functions: ["function_definition", "lambda"],
    scopes: ["class_definition"],
    branches: [...named("if match for while"), "except_clause"],
    statements: [
      ...named("expression if match for while with return raise break continue assert delete import import_from"),
      "elif_clause",
    ],
    isIdle: (node) =>
      holdsOnly(node, ["string", "concatenated_string", "ellipsis"]) ||
      (holdsOnly(node, ["assignment"]) && !node.firstNamedChild?.childForFieldName("right")),
  },
};

const grammars = new Map<Measurable, Promise<Language>>();

/** The statements of a file in order, with the body of each function that is one expression. */
export async function statementsIn(text: string, language: Measurable): Promise<Statement[]> {
  const grammar = grammars.get(language) ?? loadGrammar(language);
  grammars.set(language, grammar);
  const parser = new Parser().setLanguage(await grammar);
  const tree = parser.parse(text);
  try {
    return tree ? statementsBelow(tree.rootNode, RULES[language]) : [];
  } finally {
    tree?.delete();
    parser.delete();
  }
}

function statementsBelow(root: Node, { functions, scopes, branches, statements, isIdle }: Rules): Statement[] {
  const found: Statement[] = [];
  const around: { end: number; place: Statement["place"] }[] = [];
  for (const node of root.descendantsOfType([...new Set([...functions, ...scopes, ...branches, ...statements])])) {
    if (!node) continue;
    while ((around.at(-1)?.end ?? Infinity) <= node.startIndex) around.pop();
    const place = around.at(-1)?.place ?? "plain";
    const { type, endIndex: end } = node;
    if (statements.includes(type) && !isIdle(node)) found.push(statementAt(node, place));
    if (scopes.includes(type)) around.push({ end, place: "plain" });
    if (branches.includes(type) && place === "plain") around.push({ end, place: "branch" });
    const body = functions.includes(type) && node.childForFieldName("body");
    if (body) around.push({ end, place: "function" });
    if (body && !body.type.endsWith("block")) found.push(statementAt(body, "function"));
  }
  return found;
}

function statementAt(node: Node, place: Statement["place"]): Statement {
  const colon = node.children.find((child) => child?.type === ":");
  const [line, lastLine] = [node.startPosition.row + 1, (colon ?? node).endPosition.row + 1];
  return { line, lastLine, offset: node.startIndex, place };
}
