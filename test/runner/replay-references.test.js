import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRecording } from "../../src/runner/recording.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { scriptedTask } from "../support/scripted.js";

test("a run with references is replayed with them, and refused without", async () => {
  const reference = tempFolder({ "standard.md": "Words are parted by blanks.\n" });
  const room = await scriptedTask({ references: [reference], config: { pipeline: { polish: false } } });
  await room.run();
  const { folder } = await exportRecording(room.task, join(room.home, "recording"));
  const replay = ["recording", "replay", folder, "--source", room.source, "--base", tempFolder(), "--json"];

  const { error } = (await cleanroom(replay)).json;
  expect(error).toMatchObject({ code: "MISSING_FLAGS", remedy: "Give --reference again, as at init." });
  expect((await cleanroom([...replay, "--reference", reference])).json.stop.id).toBe("coverage-complete");
});
