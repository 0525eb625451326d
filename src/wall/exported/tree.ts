import type { SourceFile, SourceIndex, SourceRoot } from "../../artifacts/source-index.js";
import { classify } from "../../source/file-kinds.js";
import { readText } from "../../source/read.js";
import type { Scanner } from "../../source/scanner.js";

/** Which of a module's exports its importer passes on. */
export type Wanted = "all" | string[];
export type Link = { path: string; wanted: Wanted };

const ASIDE = /(^|\/)(examples?|demos?|samples?|bench\w*|scripts?|tools?|docs?|fixtures)\//i;

/** One source folder, as far as finding its exports needs it. */
export class Tree {
  readonly root: SourceRoot;
  /** The indexed code that ships: no tests, examples or tools. */
  readonly code: SourceFile[];
  readonly #scanner: Scanner;
  readonly #texts = new Map<string, string | undefined>();

  constructor(index: SourceIndex, root: SourceRoot, scanner: Scanner) {
    this.root = root;
    this.code = index.files.filter(
      ({ root_id, category, path }) => root_id === root.root_id && category === "code" && !ASIDE.test(path),
    );
    this.#scanner = scanner;
  }

  /** Also of a file that the index leaves out. Undefined where there is none. */
  text(path: string): string | undefined {
    if (!this.#texts.has(path)) {
      const reading = readText(this.root, path);
      this.#texts.set(path, "text" in reading ? reading.text : undefined);
    }
    return this.#texts.get(path);
  }

  /** What `text` would export, were it the file at `path`. */
  async exportsOf(path: string, text: string): Promise<string[]> {
    return (await this.#scanner.scan(path, classify(path, text).language, text)).exports;
  }

  /** The names that `visit` finds from the entries on. It sees each name of a module once, so cycles end. */
  async follow(
    entries: string[],
    visit: (link: Link, text: string) => Promise<{ names: string[]; links: Link[] }>,
  ): Promise<string[]> {
    const queue = entries.map((path): Link => ({ path, wanted: "all" }));
    const seen = new Set<string>();
    const found: string[][] = [];
    for (const { path, wanted } of queue) {
      const fresh = (wanted === "all" ? ["*"] : wanted).filter((name) => !seen.has(`${path}\0${name}`));
      const text = this.text(path);
      if (text === undefined || fresh.length === 0) continue;
      for (const name of fresh) seen.add(`${path}\0${name}`);
      const { names, links } = await visit({ path, wanted: wanted === "all" ? wanted : fresh }, text);
      found.push(names);
      for (const link of links) queue.push(link);
    }
    return found.flat();
  }
}

/** `a, b as c` as pairs of the name before and after. */
export function renamings(list: string): [from: string, to: string][] {
  const pairs = list.replace(/\/\/.*|#.*|\/\*[^*]*\*\//g, "").split(",");
  return pairs.flatMap((pair): [string, string][] => {
    const [, from, to] = /^(?:type )?([\w$]+)(?:(?: as | ?: ?)([\w$]+))?$/.exec(pair.trim().replace(/\s+/g, " ")) ?? [];
    return from ? [[from, to ?? from]] : [];
  });
}
