// Plants small bugs in recorded rebuilds, and counts those that the run's checks notice. Needs a build.
// node bench/planted.js [--only RECORDING]... [--task DIR]... [--count N] [--inputs N] [--seed TEXT] [--as-thorough]
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { snapshotOf } from "../dist/src/engine/transaction.js";
import { describeInput, describeOutcome } from "../dist/src/parity/outcomes.js";
import { packagePath } from "../dist/src/support/paths.js";
import { removeTree } from "../dist/src/support/remove-tree.js";
import { printable } from "../dist/src/support/text.js";
import { loadTask } from "../dist/src/task/task.js";
import { currentTree, visibleFiles } from "../dist/src/workspace/tree.js";
import { checksOf, tryMutant } from "./planted-checks.js";
import { diffOf, sampleMutants } from "./planted-mutants.js";
import { differencesOf, inPairs } from "./planted-oracle.js";

const RECORDINGS = ["sqlparse", "shell-quote"];
const LEAST_MUTANTS = 200;
const LEAST_SHARE = 0.95;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    task: { type: "string", multiple: true },
    count: { type: "string", default: "110" },
    inputs: { type: "string", default: "20000" },
    seed: { type: "string", default: "planted" },
    "as-thorough": { type: "boolean" },
  },
});
for (const name of ["count", "inputs"]) if (!/^[1-9]\d*$/.test(flags[name])) fail(`--${name} takes a whole number.`);

const base = mkdtempSync(join(tmpdir(), "cleanroom-planted-"));
process.on("exit", () => removeTree(base));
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
  const started = performance.now();
  const view = viewOf(dir);
  const { seed } = flags;
  const files = Object.keys(visibleFiles(currentTree(view)));
  const { tool, possible, paths, mutants } = await sampleMutants(view.task.roots.implementation, files, {
    seed,
    count: Number(flags.count),
  });
  console.log(`\n${name}: ${mutants.length} of the ${possible} mutants that ${tool} makes`);

  const checks = await checksOf(view);
  const tried = await inPairs(mutants, (mutant) => tryMutant(view, checks, mutant));
  for (const check of checks) {
    const noticed = tried.filter((result) => result.check === check).length;
    console.log(`  ${String(noticed).padStart(4)} first noticed by ${check.name} (unmutated: ${check.size})`);
  }

  const survivors = tried.filter(({ check }) => !check).map(({ mutant }) => mutant);
  const { found, compared } = await differencesOf(view, survivors, { seed, count: Number(flags.inputs), paths });
  const judged = tried.map((result) => ({ ...result, difference: found.get(result.mutant) }));
  for (const { mutant, check, difference } of judged) if (!check) show(mutant, difference);
  console.log(
    `\n  ${compared} inputs compared for the survivors; ${Math.round((performance.now() - started) / 1000)} s`,
  );
  summarise(judged);
  return judged;
}

/** With `--as-thorough`, a task of an earlier workflow is fuzzed as a new one would be. */
function viewOf(dir) {
  const view = snapshotOf(loadTask(dir));
  if (!flags["as-thorough"]) return view;
  const state = structuredClone(view.state);
  state.manifest.controller_policy.workflow = 3;
  return { ...view, state };
}

function show(mutant, difference) {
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
    `${verdict}: ${place}`,
    ...diff,
    ...[...proof, ...(test ? [`fails ${test}`] : [])].map((it) => `  ${it}`),
  ];
  console.log(`\n${lines.map((line) => `  ${printable(line)}`).join("\n")}`);
}

/** Returns the share of the mutants that change behaviour which were noticed. */
function summarise(judged) {
  const count = (test) => judged.filter(test).length;
  const noticed = count(({ check }) => check);
  const changing = noticed + count(({ difference }) => difference && !difference.wording);
  const reworded = count(({ difference }) => difference?.wording);
  const line = (name, part, whole) =>
    console.log(`  ${name}: ${part} of ${whole} (${((100 * part) / (whole || 1)).toFixed(1)}%)`);
  line("noticed, of those that change behaviour", noticed, changing);
  line(
    "  without the rebuild's own tests",
    count(({ check }) => check && !check.isOwn),
    changing,
  );
  line(
    "  and sent back under the threshold",
    count(({ sentBack }) => sentBack),
    changing,
  );
  line("if an error's wording counts as behaviour", noticed, changing + reworded);
  line("if every survivor counts as a miss", noticed, judged.length);
  return noticed / changing;
}

function fail(message) {
  console.error(message);
  process.exit(2);
}
