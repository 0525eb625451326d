// The checks that a run applies to its code, each as far as the unmutated code passes it.
import { answered, unitsWithCases, withOutcomes } from "../dist/src/checks/case-sets.js";
import { sitPart } from "../dist/src/checks/exam.js";
import { fuzzCases, storedCases } from "../dist/src/checks/rescore.js";
import { commandsOf, noneFailed, OutputLeak, runCommands } from "../dist/src/checks/verification.js";
import { missingFrom } from "../dist/src/parity/surface/missing.js";
import { readSurface } from "../dist/src/parity/surface/read.js";
import { caseSetRef, REFS } from "../dist/src/task/layout.js";
import { oneByOne, sift } from "./planted-sift.js";

/** Most mutants fail at once, and one that loops costs two seconds a case. So a few cases go first. */
const FIRST_CASES = 6;

/** In the order in which they are tried. `run` takes mutants, and returns a map whose keys are those that it notices. */
export async function checksOf(copies) {
  const { view } = copies;
  const sets = unitsWithCases(view).map(({ unit_id }) => [unit_id, view.read(caseSetRef(unit_id)).cases]);
  const stored = sets.flatMap((set) => storedCases(...set));
  const checks = await Promise.all([
    caseCheck(copies, stored),
    view.original.isStrict && view.find(REFS.surface) && surfaceCheck(copies),
    view.find(REFS.examPaper) && examCheck(copies, "repair"),
    fuzzCheck(copies, sets),
    testCheck(copies),
  ]);
  return checks.filter(Boolean);
}

async function caseCheck(copies, cases) {
  const passing = (await copies.mark([], cases)).filter(({ passed }) => passed);
  if (passing.length === 0) throw new Error("The unmutated code passes no case, so no mutant can be judged.");
  const calls = passing.filter(({ input }) => "calls" in input);
  const stride = Math.ceil(calls.length / FIRST_CASES);
  const batches = [
    calls.filter((_, at) => at % stride === 0),
    calls.filter((_, at) => at % stride !== 0),
    passing.filter(({ input }) => "script" in input),
    passing.filter(({ input }) => "argv" in input),
  ];
  const fails = async (mutant) => {
    for (const batch of batches) if ((await copies.mark([mutant], batch)).some(({ passed }) => !passed)) return true;
    return false;
  };
  return { name: "visible and sealed cases", size: passing.length, run: (mutants) => oneByOne(mutants, fails) };
}

async function surfaceCheck(copies) {
  const wanted = copies.view.read(REFS.surface);
  const missingIn = (mutants) =>
    copies.withShipped(mutants, async ({ subject }) => {
      const found = await readSurface(subject);
      return missingFrom(wanted, "not_loaded" in found ? { ...wanted, entries: [] } : found).map(({ text }) => text);
    });
  const known = new Set(await missingIn([]));
  const fails = async (mutant) => (await missingIn([mutant])).some((text) => !known.has(text));
  return { name: "names of the surface", size: wanted.entries.length, run: (mutants) => oneByOne(mutants, fails) };
}

export async function examCheck(copies, part) {
  const sit = (mutants) => sitPart(copies.fresh(mutants), copies.view.read(REFS.examPaper), part);
  const passing = new Set((await sit([])).flatMap(({ id, passed }) => (passed ? id : [])));
  const failure = async (mutant) => (await sit([mutant])).find(({ id, passed }) => !passed && passing.has(id));
  return { name: `tests of the exam's ${part} part`, size: passing.size, run: (mutants) => oneByOne(mutants, failure) };
}

/** The inputs of each unit's last scoring. Only where a mutant fails is the original asked twice, as a run always does. */
async function fuzzCheck(copies, sets) {
  const { view } = copies;
  const original = Object.create(view.original);
  original.confirm = async (inputs) => inputs.map(() => ({ returns: null }));
  const items = [];
  for (const set of sets) items.push(...(await fuzzCases({ ...view, original }, view.read(REFS.parity), ...set)));
  const trial = {
    linesApart: 0,
    prepare: async (batch) => withOutcomes(view, batch, await view.original.answer(batch.map(({ input }) => input))),
    differing: async (group, batch) => (await copies.mark(group, batch)).filter(({ passed }) => !passed),
    sound: async (batch) => (await copies.mark([], await answered(view, batch))).filter(({ passed }) => passed),
  };
  return { name: "fuzzed inputs", size: items.length, isFuzz: true, run: (mutants) => sift(mutants, items, trial) };
}

async function testCheck(copies) {
  const commands = commandsOf({ ...copies.view, lane: { whole: true } });
  const results = await runCommands(copies.fresh([]), commands);
  const passing = commands.filter((_, at) => results[at].status === "passed");
  const fails = async (mutant) => {
    const code = copies.fresh([mutant]);
    for (const command of passing) if (!noneFailed(await runCommands(code, [command]).catch(noResults))) return true;
    return false;
  };
  const run = (mutants) => oneByOne(mutants, fails);
  return { name: "commands of the rebuild's own tests", size: passing.length, isOwn: true, run };
}

/** Output that the gate stops says nothing of the mutant. */
function noResults(error) {
  if (error instanceof OutputLeak) return [];
  throw error;
}
