import { basename, dirname } from "node:path";
import type { Node } from "web-tree-sitter";
import { shellLine } from "../../../support/text.js";
import type { Examiner, Fault, Item, Suite, TestProgram, Trial } from "../examiner.js";
import { furnishCrate } from "./exam-crate.js";

const TEST = /#\[(\w+::)*test\b/;

export const RUST_EXAMINER: Examiner = {
  code: /\.rs$/,
  isOwn: (file) => file.startsWith("src/") || !/(^|\/)tests?\//.test(file),
  runnerOf: () => "cargo test",
  itemsIn,
  furnish: (suite, desk) => furnishCrate(suite, rootsOf(suite), desk),
  programsOf,
  faultsIn,
};

/** The files that Cargo makes a test program of, but for those that only serve others as modules. */
function rootsOf({ named, code }: Suite): string[] {
  const isModule = (file: string) => {
    const declared = new RegExp(`^\\s*(pub )?mod ${basename(file, ".rs").replace(/\W/g, "_")};`, "m");
    return !TEST.test(code.get(file) ?? "") && [...code.values()].some((text) => declared.test(text));
  };
  return named.filter((file) => /^tests?\/([^/]+|[^/]+\/main)\.rs$/.test(file) && !isModule(file));
}

function programsOf(suite: Suite): TestProgram[] {
  const roots = rootsOf(suite);
  return roots.map((file, at) => ({
    files: [file],
    helpers: [...suite.code.keys()].filter((other) => !roots.includes(other) && other.startsWith(`${dirname(file)}/`)),
    compile: `cd "$tree" && cargo rustc --offline --quiet --message-format short --test exam${at} -- --cap-lints allow || exit
for made in "$CARGO_TARGET_DIR"/debug/deps/exam${at}-*; do [ ! -x "$made" ] || cp "$made" "$out/program"; done`,
    list: '"$out/program" --list </dev/null',
    trials: (listed) => [...listed.matchAll(/^(\S+): test$/gm)].map(([, name = ""]) => trialOf(file, name)),
  }));
}

function trialOf(file: string, name: string): Trial {
  const definedBy = name.replace(/.*::/, "");
  return {
    file,
    name,
    folder: ".",
    line: `env CARGO_MANIFEST_DIR="$tree" "$out/program" --exact ${shellLine([name])}`,
    read(output, status) {
      const [, passed, ignored] = /^test result: \w+\. (\d+) passed; \d+ failed; (\d+) ignored/m.exec(output) ?? [];
      const outcome = passed === "1" && status === 0 ? "passed" : ignored === "1" ? "skipped" : "failed";
      const said = /^---- .* stdout ----\n([\s\S]*?)\n(note: run with|failures:)/m.exec(output)?.[1];
      return [{ name, definedBy, outcome, message: said?.replace(/' \(\d+\) panicked/g, "' panicked") }];
    },
  };
}

/** Each with the attributes before it. One name of a `use` can go without the others. */
function itemsIn(parent: Node): Item[] {
  const items: Item[] = [];
  let attributes: Node[] = [];
  for (const node of parent.namedChildren) {
    if (!node || node.type.endsWith("comment") || node.type === "inner_attribute_item") continue;
    if (node.type === "attribute_item") {
      attributes.push(node);
      continue;
    }
    const isTest = node.type === "function_item" && attributes.some(({ text }) => TEST.test(text));
    const test = isTest ? node.childForFieldName("name")?.text : undefined;
    const body = node.type === "mod_item" && node.childForFieldName("body");
    const end = node.nextSibling?.type === "empty_statement" ? node.nextSibling.endIndex : node.endIndex;
    items.push({ start: (attributes[0] ?? node).startIndex, end, test }, ...(body ? itemsIn(body) : []));
    if (node.type === "use_declaration") items.push(...node.descendantsOfType("use_list").flatMap(namesIn));
    attributes = [];
  }
  return items;
}

function namesIn(list: Node | null): Item[] {
  return (list?.namedChildren ?? []).flatMap((name) =>
    name ? { start: name.startIndex, end: (name.nextSibling?.type === "," ? name.nextSibling : name).endIndex } : [],
  );
}

function faultsIn(log: string): Fault[] {
  return [...log.matchAll(/^(\S+\.rs):(\d+):(\d+): error.*/gm)].map(([message, file = "", line, column]) => ({
    message,
    at: { file, line: Number(line), column: Number(column) },
    isLack: /can't find crate|unlinked crate|undeclared crate|missing crate/.test(message),
  }));
}
