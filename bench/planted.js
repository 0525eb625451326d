// Plants small bugs in recorded rebuilds, and counts those that the run's checks notice. Needs a build.
// node bench/planted.js [--only RECORDING]... [--task DIR]... [--count N] [--times N] [--seed TEXT]
// --count is the number of mutants of each rebuild. The oracle gets --times as many inputs as the run fuzzes.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { snapshotOf } from "../dist/src/engine/transaction.js";
import { describeInput, describeOutcome } from "../dist/src/parity/outcomes.js";
import { packagePath } from "../dist/src/support/paths.js";
import { removeTree } from "../dist/src/support/remove-tree.js";
import { printable } from "../dist/src/support/text.js";
import { REFS } from "../dist/src/task/layout.js";
import { loadTask } from "../dist/src/task/task.js";
import { currentTree, visibleFiles } from "../dist/src/workspace/tree.js";
import { Copies } from "./planted-copies.js";
import { judge } from "./planted-judge.js";
import { diffOf, sampleMutants } from "./planted-mutants.js";

const RECORDINGS = ["sqlparse", "shell-quote"];
const LEAST_MUTANTS = 200;
const LEAST_SHARE = 0.95;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    task: { type: "string", multiple: true },
    count: { type: "string", default: "110" },
    times: { type: "string", default: "4" },
    seed: { type: "string", default: "planted" },
  },
});
for (const name of ["count", "times"]) if (!/^[1-9]\d*$/.test(flags[name])) fail(`--${name} takes a whole number.`);

const base = mkdtempSync(join(tmpdir(), "cleanroom-planted-"));
process.on("exit", () => removeTree(base));
process.on("SIGINT", () => process.exit(130));
const results = [];
for (const dir of flags.task ?? []) results.push(...(await plant(dir, resolve(dir))));
for (const name of flags.only ?? (flags.task ? [] : RECORDINGS)) results.push(...(await plant(name, replay(name))));

console.log("\nIn all");
const isMet = summarise(results) >= LEAST_SHARE && results.length >= LEAST_MUTANTS;
console.log(`  ${isMet ? "met   " : "MISSED"} at least ${LEAST_SHARE * 100}%, among at least ${LEAST_MUTANTS} mutants`);
if (!isMet) process.exitCode = 1;

function replay(name) {
  const args = [packagePath("scripts/replay.js"), name, "--base", base, "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1 << 26 });
  const { task_dir, stop, error } = JSON.parse(stdout || "{}");
  if (stop?.id !== "coverage-complete") fail(`${name} does not replay: ${(stop ?? error)?.message ?? stderr}`);
  return task_dir;
}

async function plant(name, dir) {
  const view = viewOf(dir);
  const copies = new Copies(view);
  process.on("exit", () => copies.remove());
  let since = performance.now();
  const say = (text) => {
    console.log(`${text} [${Math.round((performance.now() - since) / 1000)} s]`);
    since = performance.now();
  };
  const { seed } = flags;
  const files = Object.keys(visibleFiles(currentTree(view)));
  const { tool, possible, paths, mutants } = await sampleMutants(view.task.roots.implementation, files, {
    seed,
    count: Number(flags.count),
  });
  say(`\n${name}: ${mutants.length} of the ${possible} mutants that ${tool} makes`);

  const judged = await judge(copies, mutants, { seed, paths, times: Number(flags.times), say }).catch((error) =>
    fail(`${name}: ${error.message}`),
  );
  for (const result of judged) if (!result.check || !result.change) show(result);
  console.log(`\n${name}`);
  summarise(judged);
  return judged;
}

function viewOf(dir) {
  if (!existsSync(dir)) fail(`${dir} does not exist. Name the folder of a finished task.`);
  try {
    const view = snapshotOf(loadTask(dir));
    return view.find(REFS.parity) ? view : fail(`${dir} has no scored code. Name the folder of a finished task.`);
  } catch (error) {
    return fail(error.message);
  }
}

function show({ mutant, check, difference }) {
  const [place, ...diff] = diffOf(mutant);
  const { input, expected, actual, test, wording } = difference ?? {};
  const verdict = wording ? "only a message differs" : difference ? "MISS" : "no difference found";
  const proof = input
    ? [
        `input    ${describeInput(input)}`,
        `rebuild  ${describeOutcome(expected)}`,
        `mutant   ${describeOutcome(actual)}`,
      ]
    : [];
  const lines = [
    `${verdict}${check ? ", though its own tests fail" : ""}: ${place}`,
    ...diff,
    ...[...proof, ...(test ? [`fails ${test}`] : [])].map((it) => `  ${it}`),
  ];
  console.log(`\n${lines.map((line) => `  ${printable(line)}`).join("\n")}`);
}

/** Returns the share of the mutants that change behaviour which were noticed. */
function summarise(judged) {
  const line = (name, among, isNoticed = ({ check }) => check) => {
    const noticed = among.filter(isNoticed).length;
    const share = noticed / (among.length || 1);
    console.log(`  ${name}: ${noticed} of ${among.length} (${(100 * share).toFixed(1)}%)`);
    return share;
  };
  const changing = judged.filter(({ change }) => change === "behaviour");
  const share = line("noticed, of those that change behaviour", changing);
  line("  without the rebuild's own tests", changing, ({ check }) => check && !check.isOwn);
  line("  without fuzzing either", changing, ({ check }) => check && !check.isOwn && !check.isFuzz);
  line(
    "if an error's wording counts as behaviour",
    judged.filter(({ change }) => change),
  );
  line("if every mutant counts", judged);
  return share;
}

function fail(message) {
  console.error(message);
  process.exit(2);
}
