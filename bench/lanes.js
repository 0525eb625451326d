// Rebuilds a generated source of 20,000 lines in 24 units, at eight jobs and at one. The model is scripted and takes a
// fixed time over each reply; the wall, the sandbox, the cases and git are real. Needs a build.
// To look into a miss: --jobs N makes that run alone, --steps prints each step's time, and --delay and --units change it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { execaNode } from "execa";
import "../test/support/environment.js";
import { median, report } from "./support/figures.js";
import { seatOf } from "./support/tariffs.js";
import { servedTariffs } from "./support/tariffs-task.js";

const { values: flags } = parseArgs({
  options: {
    jobs: { type: "string", multiple: true, default: ["8", "1"] },
    delay: { type: "string", default: "5000" },
    units: { type: "string", default: "24" },
    steps: { type: "boolean" },
  },
});
const DELAY_MS = Number(flags.delay);
const SIZE = { modules: Number(flags.units), functions: 12, bands: 22 };
const CLOCKS = { wall: "time", cpu: "CPU time" };
const work = realpathSync(mkdtempSync(join(tmpdir(), "cleanroom-lanes-")));

try {
  const runs = {};
  for (const jobs of flags.jobs) runs[jobs] = await measure(jobs);
  if (runs[1]) reportGrowth(runs[1]);
  if (runs[1] && runs[8]) {
    console.log(`Eight jobs are ${(runs[1].seconds / runs[8].seconds).toFixed(2)} times as fast as one.`);
    report("their time, over that of one", (100 * runs[8].seconds) / runs[1].seconds, 20, "%");
    if (runs[1].tree !== runs[8].tree) throw new Error("The two runs ended with different git trees.");
  }
} finally {
  rmSync(work, { recursive: true, force: true });
}

async function measure(jobs) {
  const { task, server, lines } = await servedTariffs(join(work, jobs), SIZE, DELAY_MS);
  const script = fileURLToPath(new URL("support/timed-run.js", import.meta.url));
  const { stdout } = await execaNode(script, [task.dir, jobs], { stderr: "inherit" }).finally(() => server.close());
  const { stop, steps, seconds, megabytes } = JSON.parse(stdout);
  if (stop.id !== "coverage-complete") throw new Error(`${stop.id}: ${stop.message}`);

  const replies = server.requests.map(({ conversation }) => seatOf(conversation.messages[0].text));
  const sessions = new Set(replies.map(({ id }) => id)).size;
  console.log(
    `--jobs ${jobs}: ${seconds.toFixed(1)} s for ${lines} lines in ${SIZE.modules} units and a foundation, ` +
      `with ${sessions} sessions and ${replies.length} replies of ${DELAY_MS} ms.`,
  );
  report("peak memory", megabytes, 500, "MB");
  if (flags.steps) console.table(steps.map((it) => ({ ...it, wall: Math.round(it.wall), cpu: Math.round(it.cpu) })));
  const tree = execFileSync("git", ["rev-parse", "HEAD^{tree}"], { cwd: task.roots.implementation, encoding: "utf8" });
  return { steps, seconds, replies, tree };
}

/** At one job, all the time from one step's end to the next belongs to the later one's unit. */
function reportGrowth({ steps, replies }) {
  const landed = steps.filter(({ step, unit_id }) => step === "settle" && unit_id !== "unit-foundation");
  const units = landed.map(({ unit_id }) => {
    const own = replies.filter(({ unit }) => unit === unit_id);
    const spent = (clock) =>
      steps.reduce((sum, step, at) => sum + (step.unit_id === unit_id ? step[clock] - steps[at - 1][clock] : 0), 0);
    const sessions = new Set(own.map(({ id }) => id)).size;
    return { wall: (spent("wall") - own.length * DELAY_MS) / sessions, cpu: spent("cpu") / sessions };
  });
  console.log("A session at one job, less the model's delay. Its time includes the commands that the controller runs.");
  // The first unit also pays for what is loaded once, which would hide growth.
  const ends = {
    "last unit over first": [units.slice(-1), units.slice(0, 1)],
    "median of the last three over that of the second to fourth": [units.slice(-3), units.slice(1, 4)],
  };
  for (const [which, groups] of Object.entries(ends)) {
    for (const [clock, name] of Object.entries(CLOCKS)) {
      const [last, first] = groups.map((group) => median(group.map((unit) => unit[clock])));
      report(`${name}, ${which} (${last.toFixed(0)} ms and ${first.toFixed(0)})`, last / first, 2, "times");
    }
  }
}
