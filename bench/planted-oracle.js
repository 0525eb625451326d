// Tells which mutants change behaviour, by comparing them with the unmutated rebuild and not with the original.
import { unitsWithCases } from "../dist/src/checks/case-sets.js";
import { withMarker } from "../dist/src/checks/marking.js";
import { isThorough } from "../dist/src/engine/snapshot.js";
import { UNANSWERED } from "../dist/src/parity/run-cases.js";
import { caseSetRef, REFS } from "../dist/src/task/layout.js";
import { currentTree, readCodeText } from "../dist/src/workspace/tree.js";
import { withMutants } from "./planted-checks.js";
import { furtherInputs } from "./planted-inputs.js";

const BATCH = 2500;
/** Mutants this far apart are run together after the first batch. Nearer ones might hide each other. */
const LINES_APART = 60;
const MOST_SUSPECTS = 100;

/** By mutant: `{ input, expected, actual }` or `{ test }` if it behaves differently, and `wording` if only a message does. */
export async function differencesOf(view, survivors, { seed, count, paths }) {
  const cases = unitsWithCases(view).flatMap(({ unit_id }) => view.read(caseSetRef(unit_id)).cases);
  const known = cases.map(({ input }) => input);
  const code = paths.map((path) => readCodeText(view, currentTree(view), path)).join("\n");
  const inputs = [...known, ...furtherInputs(known, code, { seed, count })];
  const found = new Map();
  const open = () => survivors.filter((mutant) => !found.has(mutant) || found.get(mutant).wording);
  const judge = async (group, batch) => {
    const differing = await differ(view, group, batch);
    if (differing.length === 0) return;
    const [mutant, ...others] = group;
    const real = differing.filter(({ wording }) => !wording);
    if (others.length === 0) return void found.set(mutant, shortest(real) ?? shortest(differing));
    const suspects = [...real, ...differing].slice(0, MOST_SUSPECTS);
    for (const one of group) await judge([one], suspects);
    // One that differs may have hidden another.
    const rest = open().filter((one) => group.includes(one));
    if (rest.length > 0 && rest.length < group.length) await judge(rest, batch);
  };

  let compared = 0;
  for (let at = 0; at < inputs.length && open().length > 0; at += BATCH) {
    const batch = await steady(view, inputs.slice(at, at + BATCH));
    const groups = at === 0 ? open().map((mutant) => [mutant]) : apart(open());
    await inPairs(groups, (group) => judge(group, batch));
    compared += batch.length;
  }
  if (isThorough(view.state) && view.find(REFS.examPaper)) await sitHeldOut(view, open(), found);
  return { found, compared };
}

/** Two at a time, which keeps two cores busy. */
export async function inPairs(items, work) {
  const [queue, results] = [items.entries(), []];
  const worker = async () => {
    for (const [at, item] of queue) results[at] = await work(item);
  };
  await Promise.all([worker(), worker()]);
  return results;
}

function answers(view, edits, inputs) {
  return withMutants(view, edits, async (code) => {
    const marked = await withMarker(code, (mark) => mark(inputs.map((input) => ({ input, expected: UNANSWERED }))));
    return marked.map(({ actual }) => actual);
  });
}

/** The inputs to which the rebuild gives one answer, whatever came before them. */
async function steady(view, inputs) {
  const [first, second] = await inPairs([inputs, inputs.toReversed()], (order) => answers(view, [], order));
  second.reverse();
  return inputs
    .map((input, at) => ({ input, expected: first[at] }))
    .filter(({ expected }, at) => !("no_answer" in expected) && textOf(expected) === textOf(second[at]));
}

async function differ(view, edits, batch) {
  const inputs = batch.map(({ input }) => input);
  return (await answers(view, edits, inputs)).flatMap((actual, at) => {
    const { input, expected } = batch[at];
    if (textOf(expected) === textOf(actual)) return [];
    return { input, expected, actual, wording: textOf(unworded(expected)) === textOf(unworded(actual)) };
  });
}

/** All that the adapter reports, in its order. */
function textOf(outcome) {
  return JSON.stringify(outcome);
}

function unworded({ message: _message, stderr: _stderr, ...rest }) {
  return rest;
}

function shortest(differences) {
  return differences.toSorted((a, b) => JSON.stringify(a.input).length - JSON.stringify(b.input).length)[0];
}

function apart(mutants) {
  const isNear = (a, b) =>
    a.path === b.path && Math.abs(a.line - b.line) < LINES_APART + Math.max(a.removed.length, b.removed.length);
  const groups = [];
  for (const mutant of mutants) {
    const group = groups.find((members) => !members.some((other) => isNear(mutant, other)));
    if (group) group.push(mutant);
    else groups.push([mutant]);
  }
  return groups;
}

async function sitHeldOut(view, mutants, found) {
  const { sitPart } = await import("../dist/src/checks/exam.js");
  const sit = (edits) => withMutants(view, edits, (code) => sitPart(code, view.read(REFS.examPaper), "held-out"));
  const passing = new Set((await sit([])).flatMap(({ id, passed }) => (passed ? id : [])));
  await inPairs(mutants, async (mutant) => {
    const failed = (await sit([mutant])).find(({ id, passed }) => !passed && passing.has(id));
    if (failed) found.set(mutant, { test: failed.id });
  });
}
