import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { transcriptOf } from "../../src/engine/spending.js";
import { runTask } from "../../src/runner/run.js";
import { packagePath } from "../../src/support/paths.js";
import { shellLine } from "../../src/support/text.js";
import { loadTask } from "../../src/task/task.js";
import { cleanroom } from "../support/cli.js";
import { DEMO, demoTask, ORIGINAL, recording } from "../support/demo.js";
import { tempFolder } from "../support/files.js";
import { readTree, scriptedTask } from "../support/scripted.js";

const standIn = (notes) =>
  `agent:${shellLine([process.execPath, packagePath("test", "support", "stand-in.js"), DEMO, notes])}`;

test("one unattended command gives each session of the demo to a fresh agent in an empty folder", async () => {
  const base = tempFolder();
  const notes = join(base, "notes");
  const { exitCode, json } = await cleanroom(["demo", "--model", standIn(notes), "--json"], {
    env: { CLEAN_ROOM_BASE: base },
  });
  expect([exitCode, json.stop.id, json.replay]).toEqual([0, "coverage-complete", false]);

  const seen = readFileSync(notes, "utf8").trim().split("\n").map(JSON.parse);
  expect(seen.map(({ session }) => session)).toEqual(recording().sessions);
  expect(new Set(seen.map(({ pid }) => pid)).size).toBe(seen.length);
  for (const { files, servers, env, tools, session } of seen) {
    expect([files, servers]).toEqual([[], ["cleanroom"]]);
    for (const path of [base, ORIGINAL]) expect(JSON.stringify(env)).not.toContain(path);
    expect(tools.includes("run_check")).toBe(/^(implement|polish)/.test(session));
  }
  expect(JSON.stringify(readTree(loadTask(json.task_dir).roots.clean))).not.toContain("stand-in");
});

test("a usage limit is a stop, and a fresh agent goes on in the same session", async () => {
  const base = tempFolder();
  const notes = join(base, "notes");
  writeFileSync(`${notes}.limit`, "");
  const task = demoTask(base, { model: standIn(notes) });
  const stop = await runTask(task, { mode: "attended" });
  expect(stop).toMatchObject({
    id: "provider-unavailable",
    message: expect.stringMatching(/usage limit.*resets at 3pm/s),
  });
  expect(stop.next_command).toContain("resume");
  expect(transcriptOf(task, "decompose.1").exchanges).toHaveLength(1);

  rmSync(`${notes}.limit`);
  expect((await runTask(task, {})).id).toBe("approval-needed");
  expect(transcriptOf(task, "decompose.1").end.kind).toBe("submitted");
});

test.each([
  ["agent:no-such-program-here", /not found/],
  ["agent:true", /without calling a tool/],
  ["agent:echo not logged in; exit 7", /exited with 7.*not logged in/s],
])("%s stops the run, and uses up no attempt", async (model, message) => {
  const room = await scriptedTask({ model });
  expect(await room.run()).toMatchObject({ id: "provider-unavailable", message: expect.stringMatching(message) });
  expect(room.events("session.ended")).toEqual([]);
});

test("an interrupt ends the agent", async () => {
  const pidFile = join(tempFolder(), "pid");
  const room = await scriptedTask({ model: `agent:echo $$ > ${pidFile}; exec sleep 600` });
  const abort = new AbortController();
  const running = room.run({ signal: abort.signal });
  await expect.poll(() => readFileSync(pidFile, "utf8"), { timeout: 60_000 }).toMatch(/\d\n/);
  abort.abort();
  expect((await running).id).toBe("interrupted");
  // Its parent was ended with it, so it may be yet to be reaped.
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", readFileSync(pidFile, "utf8").trim()], { encoding: "utf8" });
  expect(stdout).toMatch(/^\s*(Z|$)/);
});
