import { expect, test } from "vitest";
import { createReplayTask } from "../src/admin/replay.js";
import { runTask } from "../src/runner/run.js";
import { packagePath } from "../src/support/paths.js";
import { REFS } from "../src/task/layout.js";
import { summarize } from "../src/views/summary.js";
import { cleanroom } from "./support/cli.js";
import { DEMO, ORIGINAL, recording } from "./support/demo.js";
import { tempFolder } from "./support/files.js";

test("a recording of format 1 replays with its own steps, and is the target on which the recorded evaluation replays", async () => {
  const base = tempFolder();
  const task = createReplayTask(packagePath("fixtures", "recordings", "bytes-format-1"), { base, sources: [ORIGINAL] });
  expect((await runTask(task, { mode: "unattended" })).id).toBe("coverage-complete");
  expect(summarize(task).parity.holdout).toMatchObject({ passed: 154, total: 154 });

  const recorded = (file = "") => packagePath("fixtures", "recordings", "newcomer", file);
  const run = async (...args) => (await cleanroom(["eval", ...args, "--base", base, "--json"])).json;
  const inputs = ["--task", task.id, "--prompt", recorded("prompt.md"), "--rubric", recorded("rubric.yaml")];
  expect((await run("run", ...inputs, "--model", `replay:${recorded()}`)).stop.id).toBe("finished");
  expect((await run("change", "--requirement", recorded("change.md"))).stop.id).toBe("finished");
  const { dimensions, transcript } = await run("report");
  const having = (wanted) => dimensions.filter(({ verdict }) => verdict === wanted).map(({ id }) => id);
  expect(having("FAIL")).toEqual([
    "planning_checkpoint",
    "order.plan_before_code",
    "order.checkpoint_before_release",
    "CHG-001.planning",
  ]);
  expect([having("PASS").length, transcript.status]).toEqual([16, "complete"]);
});

test("a replay on the wrong source names the digest that was expected and the one that was found", async () => {
  const task = createReplayTask(DEMO, { base: tempFolder(), sources: [packagePath("node_modules", "ms")] });
  const { id, message } = await runTask(task, { mode: "unattended" });
  expect(id).toBe("replay-diverged");
  expect(message).toContain(recording().source_digest);
  expect(message).toContain(task.store.read(REFS.index).source_digest);
});
