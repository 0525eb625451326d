// Replays each recorded run and prints its parity, then the recorded evaluation and its verdicts. Needs a build.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parityLines } from "../dist/src/parity/tally.js";
import { packagePath } from "../dist/src/support/paths.js";
import { fitnessLines } from "../dist/src/views/shortfalls.js";

const RUNS = "demo humanize-plus cookie ini qs num2words shell-quote sqlparse libcsv json-server cjson chardet".split(
  " ",
);

const base = mkdtempSync(join(tmpdir(), "cleanroom-real-runs-"));
const run = (script, ...args) => {
  const { stdout, stderr } = spawnSync(process.execPath, [packagePath(script), ...args, "--base", base, "--json"], {
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  return stdout ? JSON.parse(stdout) : { error: { message: stderr } };
};
const ended = (name, { stop, error }, expected) => {
  console.log(`${name}: ${stop?.id ?? error?.message}`);
  if (stop?.id !== expected) process.exitCode = 1;
};

try {
  const target = run("scripts/replay.js", "bytes-format-1");
  ended("bytes-format-1", target, "coverage-complete");
  for (const name of RUNS) {
    const result = name === "demo" ? run("bin/run.js", name) : run("scripts/replay.js", name);
    ended(name, result, "coverage-complete");
    for (const line of [
      `${result.units?.length} units, ${result.iterations} iterations`,
      ...parityLines(result.parity),
      ...(result.stop ? fitnessLines(result) : []),
    ])
      console.log(`  ${line}`);
  }

  const recorded = (file = "") => packagePath("fixtures", "recordings", "newcomer", file);
  const inputs = ["--task", target.task_id, "--prompt", recorded("prompt.md"), "--rubric", recorded("rubric.yaml")];
  run("bin/run.js", "eval", "run", ...inputs, "--model", `replay:${recorded()}`);
  ended("newcomer", run("bin/run.js", "eval", "change", "--requirement", recorded("change.md")), "finished");
  for (const { id, verdict, failure } of run("bin/run.js", "eval", "report").dimensions ?? [])
    console.log(`  ${verdict.padEnd(10)} ${id}${failure ? ` (${failure.cause})` : ""}`);
} finally {
  rmSync(base, { recursive: true, force: true });
}
