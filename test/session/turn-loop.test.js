import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSession } from "../../src/session/turn-loop.js";
import { calls, newDesk, openDesk, scripted, USAGE } from "./desk.js";

const SUBMIT = calls(["submit"]);
const LIST = calls(["list_files"]);
const FULL = { ending: "context-full" };
const SUBMITTED = { kind: "submitted", value: "work" };
const edit = (old_text, new_text) => ["edit_file", { path: "out/f", old_text, new_text }];

async function play(replies, options) {
  const desk = newDesk({ f: "one two" }, options);
  const seat = scripted(replies);
  return { ...desk, requests: seat.requests, end: await runSession(desk.session, seat) };
}

test("two edits in one reply both survive, and each request extends the one before", async () => {
  const native = { protocol: "x", data: { signature: "opaque" } };
  const replies = [
    { ...calls(edit("one", "1"), edit("1 two", "1 2")), native },
    { text: "Done." },
    { ending: "paused" },
    { ending: "cut-off" },
    SUBMIT,
  ];
  const { end, requests, bytes, events } = await play(replies);
  expect([end, bytes("f").toString(), requests.length]).toEqual([SUBMITTED, "1 2", 5]);
  expect(requests[1].messages).toEqual([
    { role: "user", text: "Brief." },
    expect.objectContaining({ role: "assistant", native }),
    { role: "tool", callId: "c0-0", text: "Saved out/f.", isError: false },
    { role: "tool", callId: "c0-1", text: "Saved out/f.", isError: false },
  ]);
  for (const [at, earlier] of requests.slice(0, -1).entries()) {
    const later = requests[at + 1];
    expect({ ...later, messages: later.messages.slice(0, earlier.messages.length) }).toEqual(earlier);
  }
  expect(events[0]).toEqual({
    type: "model.replied",
    model: "scripted",
    turn: 1,
    ending: "complete",
    usage: USAGE,
    cost_usd: 0.5,
  });
});

test("a call after an accepted submit has no effect", async () => {
  const { end, bytes } = await play([calls(["submit"], edit("one", "1"))]);
  expect([end, bytes("f").toString()]).toEqual([SUBMITTED, "one two"]);
});

test("a model that only talks is reminded three times, and a call starts the count again", async () => {
  const talk = { text: "Hm." };
  const { end, requests } = await play([talk, talk, talk, LIST, talk]);
  expect([end, requests.length]).toEqual([{ kind: "gave-out", why: "never submitted" }, 8]);
  expect(requests[1].messages.at(-1)).toEqual({
    role: "user",
    text: expect.stringMatching(/^Only tool calls have any effect/),
  });
});

test.each([
  ["cut-off", 3],
  ["unfinished", 0],
])("a %s reply is paid for, never run or stored, and not borne for ever", async (ending, notes) => {
  const { end, requests, bytes, transcript } = await play([{ ...calls(edit("one", "1")), ending }]);
  expect(end).toEqual({ kind: "gave-out", why: "kept leaving its replies unfinished" });
  expect([bytes("f").toString(), transcript.billings.length]).toEqual(["one two", 4]);
  expect(requests[3].messages.slice(1)).toEqual(
    Array(notes).fill({ role: "user", text: expect.stringContaining("smaller pieces") }),
  );
});

test.each(["out/f", "out/\ud800"])(
  "reading %j over and over is warned at the third time and ended at the sixth",
  async (path) => {
    const { end, transcript } = await play([calls(["read_file", { path }])]);
    expect(end).toEqual({ kind: "gave-out", why: "kept repeating one call" });
    expect(transcript.all("result").map(({ text }) => text.includes("You keep making this call"))).toEqual([
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
  },
);

test("endless pauses use up the turns, and an allowance gives as many again", async () => {
  const { session, transcript } = newDesk({}, { maxTurns: 4 });
  const seat = scripted([{ ending: "paused" }]);
  for (const total of [4, 8]) {
    expect([await runSession(session, seat), seat.requests.length]).toEqual([{ kind: "out-of-turns" }, total]);
    transcript.append({ type: "allowance" });
  }
});

test("a spent budget or an interrupt halts before the next request, with every call answered", async () => {
  const { session, transcript } = newDesk();
  const seat = scripted([LIST], { overBudget: () => (transcript.turns > 0 ? "Spent." : undefined) });
  expect(await runSession(session, seat)).toEqual({ kind: "over-budget", message: "Spent." });
  await expect(runSession(session, { ...seat, signal: AbortSignal.abort("stop") })).rejects.toBe("stop");
  expect([seat.requests.length, transcript.entries.map(({ type }) => type)]).toEqual([1, ["start", "reply", "result"]]);
});

test("a refusal is a model error, and the session can go on", async () => {
  const { session } = newDesk();
  const seat = scripted([{ ending: "refused" }, SUBMIT]);
  await expect(runSession(session, seat)).rejects.toMatchObject({
    fault: "request",
    message: "scripted refused to go on.",
  });
  expect(await runSession(session, seat)).toEqual(SUBMITTED);
  expect(seat.requests[1]).toEqual(seat.requests[0]);
});

test("a full context begins a fresh conversation from the model's notes", async () => {
  const { end, requests, events } = await play([
    calls(edit("one", "1")),
    FULL,
    { text: "Only submit is left." },
    SUBMIT,
  ]);
  expect(end).toEqual(SUBMITTED);
  expect(requests[2]).toMatchObject({
    tools: [],
    messages: [{ text: expect.stringContaining("edit_file out/f\n  -> Saved out/f.") }],
  });
  expect(requests[3].messages).toEqual([
    {
      role: "user",
      text: "Brief.\n\n# Your notes from before your context filled\nYour files are as you left them.\n\nOnly submit is left.",
    },
  ]);
  expect(events.filter(({ type }) => type === "context.restarted")).toHaveLength(1);
});

test("a context that keeps filling ends the session after three restarts", async () => {
  const { end, transcript } = await play([FULL]);
  expect([end, transcript.all("restart").length]).toEqual([{ kind: "too-big" }, 3]);
});

// Each edit would succeed a second time, so an effect that happened twice would show.
const LONG_RUN = [
  calls(edit("two", "two a"), edit("two", "two b"), ["write_file", { path: "out/g", content: "g" }]),
  { text: "Hm." },
  { ending: "cut-off" },
  FULL,
  { text: "Notes." },
  calls(["delete_file", { path: "out/g" }], edit("one", "one c")),
  SUBMIT,
];

test.each(["before", "in the middle of", "after"])(
  "a crash %s any entry resumes to the same transcript and files",
  async (when) => {
    const whole = await play(LONG_RUN);
    expect(whole.bytes("f").toString()).toBe("one c two b a");
    for (let fatal = 1; fatal < whole.transcript.entries.length; fatal++) {
      const { folder, session, transcript } = newDesk({ f: "one two" });
      const append = transcript.append.bind(transcript);
      transcript.append = (entry) => {
        if (transcript.entries.length < fatal) return append(entry);
        if (when === "after") append(entry);
        if (when === "in the middle of")
          appendFileSync(join(folder, "transcript.jsonl"), JSON.stringify(entry).slice(0, 20));
        throw new Error("crash");
      };
      await expect(runSession(session, scripted(LONG_RUN))).rejects.toThrow("crash");

      const resumed = openDesk(folder);
      const seat = scripted(LONG_RUN, { from: resumed.transcript.billings.length });
      expect(await runSession(resumed.session, seat)).toEqual(SUBMITTED);
      expect(openDesk(folder).transcript.entries).toEqual(whole.transcript.entries);
      expect([readdirSync(join(folder, "out")), resumed.bytes("f")]).toEqual([["f"], whole.bytes("f")]);
    }
  },
);

test("a damaged transcript is a clear error", () => {
  const { folder } = newDesk();
  appendFileSync(join(folder, "transcript.jsonl"), "not JSON\n");
  expect(() => openDesk(folder)).toThrow(expect.objectContaining({ code: "TRANSCRIPT_DAMAGED", exit: 4 }));
});
