import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { REFS } from "../../src/task/layout.js";
import { dropInTask, MODULE } from "../../test/support/drop-in.js";
import { tempFolder, writeTree } from "../../test/support/files.js";
import { replayOf } from "../../test/support/replay.js";
import { COUNTING } from "../../test/support/scripted.js";

test("a unit that is too slow gets one ticket, which no model writes, and a replay gives it too", async () => {
  // A recording tells which units were slow, in place of a clock. Its role has no session here.
  const timed = tempFolder();
  const recording = JSON.parse(readFileSync(packagePath("fixtures", "recordings", "demo", "recording.json")));
  writeTree(timed, { "recording.json": JSON.stringify({ ...recording, order: undefined, slow: [[COUNTING], []] }) });
  const role_overrides = [{ role: "clean-polish-reviewer", model: `replay:${timed}` }];
  const room = await dropInTask({
    config: { pipeline: { polish: false }, model_preferences: { role_overrides } },
    script: {
      [`implement.${COUNTING}.2`]: (files) =>
        void Object.assign(files, { [MODULE]: `${files[MODULE]}// Quicker now.\n` }),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  expect(room.sessions().slice(-2)).toEqual([`verify.${COUNTING}.1`, `implement.${COUNTING}.2`]);
  expect(room.brief(`implement.${COUNTING}.2`)).toContain("more than 3 times as long");
  const tickets = room.read(REFS.coverage).abstract_delta_tickets;
  expect(tickets).toMatchObject([{ raised_by: "controller", status: "resolved" }]);
  expect((await replayOf(room)).store.read(REFS.coverage).abstract_delta_tickets).toEqual(tickets);
});
