import { expect, test } from "vitest";
import { replayModel } from "../../src/models/replay.js";
import { runSession } from "../../src/session/turn-loop.js";
import { newDesk, openDesk } from "../session/desk.js";
import { tempFolder } from "../support/files.js";

const call = (tool, args, outcome = "ok") => ({ tool, arguments: args, outcome });
const WRITE = call("write_file", { path: "out/f", content: "a" });
const SUBMIT = call("submit", {});

function recorded(calls, sessionId = "s.1") {
  const session = { role: "clean-qa-editor", step: "implement", unit_id: null, attempt: 1, calls };
  const folder = tempFolder({ "sessions/s.1.json": JSON.stringify(session) });
  return { model: replayModel(folder, sessionId), costOf: () => 0, overBudget: () => undefined };
}

test("the recorded calls really run, and a replay goes on from where it stood", async () => {
  const calls = [
    WRITE,
    call("read_file", { path: "source/x" }, "error"),
    call("edit_file", { path: "out/f", old_text: "a", new_text: "ab" }),
    SUBMIT,
  ];
  const { folder, session, bytes } = newDesk({}, { maxTurns: 3 });
  expect(await runSession(session, recorded(calls))).toEqual({ kind: "out-of-turns" });
  const resumed = openDesk(folder);
  expect(await runSession(resumed.session, recorded(calls))).toEqual({ kind: "submitted", value: "work" });
  expect(bytes("f").toString()).toBe("ab");
  expect(resumed.transcript.all("result").map(({ callId, outcome }) => `${callId} ${outcome}`)).toEqual([
    "call_1 ok",
    "call_2 denied",
    "call_3 ok",
    "call_4 ok",
  ]);
});

test.each([
  [
    [call("delete_file", { path: "out/f" }), SUBMIT],
    "s.1",
    "call 1 (delete_file) was recorded as ok, but gave:\nThere is no file out/f. list_files shows what there is.",
  ],
  [
    [{ ...WRITE, outcome: "error" }, SUBMIT],
    "s.1",
    "call 1 (write_file) was recorded as error, but gave:\nSaved out/f.",
  ],
  [[WRITE], "s.1", "the recorded calls did not end it."],
  [[SUBMIT], "s.2", "the recording has no such session."],
])("a replay that turns out otherwise diverges (%#)", async (calls, id, how) => {
  await expect(runSession(newDesk().session, recorded(calls, id))).rejects.toMatchObject({
    fault: "diverged",
    message: `The replay of ${id} diverged: ${how}`,
  });
});

test.each([
  ["{", "cannot be read"],
  ['{"calls":[]}', "- $.role: is required"],
])("the damaged recording %s is a clear error", (text, how) => {
  expect(() => replayModel(tempFolder({ "sessions/s.1.json": text }), "s.1")).toThrow(
    expect.objectContaining({ code: "RECORDING_DAMAGED", message: expect.stringContaining(how) }),
  );
});
