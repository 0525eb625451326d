// Times `cleanroom hook` against `node -e 0`, in a real seat of the demo. Needs a build.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDemoTask } from "../dist/src/admin/replay.js";
import { runTask } from "../dist/src/runner/run.js";
import { seatEnv } from "../dist/src/runner/seat-env.js";
import { packagePath } from "../dist/src/support/paths.js";
import { median, report } from "./support/figures.js";

const ROUNDS = 31;
const base = mkdtempSync(join(tmpdir(), "cleanroom-hook-speed-"));
try {
  const task = createDemoTask({ base, play: "implementer" });
  const { token } = await runTask(task, { mode: "unattended" });
  const env = { PATH: process.env.PATH, ...(await seatEnv(task, token)) };
  const time = (args, status, event) => {
    const start = performance.now();
    const result = spawnSync(process.execPath, args, { env, input: JSON.stringify(event) });
    if (result.status !== status) throw new Error(`It exited with ${result.status}: ${result.stderr}`);
    return performance.now() - start;
  };
  const hook = (status, command) =>
    time([packagePath("bin", "run.js"), "hook"], status, {
      tool_name: "Bash",
      tool_input: { command },
      cwd: task.roots.implementation,
    });
  const rounds = Array.from({ length: ROUNDS }, () => [
    time(["-e", "0"], 0),
    hook(0, "grep -r x ."),
    hook(2, `cat ${task.dir}/task.json`),
  ]);
  const [bare, allowed, denied] = [0, 1, 2].map((at) => median(rounds.map((round) => round[at])));
  console.log(
    `Medians of ${ROUNDS}: node -e 0 ${bare.toFixed(0)} ms, allowed ${allowed.toFixed(0)} ms, denied ${denied.toFixed(0)} ms.`,
  );
  report("an allowed call, over node -e 0", allowed / bare, 5, "times");
  report("a denied and journaled call, over node -e 0", denied / bare, 5, "times");
} finally {
  rmSync(base, { recursive: true, force: true });
}
