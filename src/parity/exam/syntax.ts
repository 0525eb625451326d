import { type Language, type Node, Parser } from "web-tree-sitter";
import { loadGrammar } from "../../source/scanner.js";
import type { Source } from "./exam.js";

export const FUNCTIONS = ["function_definition", "function_declaration", "function_expression", "arrow_function"];

const GRAMMARS: [RegExp, string][] = [
  [/\.py$/, "python"],
  [/\.[cm]?tsx?$/, "typescript"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
  [/\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/, "cpp"],
];

const grammars = new Map<string, Promise<Language>>();

/** Lends `work` the syntax tree of each file. */
export async function withSyntax<T>(code: Map<string, string>, work: (roots: Map<string, Node>) => T): Promise<T> {
  const parser = new Parser();
  const roots = new Map<string, Node>();
  try {
    for (const [file, text] of code) {
      const name = GRAMMARS.find(([ending]) => ending.test(file))?.[1] ?? "javascript";
      const grammar = grammars.get(name) ?? loadGrammar(name);
      grammars.set(name, grammar);
      const tree = parser.setLanguage(await grammar).parse(text);
      if (tree) roots.set(file, tree.rootNode);
    }
    return work(roots);
  } finally {
    for (const root of roots.values()) root.tree.delete();
    parser.delete();
  }
}

export function nodesIn(root: Node, types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

export function linesOf(file: string, { startPosition, endPosition }: Node): Source {
  return { file, first: startPosition.row + 1, last: endPosition.row + 1 };
}

/** Its function gives the lines of the test that a runner places at `<file>:<line>`. */
export function sourceFinder(roots: Map<string, Node>): (at: string | undefined) => Source | undefined {
  const heads = new Map([...roots].map(([file, root]) => [file, headsIn(file, root)]));
  return (at) => {
    const [, file = "", digits] = /^(.+):(\d+)$/.exec(at ?? "") ?? [];
    const line = Number(digits);
    const near = heads.get(file)?.filter(({ source, bodyLine }) => source.first <= line && line <= bodyLine) ?? [];
    return (near.find(({ source }) => source.first === line) ?? near.at(-1))?.source;
  };
}

/** What could define a test, outermost first, with the line on which its body begins. */
function headsIn(file: string, root: Node): { source: Source; bodyLine: number }[] {
  const types = file.endsWith(".py") ? ["decorated_definition", "function_definition"] : ["call_expression"];
  return nodesIn(root, types).map((node) => {
    const body = node
      .childForFieldName("arguments")
      ?.namedChildren.find((part) => FUNCTIONS.includes(part?.type ?? ""));
    const source = linesOf(file, node);
    return {
      source,
      bodyLine: body ? body.startPosition.row + 1 : node.type === "call_expression" ? source.last : source.first,
    };
  });
}
