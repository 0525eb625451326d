import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { Language, Parser, Query } from "web-tree-sitter";
import type { SourceFile } from "../artifacts/source-index.js";
import { type Facts, factsOf } from "./facts.js";
import type { Syntax } from "./languages/syntax.js";
import { SYNTAXES } from "./languages/syntaxes.js";

// Done on import because two overlapping calls of `init` would each install their own runtime.
await Parser.init();
// V8's optimiser can spend seconds and gigabytes on a grammar. The flags come after `init` so that the runtime,
// where the time goes, is still optimised.
setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

/**
 * In hundreds of parser operations. It takes megabytes of dense data to get this far, and their tree could fill
 * the parser's memory. A count gives the same index on every machine, which a time-out would not.
 */
const MAX_PARSE_STEPS = 60_000;

type Scan = Facts & Pick<SourceFile, "scanner">;

/** Parses files, loading each grammar when it is first needed. `close` frees what it holds. */
export class Scanner {
  readonly #grammars = new Map<Syntax, { language: Language; query: Query }>();
  readonly #parser = new Parser();

  async scan(path: string, languageName: string, text: string): Promise<Scan> {
    const nothing = { imports: [], namespaces: [], exports: [], declarations: [] };
    const syntax = SYNTAXES[languageName];
    if (!syntax) return { ...nothing, scanner: "lines" };
    const { language, query } = await this.#load(syntax);

    let steps = 0;
    const progressCallback = () => ++steps > MAX_PARSE_STEPS;
    // Setting the language also discards a parse that was given up.
    const tree = this.#parser.setLanguage(language).parse(text, null, { progressCallback });
    if (!tree) return { ...nothing, scanner: "parse-failed" };
    try {
      // A slice of a string keeps the whole string alive; the copy lets the file's text go.
      return { ...structuredClone(factsOf(query.matches(tree.rootNode), syntax, path, text)), scanner: "tree-sitter" };
    } finally {
      tree.delete();
    }
  }

  close(): void {
    this.#parser.delete();
    for (const { query } of this.#grammars.values()) query.delete();
  }

  async #load(syntax: Syntax): Promise<{ language: Language; query: Query }> {
    let grammar = this.#grammars.get(syntax);
    if (!grammar) {
      const language = await loadGrammar(syntax.grammar);
      grammar = { language, query: new Query(language, syntax.query) };
      this.#grammars.set(syntax, grammar);
    }
    return grammar;
  }
}

export function loadGrammar(name: string): Promise<Language> {
  return Language.load(
    createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  );
}
