import { join } from "node:path";
import { expect } from "vitest";
import { createReplayTask } from "../../src/admin/replay.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { machine } from "./scripted.js";

export async function replayOf(room) {
  const { folder } = await exportRecording(room.task, join(room.home, "recording"));
  const task = createReplayTask(folder, { base: join(room.home, "replay"), sources: [room.source] });
  expect((await runTask(task, { mode: "unattended", machine })).id).toBe("coverage-complete");
  return task;
}
