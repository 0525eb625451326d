// Measures the controller's own time: per tool call, per iteration as a task grows, and at start-up. Needs a build.
// Name parts to run only those: `tasks`, `start-up`. Seats are filled by a generated replay; all else is real.
// The covered units of each task are clones of one real unit (support/late-task.js), and the original is tiny in both.
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, report } from "./support/figures.js";
import { iterate, lateTask } from "./support/late-task.js";

const ITERATIONS = 7;
const ROUNDS_OF_CALLS = 125;
const LATE_ROUNDS = 25;
const CLOCKS = { wall: "time", cpu: "CPU time of the controller's process" };

const parts = { tasks: measureTasks, "start-up": measureStartUp };
const work = realpathSync(mkdtempSync(join(tmpdir(), "cleanroom-controller-speed-")));
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
} finally {
  rmSync(work, { recursive: true, force: true });
}

async function measureTasks() {
  const calls = Array.from({ length: ROUNDS_OF_CALLS }, (_, round) => roundOfCalls(round)).flat();
  // One iteration before those that count, which fills a run's caches, and one after them for the long session.
  const small = await lateTask(join(work, "small"), 50, ITERATIONS + 2);
  const large = await lateTask(join(work, "large"), 500, ITERATIONS + 2, calls);

  const [few, many] = [await iterationsOf(small), await iterationsOf(large)];
  console.log(`An iteration late in a task, the median of ${ITERATIONS} in one run.`);
  for (const [clock, name] of Object.entries(CLOCKS)) {
    const [of50, of500] = [few, many].map((spans) => median(spans.map((span) => span[clock])));
    report(`${name}, 500 units (${of500.toFixed(0)} ms) over 50 (${of50.toFixed(0)} ms)`, of500 / of50, 2, "times");
  }

  const turns = await spansOf(
    large,
    1,
    ({ type, session_id }) => type === "tool.called" && session_id.startsWith("implement."),
  );
  const late = turns.slice(0, calls.length - 1).slice(-4 * LATE_ROUNDS);
  console.log(
    `A turn of one call, at the end of a session of ${calls.length} in the task of 500. Medians of ${LATE_ROUNDS}.`,
  );
  for (const tool of new Set(calls.map(([name]) => name))) {
    const own = late.filter(({ entry }) => entry.tool === tool);
    for (const [clock, name] of Object.entries(CLOCKS))
      report(`${tool}, ${name}`, median(own.map((span) => span[clock])), 15, "ms");
  }
}

function roundOfCalls(round) {
  const path = "code/src/notes.txt";
  const content = Array.from({ length: 200 }, (_, line) => `Round ${round} has a line with the number ${line}.\n`).join(
    "",
  );
  return [
    ["write_file", { path, content }],
    ["read_file", { path }],
    ["edit_file", { path, old_text: "number 100.", new_text: "number one hundred." }],
    ["list_files", round % 2 ? { path: "code" } : {}],
  ];
}

/** From the end of one iteration to the end of the next. */
function iterationsOf(task) {
  return spansOf(task, ITERATIONS + 1, ({ type }) => type === "iteration.ended");
}

/** Runs some iterations, and returns the milliseconds that lead up to each marking journal entry from the one before. */
async function spansOf(task, iterations, marks) {
  const stamps = [];
  task.store.subscribe((entry) => {
    if (!marks(entry)) return;
    const { user, system } = process.cpuUsage();
    stamps.push({ entry, wall: performance.now(), cpu: (user + system) / 1000 });
  });
  await iterate(task, iterations);
  return stamps
    .slice(1)
    .map(({ entry, wall, cpu }, at) => ({ entry, wall: wall - stamps[at].wall, cpu: cpu - stamps[at].cpu }));
}

function measureStartUp() {
  const cli = fileURLToPath(new URL("../bin/run.js", import.meta.url));
  const base = ["--base", join(work, "demo")];
  const time = (args) => {
    const start = performance.now();
    execFileSync(process.execPath, args, { stdio: "pipe" });
    return performance.now() - start;
  };
  time([cli, "demo", ...base]);
  const rounds = Array.from({ length: 11 }, () =>
    [
      ["-e", "0"],
      [cli, "--help"],
      [cli, "status", ...base],
    ].map(time),
  );
  const [bare, help, status] = [0, 1, 2].map((at) => median(rounds.map((round) => round[at])));
  console.log(
    `Start-up over that of \`node -e 0\` (${bare.toFixed(0)} ms). Medians of ${rounds.length} alternating runs.`,
  );
  report(`--help (${help.toFixed(0)} ms)`, help / bare, 6, "times");
  report(`status (${status.toFixed(0)} ms)`, status / bare, 10, "times");
}
