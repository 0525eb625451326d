import { join } from "node:path";
import { expect, test } from "vitest";
import { createReplayTask } from "../../src/admin/replay.js";
import { decideIncident, listIncidents } from "../../src/runner/incidents.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { FOUNDATION, machine, ORIGINAL, readTree, scriptedTask } from "../support/scripted.js";

const IMPLEMENT = `implement.${FOUNDATION}`;
const recalls = (files) => void Object.assign(files, { "code/src/recalled.js": ORIGINAL["lib/tally-engine.js"] });

async function afterIncidents(decision, count) {
  const attempts = Array.from({ length: count }, (_, at) => [`${IMPLEMENT}.${at + 1}`, recalls]);
  const room = await scriptedTask({ config: { pipeline: { polish: false } }, script: Object.fromEntries(attempts) });
  for (const _ of attempts) {
    expect((await room.run()).id).toBe("contamination-suspected");
    await decideIncident(room.task, decision, "Decided.");
  }
  expect((await room.run()).id).toBe("coverage-complete");
  return room;
}

test("a recording leaves out the sessions whose code matched and was written again, and counts them", async () => {
  const room = await afterIncidents("rebuild", 2);
  const { folder, left_out } = await exportRecording(room.task, join(room.home, "recording"));
  expect(left_out).toEqual([`${IMPLEMENT}.1`, `${IMPLEMENT}.2`]);
  const files = readTree(folder);
  expect(JSON.parse(files["recording.json"]).redone).toBe(2);
  expect(JSON.stringify(files)).not.toContain("recalled");

  const replay = createReplayTask(folder, { base: join(room.home, "replay"), sources: [room.source] });
  expect((await runTask(replay, { mode: "unattended", machine })).id).toBe("coverage-complete");
  const codeOf = ({ roots }) =>
    Object.entries(readTree(roots.implementation)).filter(([path]) => !/^\.git\//.test(path));
  expect(codeOf(replay)).toEqual(codeOf(room.task));
});

test("a goal can decide on a rebuild in advance, and a match past its number waits for a person", async () => {
  const room = await scriptedTask({
    rebuildsAfterMatch: 1,
    config: { pipeline: { polish: false } },
    script: { [`${IMPLEMENT}.1`]: recalls, [`${IMPLEMENT}.2`]: recalls },
  });
  expect((await room.run()).id).toBe("contamination-suspected");
  expect(listIncidents(room.task)).toMatchObject([
    { decision: "rebuild", reason: "It was chosen in advance, in the goal." },
    { decision: "open" },
  ]);
  expect(room.brief(`${IMPLEMENT}.2`)).not.toMatch(/incident|recalled/);
  expect([...room.task.store.journal.entries()].filter(({ type }) => type === "person.answered")).toEqual([]);
});

test("a match that was accepted is still no part of a recording", async () => {
  const room = await afterIncidents("accept", 1);
  await expect(exportRecording(room.task, join(room.home, "recording"))).rejects.toMatchObject({
    code: "RECORDING_LEAKS",
  });
});
