import type { Call, CaseInput, Outcome } from "../artifacts/cases.js";
import { printable } from "../support/text.js";
import { strictDifferences } from "./details.js";
import { sameRun } from "./program-outcome.js";
import { responseDifferences } from "./service/differences.js";
import { describeRequest, describeResponse } from "./service/requests.js";
import { classWords, contrast, valueDifferences } from "./value-differences.js";
import { type Strictness, valueProblem } from "./values.js";

const MAX_CHARS = 600;
const MAX_DIFFERENCES = 4;
/** Room for the whole of any script that a role may write, and for what one usually prints. */
const MAX_SCRIPT_CHARS = 12_000;
const MAX_PRINTED_CHARS = 2000;

/** `message`, `details`, `stderr` and `files` count only where `expected` has them. No answer agrees with nothing. */
export function agrees(expected: Outcome, actual: Outcome, strictness: Strictness): boolean {
  return differences(expected, actual, strictness).next().done === true;
}

/** What keeps two outcomes from agreeing, in a few short lines such as `at [0].name: "a", not "b"`. Else none. */
export function differencesOf(expected: Outcome, actual: Outcome, strictness: Strictness = "same-language"): string[] {
  const lines: string[] = [];
  for (const line of differences(expected, actual, strictness)) {
    if (lines.length === MAX_DIFFERENCES) return [...lines, "and more"];
    lines.push(oneLine(line));
  }
  return lines;
}

/** What two lines of `describeOutcome` may not show, as lines to put below them. */
export function finerPoints(expected: Outcome, actual: Outcome): string {
  const isTelling =
    ("responses" in expected && "responses" in actual) ||
    ("details" in expected && "details" in actual && "raises" in expected === "raises" in actual);
  return (isTelling ? differencesOf(expected, actual) : []).map((line) => `\n  differs:  ${line}`).join("");
}

function* differences(expected: Outcome, actual: Outcome, strictness: Strictness): Generator<string> {
  const wholly = () => `${describeOutcome(actual)}; expected: ${describeOutcome(expected)}`;
  if ("no_answer" in expected || "no_answer" in actual) return yield wholly();
  if ("responses" in expected && "responses" in actual) return yield* responseDifferences(expected, actual);
  if ("responses" in expected || "responses" in actual) return yield wholly();
  if ("exit_code" in expected || "exit_code" in actual) {
    if (!("exit_code" in expected && "exit_code" in actual && sameRun(expected, actual))) yield wholly();
    return;
  }
  if ("raises" in expected !== "raises" in actual) return yield wholly();
  const details = strictness === "same-language" ? expected.details : undefined;
  if (details && !actual.details) return yield "its adapter reports no details";
  if ("returns" in expected && "returns" in actual) {
    if (valueProblem(expected.returns) || valueProblem(actual.returns)) return yield wholly();
    if (!details) yield* valueDifferences(expected.returns, actual.returns, "result", strictness);
  }
  if (details && actual.details)
    yield* strictDifferences({ ...expected, details }, { ...actual, details: actual.details });
  if (!("raises" in expected && "raises" in actual)) return;
  if (expected.raises !== actual.raises) yield `the error is of the kind ${actual.raises}, not ${expected.raises}`;
  if (expected.message !== undefined && expected.message.trim() !== actual.message?.trim()) {
    yield `the error says ${contrast(actual.message ?? "", expected.message)}`;
  }
}

/** One line, such as `parse("a=1", depth=2)`. In a sequence, `$0` is the first call's result. */
export function describeInput(input: CaseInput): string {
  if ("requests" in input) return input.requests.map((request) => oneLine(describeRequest(request))).join("; ");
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
  if ("responses" in outcome)
    return outcome.responses.map((response) => oneLine(describeResponse(response))).join("; ");
  if ("raises" in outcome) {
    const type = outcome.details?.notes?.error?.type;
    return fields(`raises ${type ? classWords(type) : outcome.raises}`, { message: outcome.message });
  }
  if (!("exit_code" in outcome)) return oneLine(`returns ${json(outcome.returns)}`);
  const { exit_code, stdout, stderr, files, entries = {}, died_of } = outcome;
  const shown = { stdout, stderr: stderr || undefined, files, ...(Object.keys(entries).length > 0 && { entries }) };
  const room = died_of === undefined ? MAX_CHARS : MAX_PRINTED_CHARS;
  const ending = died_of ? `dies of ${died_of}` : `exits ${exit_code}`;
  return fields(outcome.leaks ? `leaks memory and ${ending}` : ending, shown, room);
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
