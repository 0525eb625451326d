import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { transcriptFile } from "../src/engine/spending.js";
import { descendants } from "../src/wall/sandbox/processes.js";
import { laneFolder } from "../src/workspace/places.js";
import { endure, life, modelCalls, outcomeOf } from "./support/crash.js";
import { call, handIn, readTree, scriptedTask } from "./support/scripted.js";
import { goodFiles } from "./support/scripted-roles.js";

const IMPLEMENT = "implement.unit-foundation.1";
const STEPS = ["analyse", "sanitize", "plan", "implement"];
const SESSIONS = ["decompose.1", ...STEPS.map((step) => `${step}.unit-foundation.1`), "polish.1"];

const soon = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });
const stopOf = ({ exitCode, stdout }) => [exitCode, JSON.parse(stdout).stop?.id];

function expectFinished(room) {
  expect(outcomeOf(room)).toMatchObject({
    stop: "coverage-complete",
    commits: expect.stringMatching(/^\w+ Build unit-foundation\n$/),
    commitsAreJournaled: true,
    uncommitted: "",
    edited: [],
    sessions: SESSIONS.map((id) => `${id} submitted`),
  });
  const written = goodFiles({ step: "implement", unit: "unit-foundation", brief: "" });
  for (const [path, text] of Object.entries(readTree(room.task.roots.implementation))) {
    if (!path.startsWith(".git/")) expect(text).toBe(written[`code/${path}`]);
  }
}

test("a task that is killed or runs out of room, again and again, resumes to the same end", async () => {
  const room = await scriptedTask();
  const faults = [
    { kind: "kill", disk: 97, torn: true },
    { kind: "no-space", disk: 151 },
    { kind: "kill", disk: 203, group: true },
    { kind: "kill", underWay: true, program: 2, delayMs: 2, group: true },
    { kind: "no-space", disk: 110 },
    { kind: "kill", disk: 164, torn: true },
  ];
  const { struck, problems } = await endure(room, (at) => faults[at]);
  expect([struck.length, problems]).toEqual([faults.length, []]);
  expectFinished(room);
});

test("Ctrl-C stops a model call and a command, and the session goes on from a transcript that is torn", async () => {
  const room = await scriptedTask();
  const interrupt = (child) => process.kill(-child.pid, "SIGINT");
  const slow = 'require("node:child_process").spawn("sleep", ["987"]); setInterval(() => {}, 1000);\n';
  const first = [call("write_file", { path: "code/checks/foundation.js", content: slow }), call("run_check")];
  const opening = [call("list_files")];

  room.script.implement = () => [opening, { fault: "silent-stream" }];
  const waiting = life(room);
  await soon(() => expect(modelCalls(room.server)).toContain(`${IMPLEMENT} 3`));
  await expect(room.run()).rejects.toMatchObject({ code: "LOCKED" });
  const rival = await scriptedTask({ implementation: room.task.roots.implementation });
  const refused = await life({ ...rival, home: room.home });
  expect(JSON.parse(refused.stdout).error).toMatchObject({ code: "LOCKED", message: expect.stringMatching(/folder/) });
  interrupt(waiting);
  expect(stopOf(await waiting)).toEqual([130, "interrupted"]);

  room.script.implement = (files) => [opening, first, handIn(files)];
  const running = life(room);
  const sandboxed = await soon(() => {
    const pids = descendants(running.pid).map(({ pid }) => pid);
    expect(pids.map(commandOf).join("\n")).toMatch(/sleep\W987/);
    return pids;
  });
  interrupt(running);
  expect(stopOf(await running)).toEqual([130, "interrupted"]);
  expect(sandboxed.map(commandOf).filter(Boolean)).toEqual([]);

  // The command is made again on resuming, so a person makes it one that ends.
  writeFileSync(join(laneFolder(room.task, "unit-foundation"), "code/checks/foundation.js"), "");
  appendFileSync(transcriptFile(room.task, IMPLEMENT), '{"type":"result","call');
  appendFileSync(join(room.task.roots.contaminated, "journal.jsonl"), '{"seq":');
  expect((await room.run()).id).toBe("approval-needed");
  await room.approve();
  await room.run();
  expectFinished(room);
  const turns = modelCalls(room.server).filter((made) => made.startsWith(IMPLEMENT));
  expect(turns).toEqual([1, 3, 3, 6].map((messages) => `${IMPLEMENT} ${messages}`));
});

test("the locks that git leaves when it is killed in a commit are cleared", async () => {
  const room = await scriptedTask();
  const { implementation, contaminated } = room.task.roots;
  room.script.implement = () => {
    for (const name of ["index", "HEAD", "refs/heads/main"])
      writeFileSync(join(implementation, `.git/${name}.lock`), "");
    writeFileSync(join(contaminated, "committing"), "");
  };
  await room.run();
  expectFinished(room);
  expect(readdirSync(join(implementation, ".git"), { recursive: true }).join()).not.toContain(".lock");
});

/** Empty once the process has ended. */
function commandOf(pid) {
  return spawnSync("ps", ["-o", "args=", "-p", pid], { encoding: "utf8" }).stdout.trim();
}
