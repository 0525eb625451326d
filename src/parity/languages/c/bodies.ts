import { type Language, Parser } from "web-tree-sitter";
import { loadGrammar } from "../../../source/scanner.js";
import type { Body } from "../../reach/coverage.js";

const STATEMENTS = "expression if switch for while do return throw".split(" ").map((kind) => `${kind}_statement`);

let grammar: Promise<Language> | undefined;

/** The functions that a file of C or C++ defines. */
export async function bodiesIn(text: string): Promise<Body[]> {
  grammar ??= loadGrammar("cpp");
  const parser = new Parser().setLanguage(await grammar);
  const tree = parser.parse(text);
  try {
    return (tree?.rootNode.descendantsOfType("function_definition") ?? []).flatMap((node) => {
      if (!node) return [];
      const lines = node.descendantsOfType(STATEMENTS).flatMap((inner) => (inner ? inner.startPosition.row + 1 : []));
      return { from: node.startPosition.row + 1, to: node.endPosition.row + 1, lines };
    });
  } finally {
    tree?.delete();
    parser.delete();
  }
}
