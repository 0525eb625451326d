import { expect, test } from "vitest";
import { Narrator } from "../../src/ui/narrator.js";
import { paint } from "../../src/ui/output.js";

const seat = { session_id: "s1", role: "contaminated-source-analyst", unit_id: "parsing" };
const usage = { input: 1000, cacheRead: 3000, cacheWrite: 0, output: 500, estimated: false };
const started = { ...seat, type: "session.started", step: "analyse" };
const ended = { ...seat, type: "session.ended", outcome: "submitted" };
const replied = (turn, cost_usd, used = usage) => ({ ...seat, type: "model.replied", turn, usage: used, cost_usd });

function narrate(...events) {
  const narrator = new Narrator();
  const log = events.flatMap((event) => narrator.read(event)).map((line) => paint(line, {}));
  return { log, activity: narrator.activity };
}

test("shows the role, unit, turn, tokens, cache share and cost of a session", () => {
  const called = { ...seat, type: "tool.called", tool: "read_file", path: "source/a.js", outcome: "ok" };
  expect(narrate(started, replied(1, 0.1), replied(2, 0.25), called).activity).toEqual({
    title: "analyst      describing the original (parsing)",
    details: [
      "turn 2 · 9K tokens · 75% cached · $0.35 · read_file source/a.js",
      "this run: 9K tokens · 75% cached · $0.35",
    ],
    milestone: "turn 2 · 9K tokens · 75% cached · $0.35",
  });
});

test.each([
  ["one unknown price", [replied(1, null), replied(2, 0.25)], "2 turns · 9K tokens · 75% cached · cost unknown"],
  ["a tiny cost", [replied(1, 0.001)], "1 turn · 4.5K tokens · 75% cached · under $0.01"],
  [
    "estimated counts",
    [replied(1, 0.2, { ...usage, estimated: true })],
    "1 turn · about 4.5K tokens · 75% cached · about $0.20",
  ],
  [
    "a replay",
    [
      replied(1, null, { ...usage, input: 0, cacheRead: 0, output: 0 }),
      { ...seat, type: "tool.called", tool: "submit" },
    ],
    "1 tool call",
  ],
])("claims no more than it knows of the cost, given %s", (_name, events, effort) => {
  expect(narrate(started, ...events, ended).log).toEqual([`✔ analyst      described the original  ${effort}`]);
});

test("picks up a resumed session, and says when it ends badly", () => {
  expect(narrate(replied(7, 0.1), { ...ended, outcome: "blocked" }).log).toEqual([
    "✖ analyst      could not go on  7 turns · 4.5K tokens · 75% cached · $0.10",
  ]);
});

test("logs waits and denials, with outside text made harmless", () => {
  const waiting = { ...seat, type: "model.waiting", seconds: 1.2, attempt: 1, reason: "busy\n✔ done" };
  const denied = { ...seat, type: "tool.called", tool: "read_file", path: "\x1b[2J", outcome: "denied" };
  expect(narrate(waiting, denied).log).toEqual([
    "! analyst      waits 2 s to try again: busy ✔ done",
    "! wall         denied the analyst: read_file \\u001b[2J",
  ]);
});

test("draws a bar while indexing", () => {
  const narrator = new Narrator();
  narrator.index({ done: 500, total: 2000 });
  expect(narrator.activity.details).toEqual([`${"█".repeat(6)}${"░".repeat(18)} 500 of 2,000 files`]);
  narrator.read({ type: "source.indexed", files: 2000 });
  expect(narrator.activity).toEqual({ title: "", details: [] });
});
