// A finished task whose code has been edited, and the checks of a run on it.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { unitsWithCases } from "../dist/src/checks/case-sets.js";
import { withMarker } from "../dist/src/checks/marking.js";
import { fuzzCases, storedCases } from "../dist/src/checks/rescore.js";
import { allPassed, commandsOf, runCommands } from "../dist/src/checks/verification.js";
import { isThorough } from "../dist/src/engine/snapshot.js";
import { sha256 } from "../dist/src/support/hash.js";
import { removeTree } from "../dist/src/support/remove-tree.js";
import { caseSetRef, REFS } from "../dist/src/task/layout.js";
import { currentTree } from "../dist/src/workspace/tree.js";
import { withEdits } from "./planted-mutants.js";

/** Most mutants fail at once, and one that loops costs two seconds a case. So a few cases go first. */
const FIRST_CASES = 12;

/** Lends `work` the task as it would be if its builders had written these edits. The task itself stays as it is. */
export async function withMutants(view, edits, work) {
  mkdirSync(join(view.task.dir, "scratch"), { recursive: true });
  const dir = mkdtempSync(join(view.task.dir, "scratch", "planted-"));
  const implementation = join(dir, "code");
  try {
    cpSync(view.task.roots.implementation, implementation, {
      recursive: true,
      filter: (path) => basename(path) !== ".git",
    });
    const tree = currentTree(view);
    for (const path of new Set(edits.map(({ path }) => path))) {
      const own = edits.filter((edit) => edit.path === path);
      const text = withEdits(readFileSync(join(implementation, path), "utf8"), own);
      writeFileSync(join(implementation, path), text);
      tree.files[path] = sha256(text);
    }
    const find = (ref) => (ref === REFS.codeTree ? tree : view.find(ref));
    const task = { ...view.task, dir, roots: { ...view.task.roots, implementation } };
    return await work({ ...view, task, find, read: (ref) => find(ref) ?? view.read(ref) });
  } finally {
    removeTree(dir);
  }
}

/**
 * The run's checks, each as far as it passes on the unmutated code. `run` says whether a mutant fails it, and whether
 * by enough to be sent back. The rebuild's own tests come last, so that what needs them can be counted apart.
 */
export async function checksOf(view) {
  const sets = unitsWithCases(view).map(({ unit_id }) => [unit_id, view.read(caseSetRef(unit_id)).cases]);
  const fuzzed = [];
  for (const set of sets) fuzzed.push(...(await fuzzCases(view, view.read(REFS.parity), ...set)));
  const stored = sets.flatMap((set) => storedCases(...set));
  return [
    await caseCheck(view, "visible and sealed cases", stored),
    await caseCheck(view, "fuzzed inputs", fuzzed),
    ...(isThorough(view.state) && view.find(REFS.examination) ? [await packageCheck(view)] : []),
    await testCheck(view),
  ];
}

async function caseCheck(view, name, cases) {
  const marked = await withMarker(view, (mark) => mark(cases));
  const passing = cases.filter((_, at) => marked[at].passed);
  const calls = passing.filter(({ input }) => "calls" in input);
  const stride = Math.ceil(calls.length / FIRST_CASES);
  const batches = [
    calls.filter((_, at) => at % stride === 0),
    calls.filter((_, at) => at % stride !== 0),
    passing.filter(({ input }) => !("calls" in input)),
  ];
  const groupOf = ({ unit_id, trial }) => `${unit_id} ${trial}`;
  const isTooMany = (failures) =>
    failures.some((failure) => {
      const among = (list) => list.filter((one) => groupOf(one) === groupOf(failure)).length;
      const share = (among(passing) - among(failures)) / among(cases);
      return failure.trial === "visible" || share < view.goal.parity_policy.threshold;
    });
  const run = (mutant) =>
    withMarker(mutant, async (mark) => {
      const failures = [];
      for (const batch of batches) {
        failures.push(...(await mark(batch)).filter(({ passed }) => !passed));
        if (isTooMany(failures)) return { noticed: true, sentBack: true };
      }
      return { noticed: failures.length > 0, sentBack: false };
    });
  return { name, size: `${passing.length} of ${cases.length} pass`, run };
}

async function packageCheck(view) {
  const { examinePackage } = await import("../dist/src/checks/examination.js");
  const faultsOf = async (code) => {
    const { missing, exam } = (await examinePackage(code, "repair")).examination;
    return [...(missing ?? []), ...(exam?.failures.map(({ id }) => id) ?? [])];
  };
  const known = new Set(await withMutants(view, [], faultsOf));
  const run = async (mutant) => outright((await faultsOf(mutant)).some((fault) => !known.has(fault)));
  return { name: "surface and exam", size: `${known.size} faults`, run };
}

async function testCheck(view) {
  const commands = commandsOf({ ...view, lane: { whole: true } });
  const results = await withMutants(view, [], (code) => runCommands(code, commands));
  const passing = commands.filter((_, at) => results[at].status === "passed");
  const run = async (mutant) => {
    for (const command of passing) if (!allPassed(await runCommands(mutant, [command]))) return outright(true);
    return outright(false);
  };
  return { name: "own tests", size: `${passing.length} of ${commands.length} commands pass`, run, isOwn: true };
}

function outright(failed) {
  return { noticed: failed, sentBack: failed };
}

/** `check` is the first that notices. Later ones run only until one would send the code back. */
export function tryMutant(view, checks, mutant) {
  return withMutants(view, [mutant], async (code) => {
    let first;
    for (const check of checks) {
      const { noticed, sentBack } = await check.run(code);
      if (noticed) first ??= check;
      if (sentBack) return { mutant, check: first, sentBack };
    }
    return { mutant, check: first, sentBack: false };
  });
}
