import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { transcriptFile } from "../src/engine/spending.js";
import { descendants } from "../src/wall/sandbox/processes.js";
import { laneFolder } from "../src/workspace/places.js";
import { life, modelCalls } from "./support/crash.js";
import { expectFinished } from "./support/crashed-task.js";
import { call, handIn, scriptedTask } from "./support/scripted.js";

const IMPLEMENT = "implement.unit-foundation.1";
const soon = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });
const stopOf = ({ exitCode, stdout }) => [exitCode, JSON.parse(stdout).stop?.id];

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
