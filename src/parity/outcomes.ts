import type { Call, CaseInput, Outcome } from "../artifacts/cases.js";
import { printable } from "../support/text.js";
import { sameRun } from "./program-outcome.js";
import { sameValue } from "./values.js";

const MAX_CHARS = 600;
/** Room for the whole of any script that a role may write, and for what one usually prints. */
const MAX_SCRIPT_CHARS = 12_000;
const MAX_PRINTED_CHARS = 2000;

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
  const given = { stdin: input.stdin || undefined, files: input.files, env: input.env };
  if ("argv" in input) return fields(`argv ${json(input.argv)}`, given);
  return fields(`script ${json(input.script)}`, given, MAX_SCRIPT_CHARS);
}

/** One line, such as `returns {"a":1}` or `raises type`. */
export function describeOutcome(outcome: Outcome): string {
  if ("no_answer" in outcome) return oneLine(`no answer: ${outcome.no_answer}`);
  if ("raises" in outcome) return fields(`raises ${outcome.raises}`, { message: outcome.message });
  if (!("exit_code" in outcome)) return oneLine(`returns ${json(outcome.returns)}`);
  const { exit_code, stdout, stderr, files, entries = {}, died_of } = outcome;
  const shown = { stdout, stderr: stderr || undefined, files, ...(Object.keys(entries).length > 0 && { entries }) };
  const room = died_of === undefined ? MAX_CHARS : MAX_PRINTED_CHARS;
  return fields(died_of ? `dies of ${died_of}` : `exits ${exit_code}`, shown, room);
}

function describeCall({ call, args = [], options = {}, on, read }: Call): string {
  const name = [on === undefined ? "" : `$${on}`, call].filter(Boolean).join(".") || "<package>";
  const named = Object.entries(options).map(([key, value]) => `${key}=${json(value)}`);
  return read ? name : `${name}(${[...args.map(json), ...named].join(", ")})`;
}

/** Long parts share the room, so that one cannot crowd out the others. */
function fields(head: string, values: Record<string, unknown>, most = MAX_CHARS): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  const parts = [head, ...given.map(([name, value]) => `${name} ${json(value)}`)];
  const short = parts.filter((part) => part.length <= most / parts.length);
  const room = (most - short.join("").length) / Math.max(1, parts.length - short.length);
  return parts.map((part) => oneLine(part, Math.floor(room))).join(", ");
}

function oneLine(text: string, most = MAX_CHARS): string {
  const line = printable(text.slice(0, most + 1)).replace(/[\n\t\u2028\u2029]/g, " ");
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

function json(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}
