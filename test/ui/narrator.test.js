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
    work: [
      {
        title: "analyst      describing the original (parsing)",
        detail: "turn 2 · 9K tokens · 75% cached · $0.35 · read_file source/a.js",
        milestone: "turn 2 · 9K tokens · 75% cached · $0.35 (parsing)",
      },
    ],
    lanes: [],
    totals: ["9K tokens", "75% cached", "$0.35"],
  });
});

test("keeps each lane's session apart, and says who waits for whom", () => {
  const narrator = new Narrator();
  const other = { session_id: "s2", unit_id: "printing" };
  const lane = (unit_id, step, waits_for = null, units = []) => ({ unit_id, step, waits_for, units, whole: false });
  narrator.stand({
    units: [],
    lanes: [lane("parsing", "analyse"), lane("printing", "sanitize"), lane("cli", "branch", "units", ["parsing"])],
  });
  for (const event of [started, replied(1, 0.1), { ...replied(5, 0.3), ...other }, replied(2, 0.1)])
    narrator.read(event);
  const { work, lanes, totals } = narrator.activity;
  expect(work.map(({ title, detail }) => `${title} ${detail}`)).toEqual([
    expect.stringMatching(/describing the original \(parsing\) turn 2 .*\$0.20$/),
    expect.stringMatching(/reviewing what may cross \(printing\) turn 5 .*\$0.30$/),
  ]);
  expect([lanes, totals.at(-1)]).toEqual([["cli: waits for parsing"], "$0.50"]);
});

test("says nothing of the time left until this run has covered a unit that is no foundation", () => {
  const narrator = new Narrator();
  const at = (minute) => new Date(minute * 60_000).toISOString();
  const totalsWith = (covered) => {
    const units = ["base", "parsing", "a", "b", "c", "d"].map((unit_id, index) => ({
      unit_id,
      unit_kind: index === 0 ? "foundation" : "behavior",
      status: index < covered ? "complete" : "pending",
    }));
    narrator.stand({ units, lanes: [] });
    return narrator.activity.totals;
  };
  narrator.read({ type: "run.started", jobs: 2 });
  for (const [unit_id, minutes] of [
    ["base", 1],
    ["parsing", 10],
  ]) {
    narrator.read({ ...started, unit_id, attempt: 1, time: at(0) });
    narrator.read({ ...ended, unit_id, time: at(minutes) });
  }
  expect(totalsWith(1)).toEqual(["1 of 6 units covered"]);
  expect(totalsWith(2)).toEqual(["2 of 6 units covered", "about 20 min left"]);
  expect(totalsWith(6)).toEqual(["6 of 6 units covered"]);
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
  expect(narrate(started, ...events, ended).log).toEqual([
    `✔ analyst      described the original (parsing)  ${effort}`,
  ]);
});

test("picks up a resumed session, and says when it ends badly", () => {
  expect(narrate(replied(7, 0.1), { ...ended, outcome: "blocked" }).log).toEqual([
    "✖ analyst      could not go on (parsing)  7 turns · 4.5K tokens · 75% cached · $0.10",
  ]);
});

test("logs waits and denials, with outside text made harmless", () => {
  const waiting = { ...seat, type: "model.waiting", seconds: 1.2, attempt: 1, reason: "busy\n✔ done" };
  const denied = { ...seat, type: "tool.called", tool: "read_file", path: "\x1b[2J", outcome: "denied" };
  expect(narrate(waiting, denied).log).toEqual([
    "! analyst      waits 2 s to try again: busy ✔ done (parsing)",
    "! wall         denied the analyst: read_file \\u001b[2J (parsing)",
  ]);
});

test("draws a bar while indexing", () => {
  const narrator = new Narrator();
  narrator.index({ done: 500, total: 2000 });
  expect(narrator.activity.work[0].detail).toBe(`${"█".repeat(6)}${"░".repeat(18)} 500 of 2,000 files`);
  narrator.read({ type: "source.indexed", files: 2000 });
  expect(narrator.activity).toEqual({ work: [], lanes: [], totals: [] });
});
