// Kills the demo at 200 seeded points, or with --full-disk fills its disk at 40, and checks that it always resumes to
// the same result. Needs a build. --full-disk mounts a tmpfs: run it as `unshare -Urm node bench/crash.js --full-disk`.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import "../test/support/environment.js";

// The tests' helpers import the sources, which Node can load only as built.
const [sources, built] = ["../src/", "../dist/src/"].map((path) => JSON.stringify(new URL(path, import.meta.url)));
const hook = `export const resolve = (name, context, next) =>
  next(name.startsWith("../") ? new URL(name, context.parentURL).href.replace(${sources}, ${built}) : name, context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
const { countsOf, differences, endure, life, outcomeOf, servedDemo } = await import("../test/support/crash.js");

const { values: flags } = parseArgs({
  options: { "full-disk": { type: "boolean" }, seed: { type: "string", default: "1" } },
});
const POINTS = flags["full-disk"] ? 40 : 200;
const LANES = flags["full-disk"] ? 1 : 2;
const work = realpathSync(mkdtempSync(join(tmpdir(), "cleanroom-crash-")));

if (flags["full-disk"]) execFileSync("mount", ["-t", "tmpfs", "-o", "size=32m", "tmpfs", work]);
try {
  const reference = await inDemo(async (room) => ({ counts: countsOf(await life(room)), outcome: outcomeOf(room) }));
  const { disk, program } = reference.counts;
  console.log(`Left alone, the demo changes the disk ${disk} times, starts ${program} programs and makes`);
  console.log(`${reference.outcome.modelCalls.length} model calls. It ends with ${reference.outcome.stop}.`);
  const runs = (await Promise.all(Array.from({ length: LANES }, (_, lane) => runLane(lane, reference)))).flat();

  const struck = runs.flatMap((run) => run.struck);
  const steps = [...new Set(struck)].map((step) => `${step} ${struck.filter((other) => other === step).length}`);
  console.log(`Faults by step: ${steps.join(", ")}.`);
  console.log(`Model calls made again: ${runs.reduce((sum, run) => sum + run.repeats, 0)} in all.`);
  const sound = runs.filter(({ problems }) => problems.length === 0).length;
  const met = sound === runs.length && reference.outcome.stop === "coverage-complete";
  if (!met) process.exitCode = 1;
  console.log(
    `  ${met ? "met   " : "MISSED"} ${sound} of ${runs.length} runs came through ${struck.length} faults with the same ` +
      "commits, a valid journal, and at most one model call made again for each fault. All must.",
  );
} finally {
  if (flags["full-disk"]) execFileSync("umount", [work]);
  rmSync(work, { recursive: true, force: true });
}

/** One task after another, each cut short again and again until it ends, so the points spread over the whole run. */
async function runLane(lane, { counts, outcome }) {
  const runs = [];
  for (let left = POINTS / LANES; left > 0; left -= Math.max(1, runs.at(-1).struck.length)) {
    const nextFault = (struck) => (struck < left ? faultAt(`${lane} ${runs.length} ${struck}`, counts) : undefined);
    const run = await inDemo(async (room) => {
      const report = await endure(room, nextFault);
      if (report.problems.length === 0) report.problems = differences(outcome, outcomeOf(room));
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

async function inDemo(use) {
  const room = await servedDemo(mkdtempSync(join(work, "run-")));
  try {
    return await use(room);
  } finally {
    await room.server.close();
    rmSync(room.home, { recursive: true, force: true });
  }
}
