import { randomUUID } from "node:crypto";
import { type Command, parse, type Statement } from "unbash";
import type { CommandResult } from "../wall/sandbox/sandbox.js";
import type { Workbench } from "./workbench.js";

/** A simple command of a script, with when and how it ended. */
interface Traced {
  command: string;
  exit_code: number | null;
  endedMs: number;
}

interface Trace extends CommandResult {
  traced: Traced[];
  writes: [path: string, atMs: number][];
  /** The script's commands could not be told apart, and `traced` holds it whole. */
  lost: boolean;
}

const SYNTAX_ERROR = 2;

/**
 * `$1` is the script with its notes, `$2` the script as written, and `$3` the line that ends its output. A note gives a
 * command's end, and the files written so far. Its pause outlasts a tick of the file system's clock, so a command in a
 * loop is noted only its first five times.
 */
const RUNNER = String.raw`export __log=$(mktemp) __start=$(mktemp) __root=$PWD
__did() {
  local status=$?
  let "__runs[$1] += 1, __runs[$1] <= 5" || return $status
  echo "ended $1 $status $EPOCHREALTIME" >> "$__log"
  find "$__root" -name .git -prune -o -name node_modules -prune -o -type f -newer "$__start" -printf 'wrote %T@ %P\n' >> "$__log" 2>/dev/null || true
  sleep 0.012
  return $status
}
export -f __did
sleep 0.012
if bash -n -c "$1" 2>/dev/null; then bash -c "$1"; else bash -c "$2"; fi
status=$?
printf '\n%s\n' "$3"; awk '/^ended/ || (!seen[$0]++ && ++files < 3000)' "$__log"; exit $status`;

/**
 * Runs a script, and tells how each of its commands ended. The script's own exit code would take `npm test | tail`
 * for a success, and its text would take `echo "npm test"` for a test.
 */
export async function runTraced(
  bench: Workbench,
  folder: string,
  script: string,
  signal?: AbortSignal,
): Promise<Trace> {
  const tree = parse(script);
  const commands = tree.errors?.length ? [] : commandsIn(tree.commands);
  // With `&&` and `||` the note is also made under `set -e`.
  const noted = commands.reduceRight(
    (text, { pos, end }, at) =>
      `${text.slice(0, pos)}{ ${text.slice(pos, end)} && __did ${at} || __did ${at}; }${text.slice(end)}`,
    script,
  );
  const mark = randomUUID();
  const result = await bench.run(folder, RUNNER, [noted, script, mark], signal);
  const [output = "", log = ""] = result.output.split(`\n${mark}\n`);
  const traced = [...log.matchAll(/^ended (\d+) (\d+) ([\d.]*)$/gm)].map(([, at, code, seconds]): Traced => {
    const { name, args = [], pos, end } = commands[Number(at)] ?? {};
    const command = args.length > 0 ? [name, ...args].map((word) => word?.text).join(" ") : script.slice(pos, end);
    return { command, exit_code: Number(code), endedMs: Number(seconds) * 1000 };
  });
  const isOpaque = tree.errors?.length ? result.exitCode !== SYNTAX_ERROR : commands.length > 1;
  return {
    ...result,
    output,
    writes: [...log.matchAll(/^wrote ([\d.]+) (.+)$/gm)].map(([, seconds, path = ""]) => [
      path,
      Number(seconds) * 1000,
    ]),
    traced: traced.length > 0 ? traced : [{ command: script, exit_code: result.exitCode, endedMs: Date.now() }],
    lost: traced.length === 0 && isOpaque,
  };
}

/** In the order of the text. Background jobs, substitutions and the calls of the script's own functions are left alone. */
function commandsIn(statements: readonly Statement[]): Command[] {
  const functions = new Set([".", "source", "eval"]);
  const within = (node: unknown): Command[] => {
    if (typeof node !== "object" || node === null) return [];
    const { type, name, background } = node as { type?: string; name?: Command["name"]; background?: boolean };
    if (type === "Function") functions.add(name?.value ?? "");
    if (type === "Command") return name && !functions.has(name.value) ? [node as Command] : [];
    return background || type === "Word" || type === "HereDoc" ? [] : Object.values(node).flatMap(within);
  };
  return within(statements).sort((a, b) => a.pos - b.pos);
}
