// Tells which mutants change behaviour, by comparing them with the unmutated rebuild and not with the original.
import { unitsWithCases } from "../dist/src/checks/case-sets.js";
import { UNANSWERED } from "../dist/src/parity/run-cases.js";
import { caseSetRef, REFS } from "../dist/src/task/layout.js";
import { currentTree, readCodeText } from "../dist/src/workspace/tree.js";
import { examCheck } from "./planted-checks.js";
import { furtherInputs } from "./planted-inputs.js";
import { oneByOne, sift } from "./planted-sift.js";

/** Nearer mutants might hide each other. */
const LINES_APART = 20;
const MOST_REWORDED = 200;

/**
 * By mutant: `{ input, expected, actual }` or `{ test }` if it behaves differently, with `wording` if only the text of
 * an error does. No rule of the product's comparison is used: all that the adapter reports must be the same text.
 */
export async function differencesOf(copies, survivors, { seed, count, paths }) {
  const { view } = copies;
  const cases = unitsWithCases(view).flatMap(({ unit_id }) => view.read(caseSetRef(unit_id)).cases);
  const known = cases.map(({ input }) => input);
  const code = paths.map((path) => readCodeText(view, currentTree(view), path)).join("\n");
  const changedCode = survivors.flatMap(({ removed, added }) => [...removed, ...added]).join("");
  const items = [...known, ...furtherInputs(known, { code, changedCode, seed, count })].map((input) => ({ input }));

  const answer = async (mutants, batch) => {
    const unguided = batch.map(({ input }) => ({ input, expected: UNANSWERED }));
    return (await copies.mark(mutants, unguided)).map(({ actual }, at) => ({ ...batch[at], actual }));
  };
  const sound = async (batch) => {
    const again = (await answer([], batch.toReversed())).reverse();
    return batch.filter((_, at) => !differs(again[at]));
  };
  const reworded = new Map();
  let compared = 0;
  const found = await sift(survivors, items, {
    linesApart: LINES_APART,
    sound,
    async prepare(batch) {
      const answered = (await answer([], batch)).filter(({ actual }) => !("no_answer" in actual));
      compared += answered.length;
      return answered.map(({ input, actual }) => ({ input, expected: actual }));
    },
    async differing(group, batch) {
      const different = (await answer(group, batch)).filter(differs);
      for (const item of different.filter(isReworded)) reworded.set(patternOf(item), item);
      return different.filter((item) => !isReworded(item));
    },
  });

  const open = () => survivors.filter((mutant) => !found.has(mutant));
  if (view.find(REFS.examPaper) && open().length > 0) {
    const heldOut = await examCheck(copies, "held-out");
    for (const [mutant, { id }] of await heldOut.run(open())) found.set(mutant, { test: id });
  }
  const messages = await sound([...reworded.values()].slice(0, MOST_REWORDED));
  for (const [mutant, item] of await oneByOne(open(), async (one) => (await answer([one], messages)).find(differs)))
    found.set(mutant, { ...item, wording: isReworded(item) });
  return { found, compared };
}

function differs({ expected, actual }) {
  return JSON.stringify(expected) !== JSON.stringify(actual);
}

function isReworded({ expected, actual }) {
  const unworded = ({ message: _message, stderr: _stderr, ...rest }) => rest;
  return !differs({ expected: unworded(expected), actual: unworded(actual) });
}

/** Alike for messages that differ only in the values which they go on to quote. */
function patternOf({ expected, actual }) {
  return [expected, actual].map(({ message, stderr }) => (message ?? stderr ?? "").slice(0, 16)).join("\n");
}
