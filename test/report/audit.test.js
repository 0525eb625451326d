import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkedEntries, entryFilter, followJournal } from "../../src/report/audit.js";
import { denialLine, describeEvent } from "../../src/report/audit-events.js";
import { exportText } from "../../src/report/audit-export.js";
import { verifyTask } from "../../src/report/verify-task.js";
import { runSession } from "../../src/session/turn-loop.js";
import { sha256 } from "../../src/support/hash.js";
import { Store } from "../../src/task/store.js";
import { calls, newDesk, scripted } from "../session/desk.js";
import { tempFolder } from "../support/files.js";

const JOURNAL = "contaminated/journal.jsonl";
const HEAD = "contaminated/journal-head.json";
const TRANSCRIPT = "contaminated/sessions/plan.a.1/transcript.jsonl";
const SPEC = "clean/spec.json";
const who = { session_id: "plan.a.1", role: "clean-architect", unit_id: "a" };
const denied = (path) => ({ type: "tool.called", tool: "read_file", path, outcome: "denied", ...who });
const places = (task) => verifyTask(task).faults.map(({ place }) => place);

/** A task with a journal of four lines. */
function smallTask() {
  const dir = tempFolder({ [TRANSCRIPT]: "{}\n" });
  const roots = { contaminated: join(dir, "contaminated"), clean: join(dir, "clean") };
  const store = new Store(roots);
  store.publish({ [SPEC]: "one" }, [{ type: "task.created", task_id: "t" }]);
  const ended = { type: "session.ended", ...who, outcome: "submitted", transcript_sha256: sha256("{}\n") };
  store.record(denied("source/\ufffd"), ended);
  return { id: "t", dir, roots, store };
}

const edit = (ref, change) => (task) => {
  const file = join(task.dir, ref);
  writeFileSync(file, change(readFileSync(file, "latin1")), "latin1");
};
const lines = (change) => edit(JOURNAL, (text) => change(text.split(/(?<=\n)/)).join(""));
const head = (change) => edit(HEAD, (text) => JSON.stringify({ ...JSON.parse(text), ...change }));
const remove = (refs) => (task) => {
  for (const ref of refs) rmSync(join(task.dir, ref));
};
const line = (number) => `${JOURNAL} line ${number}`;

test("a sound task verifies", () => {
  const verdict = { events: 4, head: { seq: 4, hash: expect.any(String) }, files: 1, transcripts: 1, faults: [] };
  expect(verifyTask(smallTask())).toEqual(verdict);
});

test.each([
  ["an edited line", edit(JOURNAL, (text) => text.replace("denied", "ok")), line(3)],
  ["invalid UTF-8 that decodes the same", edit(JOURNAL, (it) => it.replace("\xef\xbf\xbd", "\xf0\x90\x80")), line(3)],
  ["a removed line", lines(([a, , c, d]) => [a, c, d]), line(2)],
  ["reordered lines", lines(([a, b, c, d]) => [a, c, b, d]), line(2)],
  ["a repeated line", lines((all) => [...all, all[3]]), line(5)],
  ["a blank line", lines(([a, ...rest]) => [a, "\n", ...rest]), line(2)],
  ["a hashed line that is not JSON", lines((all) => [...all, `x,"hash":"${sha256("x}")}"}\n`]), line(5)],
  ["CRLF", edit(JOURNAL, (text) => text.replaceAll("\n", "\r\n")), line(1)],
  ["a cut tail", lines((all) => all.slice(0, 3)), line(4)],
  ["a cut within a line", edit(JOURNAL, (text) => text.slice(0, -1)), line(4)],
  ["an emptied journal", lines(() => []), line(1)],
  ["junk at the end", lines((all) => [...all, "junk"]), line(5)],
  ["a missing journal", remove([JOURNAL]), line(1)],
  ["a missing journal and head", remove([JOURNAL, HEAD]), JOURNAL],
  ["a missing head", remove([HEAD]), HEAD],
  ["a head with another length", head({ bytes: 1 }), HEAD],
  ["a head with another hash", head({ hash: "0" }), line(4)],
  ["a head that was set back", head({ seq: 0, hash: "0".repeat(64), bytes: 0 }), HEAD],
  ["an edited artifact", edit(SPEC, () => "two"), SPEC],
  ["a missing artifact", remove([SPEC]), SPEC],
  ["an edited transcript", edit(TRANSCRIPT, (text) => text + text), TRANSCRIPT],
  [
    "a path outside",
    ({ store }) => store.record({ type: "artifacts.published", files: { "clean/../x": "" } }),
    line(5),
  ],
])("%s is found and named", (_, change, place) => {
  const task = smallTask();
  change(task);
  expect(places(task)).toEqual([place]);
});

test("a step under way is no fault while its writer lives, and excuses no other change", () => {
  const task = smallTask();
  const holder = (pid) => join(task.dir, "lock", `${pid} ${encodeURIComponent(hostname())} nonce`);
  mkdirSync(holder(process.ppid), { recursive: true });
  writeFileSync(join(task.roots.contaminated, "pending-step.json"), JSON.stringify({ files: { [SPEC]: "two" } }));
  appendFileSync(join(task.dir, JOURNAL), '{"seq":5');
  edit(SPEC, () => "three")(task);
  expect(places(task)).toEqual([SPEC]);
  edit(SPEC, () => "two")(task);
  expect(places(task)).toEqual([]);
  renameSync(holder(process.ppid), holder(2 ** 30));
  expect(verifyTask(task).faults.map(({ fault }) => fault.includes("cleanroom resume"))).toEqual([true, true]);
});

test("a step that is published between the reading of the journal and of the files is no fault", () => {
  const task = smallTask();
  const { journal } = task.store;
  const read = journal.entriesAfter.bind(journal);
  journal.entriesAfter = function* (from) {
    yield* read(from);
    if (from.seq === 0) task.store.publish({ [SPEC]: "two" }, []);
  };
  expect(places(task)).toEqual([]);
});

test("filters combine, and one that makes no sense is refused", () => {
  const task = smallTask();
  const found = (filter) => [...checkedEntries(task, entryFilter(filter))].map(({ seq }) => seq);
  const day = [...task.store.journal.entries()][3].time.slice(0, 10);
  expect(found({ role: ["architect"], unit: ["a"], session: ["plan.a.1"] })).toEqual([3, 4]);
  expect(found({ role: ["clean-architect"], denials: true })).toEqual([3]);
  expect(found({ type: ["task", "session.ended"], since: "10m", until: day })).toEqual([2, 4]);
  expect(found({ until: "1h" })).toEqual([]);
  for (const filter of [{ role: ["x"] }, { since: "2026-02-30" }, { since: "10" }, { since: "1m", until: "2m" }]) {
    expect(() => entryFilter(filter)).toThrow(expect.objectContaining({ code: "BAD_FILTER" }));
  }
  lines((all) => all.slice(0, 3))(task);
  expect(() => checkedEntries(task, () => true)).toThrow("line 4");
});

test("following goes on from where it stood, until it is aborted", async () => {
  const task = smallTask();
  const stopping = new AbortController();
  const seen = [];
  for await (const { seq } of followJournal(task, stopping.signal)) {
    seen.push(seq);
    if (seq === 4) setTimeout(() => task.store.record(denied("x")));
    if (seq === 5) setTimeout(() => stopping.abort());
  }
  expect(seen).toEqual([1, 2, 3, 4, 5]);
});

test.each([
  ...["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "\n=1", "\u200b=1", "＝1"].map((text) => [text, `"'${text}"`]),
  ["\r=1", '"\\u000d=1"'],
  ['a",=1\nb', '"a"",=1\nb"'],
])("%j stays text in the CSV", (path, cell) => {
  const [, row] = exportText({}, [denied(path)], "csv");
  expect(row).toContain(`,"read_file",${cell},"denied",`);
});

test("hostile text reads back from the JSON, and makes one line of the wall's log", () => {
  const entry = { time: "T", ...denied('a\n"b\u001b\u2028\u202e') };
  expect(JSON.parse([...exportText({ id: "t" }, [entry, entry], "json")].join("")).events).toEqual([entry, entry]);
  expect(denialLine(entry)).toBe('T plan.a.1 clean-architect "read_file" "a\\n\\"b\\u001b\\u2028\\u202e"');
});

test("an event of another release is described as such", () => {
  for (const type of ["later.thing", "gate.crossed"]) expect(describeEvent({ type })).toContain("cannot describe");
});

test("a reply is journaled before it is in the transcript, so a kill between them omits nothing", async () => {
  const { session, events } = newDesk({});
  session.transcript.append = () => {
    throw new Error("killed");
  };
  await expect(runSession(session, scripted([calls(["submit"])]))).rejects.toThrow("killed");
  expect(events).toMatchObject([{ type: "model.replied", turn: 1 }]);
});
