import { randomUUID } from "node:crypto";
import { type Language, type Node, Parser } from "web-tree-sitter";
import { loadGrammar } from "../source/scanner.js";
import type { CommandResult } from "../wall/sandbox/sandbox.js";
import type { Workbench } from "./workbench.js";

/** A simple command of a script, with when and how it ended. */
export interface Traced {
  command: string;
  exit_code: number | null;
  endedMs: number;
}

/** Only these are looked into. A loop counts as one command, and a background job as none. */
const CONTAINERS =
  /^(program|list|pipeline|redirected_statement|subshell|compound_statement|negated_command|if_statement|el(se|if)_clause|heredoc_redirect)$/;
const COMMANDS = /^(command|(for|while|case)_statement)$/;

/**
 * `$1` is the script with its notes, `$2` the script as written, and `$3` the line that ends its output. A note gives a
 * command's end, and the files written so far. Its pause outlasts a tick of the file system's clock.
 */
const RUNNER = String.raw`export __log=$(mktemp) __start=$(mktemp) __root=$PWD
__did() {
  local status=$?
  echo "ended $1 $status $EPOCHREALTIME" >> "$__log"
  find "$__root" -name .git -prune -o -name node_modules -prune -o -type f -newer "$__start" -printf 'wrote %T@ %P\n' >> "$__log" 2>/dev/null
  sleep 0.012
  return $status
}
export -f __did
sleep 0.012
if bash -n -c "$1" 2>/dev/null; then bash -c "$1"; else bash -c "$2"; fi
status=$?
printf '\n%s\n' "$3"; awk '/^ended/ || (!seen[$0]++ && ++files < 3000)' "$__log"; exit $status`;

let bash: Promise<Language> | undefined;

/**
 * Runs a script, and tells how each of its commands ended. The script's own exit code would take `npm test | tail`
 * for a success, and its text would take `echo "npm test"` for a test.
 */
export async function runTraced(
  bench: Workbench,
  folder: string,
  script: string,
  signal?: AbortSignal,
): Promise<CommandResult & { traced: Traced[]; writes: [path: string, atMs: number][] }> {
  const spans = await commandsIn(script);
  const noted = spans.reduceRight(
    (text, { from, to }, at) => `${text.slice(0, from)}{ ${text.slice(from, to)}; __did ${at}; }${text.slice(to)}`,
    script,
  );
  const mark = randomUUID();
  const result = await bench.run(folder, RUNNER, [noted, script, mark], signal);
  const [output = "", log = ""] = result.output.split(`\n${mark}\n`);
  const traced = [...log.matchAll(/^ended (\d+) (\d+) ([\d.]*)$/gm)].map(([, at, code, seconds]): Traced => {
    const { from = 0, to = 0 } = spans[Number(at)] ?? {};
    return { command: script.slice(from, to), exit_code: Number(code), endedMs: Number(seconds) * 1000 };
  });
  return {
    ...result,
    output,
    writes: [...log.matchAll(/^wrote ([\d.]+) (.+)$/gm)].map(([, seconds, path = ""]) => [
      path,
      Number(seconds) * 1000,
    ]),
    traced: traced.length > 0 ? traced : [{ command: script, exit_code: result.exitCode, endedMs: Date.now() }],
  };
}

async function commandsIn(script: string): Promise<{ from: number; to: number }[]> {
  bash ??= loadGrammar("bash");
  const language = await bash;
  const parser = new Parser().setLanguage(language);
  const tree = parser.parse(script);
  const within = (node: Node): Node[] => {
    if (node.nextSibling?.type === "&") return [];
    return COMMANDS.test(node.type) ? [node] : CONTAINERS.test(node.type) ? node.namedChildren.flatMap(within) : [];
  };
  try {
    const commands = tree && !tree.rootNode.hasError ? within(tree.rootNode) : [];
    return commands.map(({ startIndex, endIndex }) => ({ from: startIndex, to: endIndex }));
  } finally {
    tree?.delete();
    parser.delete();
  }
}
