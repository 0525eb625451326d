import type { Call, CaseInput, Outcome, ProgramOutcome } from "../artifacts/cases.js";
import { printable } from "../support/text.js";
import { sameValue } from "./values.js";

const MAX_CHARS = 600;

/** `message`, `stderr` and `files` count only where `expected` has them. No answer agrees with nothing. */
export function agrees(expected: Outcome, actual: Outcome, strictness: "same-language" | "across-languages"): boolean {
  if ("no_answer" in expected || "no_answer" in actual) return false;
  if ("raises" in expected) {
    if (!("raises" in actual) || expected.raises !== actual.raises) return false;
    return expected.message === undefined || expected.message.trim() === actual.message?.trim();
  }
  if ("exit_code" in expected) return "exit_code" in actual && sameRun(expected, actual);
  return "returns" in actual && sameValue(expected.returns, actual.returns, strictness);
}

/** One line, such as `parse("a=1", depth=2)`. In a sequence, `$0` is the first call's result. */
export function describeInput(input: CaseInput): string {
  if ("calls" in input) {
    const used = new Set(input.calls.map(({ on }) => on));
    return oneLine(input.calls.map((call, at) => `${used.has(at) ? `$${at} = ` : ""}${describeCall(call)}`).join("; "));
  }
  return fields(`argv ${json(input.argv)}`, { stdin: input.stdin || undefined, files: input.files });
}

/** One line, such as `returns {"a":1}` or `raises type`. */
export function describeOutcome(outcome: Outcome): string {
  if ("no_answer" in outcome) return oneLine(`no answer: ${outcome.no_answer}`);
  if ("raises" in outcome) return fields(`raises ${outcome.raises}`, { message: outcome.message });
  if (!("exit_code" in outcome)) return oneLine(`returns ${json(outcome.returns)}`);
  const { exit_code, stdout, stderr, files } = outcome;
  return fields(`exits ${exit_code}`, { stdout, stderr: stderr || undefined, files });
}

function sameRun(expected: ProgramOutcome, actual: ProgramOutcome): boolean {
  if (expected.exit_code !== actual.exit_code || expected.stdout !== actual.stdout) return false;
  if (expected.stderr !== undefined && expected.stderr.trim() !== (actual.stderr ?? "").trim()) return false;
  if (!expected.files) return true;
  // A path that ends in a slash is a folder, and outcomes list files only.
  const [wanted, found] = [expected.files, actual.files ?? {}].map((files) => {
    const entries = Object.entries(files).filter(([path]) => !path.endsWith("/"));
    return json(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return wanted === found;
}

function describeCall({ call, args = [], options = {}, on, read }: Call): string {
  const name = [on === undefined ? "" : `$${on}`, call].filter(Boolean).join(".") || "<package>";
  const named = Object.entries(options).map(([key, value]) => `${key}=${json(value)}`);
  return read ? name : `${name}(${[...args.map(json), ...named].join(", ")})`;
}

/** Long parts share the room, so that one cannot crowd out the others. */
function fields(head: string, values: Record<string, unknown>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  const parts = [head, ...given.map(([name, value]) => `${name} ${json(value)}`)];
  const short = parts.filter((part) => part.length <= MAX_CHARS / parts.length);
  const room = (MAX_CHARS - short.join("").length) / Math.max(1, parts.length - short.length);
  return parts.map((part) => oneLine(part, Math.floor(room))).join(", ");
}

function oneLine(text: string, most = MAX_CHARS): string {
  const line = printable(text.slice(0, most + 1)).replace(/[\n\t\u2028\u2029]/g, " ");
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

function json(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}
