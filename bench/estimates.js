// Sets the estimate at `init` beside each real run, and exits 1 if one is off by more than a factor of 1.5 in sessions
// or tokens: node bench/estimates.js [FILE]. Rows come from `run-figures.js --json`. Needs a build, and no network.
// A row without `tokens` is of a run whose transcripts are gone. One with `unforeseen` is shown, and fails nothing.
import { readFileSync } from "node:fs";
import { packagePath } from "../dist/src/support/paths.js";
import { estimateOf } from "../dist/src/views/estimate.js";
import { sum } from "../dist/src/views/estimate-model.js";
import { roughly } from "../dist/src/views/estimate-words.js";
import { PRICED_AS } from "./support/run-row.js";

const FACTOR = 1.5;

const runs = readFileSync(process.argv[2] ?? packagePath("fixtures", "recordings", "figures.jsonl"), "utf8")
  .split("\n")
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line))
  .map((row) => ({ row, estimate: estimateAtInit(row) }));
const measured = runs.filter(({ row }) => row.tokens);

console.log(`Estimate / actual (their ratio). Dollars are at the price of ${PRICED_AS}.`);
console.table(Object.fromEntries(runs.map((run) => [run.row.name, columnsOf(run)])));
console.log("Actual tokens over estimated ones, by role. A new fit multiplies the role's figures by this.");
for (const { role } of measured[0]?.estimate.roles ?? [])
  console.log(`  ${scaleOf(role, measured).toFixed(2)} ${role}`);

if (measured.length === 0) fail("No run has tokens to compare.");
for (const { row, estimate } of runs) {
  const ratios = { sessions: estimate.likely_sessions / row.sessions };
  if (row.tokens) ratios.tokens = estimate.tokens.expected / row.tokens;
  for (const [what, ratio] of Object.entries(ratios)) {
    if (ratio <= FACTOR && ratio >= 1 / FACTOR) continue;
    const miss = `${row.name}: the estimate is ${ratio.toFixed(2)} times its ${what}`;
    if (row.unforeseen) console.log(`Known miss, ${miss}, since ${row.unforeseen}.`);
    else fail(`MISSED ${miss}.`);
  }
}

/** The product's own estimate, for a new task that has only the row's facts. */
function estimateAtInit({ workflow, pipeline, original: { evidence, files, code, batches } }) {
  const index = {
    files: Object.entries(code).map(([language, [lines, estimated_tokens]]) => ({
      category: "code",
      language,
      metrics: { lines, estimated_tokens },
    })),
    recommended_batches: batches.map((estimated_tokens) => ({ estimated_tokens })),
    sealed: evidence === "source" ? undefined : { evidence, files: Array(files) },
  };
  const model_preferences = { default_model: PRICED_AS, role_overrides: [], domain_overrides: {}, prices: {} };
  const config = { pipeline, original: { evidence }, model_preferences };
  const manifest = { units: [], controller_policy: { workflow }, initialization_snapshot: config };
  return estimateOf({ store: { peek: () => undefined } }, { index, manifest, config });
}

function columnsOf(run) {
  const { row, estimate } = run;
  const beside = (guess, actual, words = String) =>
    actual ? `${words(guess)} / ${words(actual)} (${(guess / actual).toFixed(2)})` : "";
  return {
    units: `${estimate.units} / ${row.units}`,
    sessions: beside(estimate.likely_sessions, row.sessions),
    chain: beside(estimate.longest_chain, row.longest_chain),
    tokens: beside(estimate.tokens.expected, row.tokens, roughly),
    "left out": row.tokens ? (fittedWithout(run) / row.tokens).toFixed(2) : "",
    output: beside(sum(estimate.roles.map(({ output_tokens }) => output_tokens)), row.output_tokens, roughly),
    dollars: beside(estimate.cost_usd.expected, row.cost_usd, (usd) => usd.toFixed(2)),
  };
}

/** The run's tokens, with each role's figures fitted to the other runs alone. */
function fittedWithout(run) {
  const others = measured.filter((other) => other !== run);
  return sum(run.estimate.roles.map(({ role, tokens }) => tokens * scaleOf(role, others)));
}

function scaleOf(role, some) {
  const actual = some.flatMap(({ row }) => row.roles[role] ?? []);
  const estimated = some.flatMap(({ estimate }) => estimate.roles.filter((one) => one.role === role));
  return (
    sum(actual.map(({ fresh, repeated, output }) => fresh + repeated + output)) /
    sum(estimated.map(({ tokens }) => tokens))
  );
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}
