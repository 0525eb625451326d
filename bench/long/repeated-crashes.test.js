import { expect, test } from "vitest";
import { endure } from "../../test/support/crash.js";
import { expectFinished } from "../../test/support/crashed-task.js";
import { scriptedTask } from "../../test/support/scripted.js";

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
