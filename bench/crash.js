// Kills the demo at 200 seeded points, or with --full-disk fills its disk at 40, and checks that it always resumes to
// the same result. Needs a build. --full-disk mounts a tmpfs: run it as `unshare -Urm node bench/crash.js --full-disk`.
// With --lanes, a generated task of eight units runs at eight jobs in place of the demo, and is killed at 100 points.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import "../test/support/environment.js";
import { servedTariffs } from "./support/tariffs-task.js";

// The tests' helpers import the sources, which Node can load only as built.
const [sources, built] = ["../src/", "../dist/src/"].map((path) => JSON.stringify(new URL(path, import.meta.url)));
const hook = `export const resolve = (name, context, next) =>
  next(name.startsWith("../") ? new URL(name, context.parentURL).href.replace(${sources}, ${built}) : name, context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
const { countsOf, differences, endure, life, outcomeOf, servedDemo } = await import("../test/support/crash.js");

const { values: flags } = parseArgs({
  options: {
    "full-disk": { type: "boolean" },
    lanes: { type: "boolean" },
    points: { type: "string" },
    seed: { type: "string", default: "1" },
  },
});
const POINTS = Number(flags.points ?? (flags["full-disk"] ? 40 : flags.lanes ? 100 : 200));
const WORKERS = flags["full-disk"] ? 1 : 2;
const work = realpathSync(mkdtempSync(join(tmpdir(), "cleanroom-crash-")));

if (flags["full-disk"]) execFileSync("mount", ["-t", "tmpfs", "-o", "size=32m", "tmpfs", work]);
try {
  const reference = await inTask(async (room) => ({ counts: countsOf(await life(room)), outcome: resultOf(room) }));
  const { disk, program } = reference.counts;
  console.log(`Left alone, the task changes the disk ${disk} times, starts ${program} programs and makes`);
  console.log(`${reference.outcome.modelCalls.length} model calls. It ends with ${reference.outcome.stop}.`);
  const runs = (await Promise.all(Array.from({ length: WORKERS }, (_, worker) => runTasks(worker, reference)))).flat();

  const struck = runs.flatMap((run) => run.struck);
  const steps = [...new Set(struck)].map((step) => `${step} ${struck.filter((other) => other === step).length}`);
  console.log(`Faults by step: ${steps.join(", ")}.`);
  console.log(`Model calls made again: ${runs.reduce((sum, run) => sum + run.repeats, 0)} in all.`);
  const sound = runs.filter(({ problems }) => problems.length === 0).length;
  const met = sound === runs.length && reference.outcome.stop === "coverage-complete";
  if (!met) process.exitCode = 1;
  console.log(
    `  ${met ? "met   " : "MISSED"} ${sound} of ${runs.length} runs came through ${struck.length} faults with the same ` +
      `${flags.lanes ? "tree" : "commits"}, a valid journal, and no stored reply asked for again. All must.`,
  );
} finally {
  if (flags["full-disk"]) execFileSync("umount", [work]);
  rmSync(work, { recursive: true, force: true });
}

/** One task after another, each cut short again and again until it ends, so the points spread over the whole run. */
async function runTasks(worker, { counts, outcome }) {
  const runs = [];
  for (let left = POINTS / WORKERS; left > 0; left -= Math.max(1, runs.at(-1).struck.length)) {
    const nextFault = (struck) => (struck < left ? faultAt(`${worker} ${runs.length} ${struck}`, counts) : undefined);
    const run = await inTask(async (room) => {
      const report = await endure(room, nextFault);
      if (report.problems.length === 0) report.problems = differences(outcome, resultOf(room));
      return report;
    });
    console.log([`${run.struck.length} faults, ${run.repeats} calls made again`, ...run.problems].join("\n  MISSED "));
    runs.push(run);
  }
  return runs;
}

function faultAt(point, { disk, program }) {
  const bytes = createHash("sha256").update(`${flags.seed} ${point}`).digest();
  const [place, delay, ...coins] = [0, 2, 4, 6, 8, 10].map((at) => bytes.readUInt16BE(at) / 2 ** 16);
  const upTo = (most) => 1 + Math.floor(place * most);
  const underWay = coins[3] < 0.85;
  if (flags["full-disk"]) return { kind: "fill", underWay, disk: upTo(disk / 8), ballast: join(work, "ballast") };
  const kill = { kind: "kill", underWay, group: coins[0] < 0.5, torn: coins[1] < 0.5 };
  if (coins[2] < 0.15) return { ...kill, program: upTo(program / 12), delayMs: Math.floor(delay ** 3 * 200) };
  return { ...kill, disk: upTo(disk / 20) };
}

/** Lanes may land in any order, so of their commits only the last tree and the subjects must agree. */
function resultOf(room) {
  const outcome = outcomeOf(room);
  if (!flags.lanes) return outcome;
  const commits = outcome.commits.trim().split("\n");
  return {
    ...outcome,
    tree: commits[0].split(" ")[0],
    commits: commits.map((line) => line.replace(/^\S+ /, "")).sort(),
    sessions: outcome.sessions.toSorted(),
    modelCalls: [...new Set(outcome.modelCalls)].sort(),
  };
}

async function inTask(use) {
  const home = mkdtempSync(join(work, "run-"));
  const room = flags.lanes
    ? { ...(await servedTariffs(home, { modules: 8, functions: 2, bands: 6 }, 200)), jobs: 8 }
    : await servedDemo(home);
  try {
    return await use(room);
  } finally {
    await room.server.close();
    rmSync(room.home, { recursive: true, force: true });
  }
}
