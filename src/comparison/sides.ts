import type { CaseInput, Outcome, ProgramOutcome } from "../artifacts/cases.js";
import { guidedBy } from "../parity/details.js";
import { agrees, differencesOf } from "../parity/outcomes.js";
import { runCases, UNANSWERED } from "../parity/run-cases.js";
import { demandedResponses } from "../parity/service/demands.js";
import type { Subject } from "../parity/subject.js";
import { contrast } from "../parity/value-differences.js";
import type { Pair } from "./pair.js";
import type { Sides } from "./verdicts.js";

const MOST_DIFFERENCES = 4;
const FOREIGN: Outcome = { no_answer: "A script cannot run on code in another language." };
const NOT_IMPORTED =
  /(No module named|cannot import name|Cannot find (module|package)|provide an export named) '[^']*'/;
const NO_COMMAND: Outcome = { no_answer: "The package has no command." };

/** With `messages`, the wording of errors and of standard error counts too. */
export function sidesOf({ original, candidate, isSameLanguage }: Pair, messages = false): Sides {
  const strictness = isSameLanguage ? "same-language" : "across-languages";
  const demanded = (outcome: Outcome) => (messages ? outcome : withoutWording(outcome));
  return {
    original: async (inputs) =>
      inputs.length > 0 ? (await original.withSubject((subject) => answers(subject, inputs))).map(asStandard) : [],
    async candidate(inputs, expected) {
      const cases = inputs.map((input, at) => ({ input, expected: expected[at] ?? UNANSWERED }));
      return inputs.length > 0 ? candidate.withSubject((subject) => answers(guidedBy(subject, cases), inputs)) : [];
    },
    differences(expected, actual) {
      const should = demanded(expected);
      const found = differencesOf(should, actual, strictness);
      if (!("exit_code" in should && "exit_code" in actual)) return found;
      if (found.length > 0) return runDifferences(should, actual);
      if (should.died_of || complains(expected) === complains(actual)) return [];
      return [`it ${complains(actual) ? "should not write" : "should write"} to standard error`];
    },
    isSame: (first, second) =>
      "no_answer" in first
        ? "no_answer" in second
        : JSON.stringify(first) === JSON.stringify(second) || agrees(demanded(first), second, "same-language"),
  };
}

/** Whether two outcomes that match have errors in other words. */
export function isReworded(expected: Outcome, actual: Outcome): boolean {
  if ("responses" in expected) return !agrees(expected, actual, "same-language");
  return wordingOf(expected) !== wordingOf(actual);
}

/** A script that cannot import what it names would fail alike on any new code. */
function asStandard(outcome: Outcome): Outcome {
  const words = "exit_code" in outcome && outcome.died_of && NOT_IMPORTED.exec(outcome.stderr ?? "")?.[0];
  return words ? { no_answer: `The script imports what is not there. ${words}` } : outcome;
}

/** Only two sides in one language are strict, and only they can run the same script. */
async function answers(subject: Subject, inputs: CaseInput[]): Promise<Outcome[]> {
  const obstacleTo = (input: CaseInput) =>
    ("argv" in input && !subject.command && NO_COMMAND) || ("script" in input && !subject.library?.strict && FOREIGN);
  const outcomes = (
    await runCases(
      subject,
      inputs.filter((input) => !obstacleTo(input)),
    )
  ).values();
  return inputs.map((input) => obstacleTo(input) || (outcomes.next().value ?? UNANSWERED));
}

/** Where two runs part that are known to differ. Their outputs may be far too long to set side by side. */
function runDifferences(expected: ProgramOutcome, actual: ProgramOutcome): string[] {
  const ending = ({ died_of, exit_code }: ProgramOutcome) => (died_of ? `dies of ${died_of}` : `exits ${exit_code}`);
  const listed = (field: "files" | "entries") => {
    const [should, is] = [new Map(Object.entries(expected[field] ?? {})), new Map(Object.entries(actual[field] ?? {}))];
    return [...new Set([...should.keys(), ...is.keys()])]
      .filter((path) => should.get(path) !== is.get(path))
      .map((path) => ({ path: JSON.stringify(path), should: should.get(path), is: is.get(path) }));
  };
  const lines = [
    ...(ending(actual) === ending(expected) ? [] : [`it ${ending(actual)}, where the original ${ending(expected)}`]),
    ...(actual.stdout === expected.stdout ? [] : [`it prints ${contrast(actual.stdout, expected.stdout)}`]),
    ...(actual.leaks && expected.leaks === false ? ["it leaks memory, and the original does not"] : []),
    ...listed("files").map(({ path, should, is }) => {
      if (should === undefined || is === undefined)
        return `the file ${path} should ${should === undefined ? "not " : ""}be there`;
      return `the file ${path} holds ${contrast(is, should)}`;
    }),
    ...listed("entries").map(({ path, should = "as usual", is = "as usual" }) => `${path}: ${is}, not ${should}`),
  ];
  if (lines.length > 0) return lines.slice(0, MOST_DIFFERENCES);
  return [`its standard error is ${contrast(actual.stderr ?? "", expected.stderr ?? "")}`];
}

function withoutWording(outcome: Outcome): Outcome {
  if ("responses" in outcome) return demandedResponses(outcome, () => false);
  if ("raises" in outcome) return { ...outcome, message: undefined };
  return "exit_code" in outcome ? { ...outcome, stderr: undefined } : outcome;
}

/** A dying script's words hold a stack trace, which no two packages share. */
function wordingOf(outcome: Outcome): string | undefined {
  if ("raises" in outcome) return outcome.message?.trim();
  return "exit_code" in outcome && !outcome.died_of ? outcome.stderr?.trim() : undefined;
}

function complains(outcome: Outcome): boolean {
  return "exit_code" in outcome && Boolean(outcome.stderr);
}
