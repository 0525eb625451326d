import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { transcriptOf } from "../../src/engine/spending.js";
import { exportRecording } from "../../src/runner/recording.js";
import { packagePath } from "../../src/support/paths.js";
import { shellLine } from "../../src/support/text.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { COUNTING, readTree, scriptedTask, turnsFor } from "../support/scripted.js";

const standIn = (recording, notes) =>
  `agent:${shellLine([process.execPath, packagePath("test", "support", "stand-in.js"), recording, notes])}`;

test("one unattended command gives each session to a fresh agent in an empty folder", async () => {
  const tiny = { units: [COUNTING], config: { pipeline: { polish: false } } };
  const [recording, notes] = ["recording", "notes"].map((name) => join(tempFolder(), name));
  const recorded = await scriptedTask(tiny);
  await recorded.run();
  await exportRecording(recorded.task, recording);

  const room = await scriptedTask({ ...tiny, model: standIn(recording, notes) });
  const { exitCode, json } = await cleanroom(["run", "--unattended", "--task", room.task.dir, "--json"], {
    env: { CLEAN_ROOM_BASE: join(room.home, "tasks") },
  });
  expect([exitCode, json.stop.id, json.replay]).toEqual([0, "coverage-complete", false]);

  const seen = readFileSync(notes, "utf8").trim().split("\n").map(JSON.parse);
  expect(seen.map(({ session }) => session)).toEqual(recorded.sessions());
  expect(new Set(seen.map(({ pid }) => pid)).size).toBe(seen.length);
  for (const { files, servers, env, tools, session } of seen) {
    expect([files, servers]).toEqual([[], ["cleanroom"]]);
    expect(JSON.stringify(env)).not.toContain(room.home);
    expect(tools.includes("run_check")).toBe(/^(implement|polish)/.test(session));
  }
  expect(JSON.stringify(readTree(room.task.roots.clean))).not.toContain("stand-in");
});

test("a usage limit is a stop, and a fresh agent goes on in the same session", async () => {
  const calls = turnsFor("Session decompose.1. ")
    .flat()
    .map((call) => ({ tool: call.name, arguments: call.arguments }));
  const recording = writeTree(tempFolder(), { "sessions/decompose.1.json": JSON.stringify({ calls }) });
  const notes = join(recording, "notes");
  writeFileSync(`${notes}.limit`, "");
  const { task, run } = await scriptedTask({ model: standIn(recording, notes) });
  const stop = await run({ mode: "attended" });
  expect(stop).toMatchObject({
    id: "provider-unavailable",
    message: expect.stringMatching(/usage limit.*resets at 3pm/s),
  });
  expect(stop.next_command).toContain("resume");
  expect(transcriptOf(task, "decompose.1").exchanges).toHaveLength(1);

  rmSync(`${notes}.limit`);
  expect((await run({ mode: "attended" })).id).toBe("approval-needed");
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
