import type { CaseInput, Outcome } from "../artifacts/cases.js";
import type { Details } from "../artifacts/details.js";
import { plural } from "../support/text.js";
import type { Subject } from "./subject.js";
import { brief, classWords, contrast, nameOf, partAt, valueDifferences } from "./value-differences.js";
import { valueProblem } from "./values.js";

type Observed = { returns?: unknown; details: Details };

const STAGES = { awaited: "when it is awaited", iterated: "when its result is iterated", now: "at once" };

/**
 * The new code's side, told which classes and fields the original showed for each input. It then reads those fields
 * also from properties, and leaves its further ones alone. It is told names, and never a value.
 */
export function guidedBy(subject: Subject, cases: { input: CaseInput; expected: Outcome }[]): Subject {
  if (!subject.library?.strict) return subject;
  const classes = cases.flatMap(({ input, expected }) =>
    "details" in expected && expected.details?.classes
      ? [[JSON.stringify(input), expected.details.classes] as const]
      : [],
  );
  return { ...subject, library: { ...subject.library, classes: new Map(classes) } };
}

/** Whether each value in them is well-formed. */
export function areSound({ error, changed = {}, callbacks = [], notes = {} }: Details): boolean {
  const fields = Object.values(notes).flatMap((note) => ("fields" in note ? [note.fields] : []));
  const values = [error, ...Object.values(changed), ...callbacks.map(({ args }) => args), ...fields];
  return fields.every(Boolean) && values.every((value) => !valueProblem(value));
}

/** All that a caller could tell apart in two outcomes that both return, or both raise. */
export function* strictDifferences(expected: Observed, actual: Observed): Generator<string> {
  const [should, is] = [expected.details, actual.details];
  const notes = { expected: should.notes ?? {}, actual: is.notes ?? {} };
  if (should.failed_call !== is.failed_call) {
    const words = ({ failed_call }: Details) => (failed_call ? `call ${failed_call}` : "the last call");
    yield `the error comes from ${words(is)}, not from ${words(should)}`;
  } else if (should.stage !== is.stage) {
    yield `the outcome comes ${STAGES[is.stage ?? "now"]}, not ${STAGES[should.stage ?? "now"]}`;
  }
  if ("returns" in expected) yield* valueDifferences(expected.returns, actual.returns, "result", notes);
  if (should.error !== undefined) yield* valueDifferences(should.error, is.error ?? null, "error", notes);

  const [changes, found] = [new Map(Object.entries(should.changed ?? {})), new Map(Object.entries(is.changed ?? {}))];
  for (const [root, after] of found)
    if (!changes.has(root)) yield `${nameOf(root)} is changed: ${changeWords(is, root, after, "is now")}`;
  for (const [root, after] of changes) {
    if (found.has(root)) yield* valueDifferences(after, found.get(root), root, notes);
    else yield `${nameOf(root)} is not changed: ${changeWords(should, root, after, "should become")}`;
  }

  const [calls, made] = [should.callbacks ?? [], is.callbacks ?? []];
  if (calls.length !== made.length) yield `callbacks are called ${plural(made.length, "time")}, not ${calls.length}`;
  for (const [at, { callback, args }] of calls.slice(0, made.length).entries()) {
    const other = made[at]?.callback ?? "";
    if (other === callback) yield* valueDifferences(args, made[at]?.args, `callback_${at + 1}`, notes);
    else yield `callback call ${at + 1} goes to ${nameOf(other)}, not to ${nameOf(callback)}`;
  }

  if (should.stdout !== is.stdout) yield `it prints ${contrast(is.stdout ?? "", should.stdout ?? "")}`;
  if (should.stderr !== is.stderr) yield `it ${is.stderr ? "should not write" : "should write"} to standard error`;
  const warned = ({ warnings }: Details) => warnings?.map(classWords).join(" and ") ?? "none";
  if (warned(should) !== warned(is)) yield `its warnings are ${warned(is)}, not ${warned(should)}`;
}

function changeWords({ changed_at = [] }: Details, root: string, after: unknown, verb: string): string {
  const path = changed_at.find((it) => it.startsWith(`${root}/`));
  return path ? `${nameOf(path)} ${verb} ${brief(partAt(after, path))}` : `it ${verb} ${brief(after)}`;
}
