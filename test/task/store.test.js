import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { Store, serialize } from "../../src/task/store.js";
import { tempFolder } from "../support/files.js";

const [A, B, OLD] = ["contaminated/a/tickets.json", "clean/b/tickets.json", "clean/old.txt"];
const TEXT = serialize({ tickets: [] });
const STEP = { [OLD]: null, [A]: TEXT, [B]: TEXT };
const event = (backend) => ({ type: "sandbox.ready", backend });
const log = (store) => [...store.journal.entries()].map(({ type, backend }) => backend ?? type);
const failing = (code) => expect.objectContaining({ code });
const crash = () => {
  throw new Error("crash");
};

function opened() {
  const folder = tempFolder({ "contaminated/.keep": "" });
  const roots = Object.fromEntries(["contaminated", "clean", "quarantine"].map((side) => [side, join(folder, side)]));
  const store = new Store(roots);
  store.publish({ [OLD]: "" }, []);
  return { store, again: () => new Store(roots), pending: join(roots.contaminated, "pending-step.json") };
}

function expectPublished(store, ...later) {
  expect(Object.fromEntries(store.inventory)).toEqual({ [A]: sha256(TEXT), [B]: sha256(TEXT) });
  expect([store.read(A), store.edited(), store.original(B), existsSync(store.pathOf(OLD))]).toEqual([
    { tickets: [] },
    [],
    TEXT,
    false,
  ]);
  expect(log(store)).toEqual(["artifacts.published", "artifacts.published", "x", "y", ...later]);
}

/** Stops the step at `ref`, with a folder in the file's place. */
function publishUpTo(store, ref) {
  mkdirSync(store.pathOf(ref), { recursive: true });
  expect(() => store.publish(STEP, [event("x"), event("y")])).toThrow(failing("EISDIR"));
  rmSync(store.pathOf(ref), { recursive: true });
}

function publishUpToEvent(store, count) {
  const append = store.journal.append.bind(store.journal);
  store.journal.append = (events) => crash(append(events.slice(0, count)));
  expect(() => store.publish(STEP, [event("x"), event("y")])).toThrow("crash");
}

test("a listener hears of a step once all of it is in place", () => {
  const { store, again } = opened();
  const heard = [];
  store.subscribe(({ seq }) => heard.push([seq, store.has(B), store.has(OLD)]));
  expect(store.has(OLD)).toBe(true);
  store.publish(STEP, [event("x"), event("y")]);
  expect(heard).toEqual([2, 3, 4].map((seq) => [seq, true, false]));
  expectPublished(again());
});

test.each([
  ["at its first file", (store) => publishUpTo(store, A)],
  ["at a spare copy", (store) => publishUpTo(store, `contaminated/spare/${A}`)],
  ["at its last file", (store) => publishUpTo(store, B)],
  ...[0, 1, 2, 3].map((count) => [`after ${count} of its 3 events`, (store) => publishUpToEvent(store, count)]),
])("a step cut short %s is finished once by recover", (_, cutShort) => {
  const { store, again, pending } = opened();
  cutShort(store);
  writeFileSync(`${store.pathOf(A)}.12345`, "half");
  const next = again();
  next.recover();
  next.recover();
  expectPublished(next);
  expect([existsSync(pending), readdirSync(next.pathOf("contaminated/a"))]).toEqual([false, ["tickets.json"]]);
});

test("a step cut short before it was written down never happened", () => {
  const { store, pending } = opened();
  writeFileSync(`${pending}.12345`, '{"after":1,"fi');
  store.recover();
  expect([log(store), existsSync(`${pending}.12345`)]).toEqual([["artifacts.published"], false]);
});

test.each([
  ["an event", (store) => store.record(event("z")), "z"],
  ["another step", (store) => store.publish({}, []), "artifacts.published"],
])("a step that failed is finished before %s is recorded", (_, goOn, later) => {
  const { store } = opened();
  publishUpTo(store, B);
  goOn(store);
  store.recover();
  expectPublished(store, later);
});

test("a damaged record of a step is a clear error", () => {
  const { store, pending } = opened();
  writeFileSync(pending, "{");
  expect(() => store.recover()).toThrow(failing("TASK_DAMAGED"));
});

test.each([
  ["edited", (path) => writeFileSync(path, '{"tickets":[]}')],
  ["removed", () => {}],
  ["replaced by a folder", (path) => mkdirSync(path)],
])("a file that was %s by hand shows, and its spare copy stands", (_, change) => {
  const { store } = opened();
  store.publish({ [A]: TEXT, [B]: TEXT }, []);
  for (const ref of [OLD, A]) {
    rmSync(store.pathOf(ref));
    change(store.pathOf(ref));
  }
  expect([store.edited(), store.original(A)]).toEqual([[OLD, A], TEXT]);
  expect(() => store.read(A)).toThrow(`The stored artifact ${A} was changed or removed.`);
  writeFileSync(store.pathOf(`contaminated/spare/${A}`), "forged");
  expect(store.original(A)).toBeUndefined();
});

test("peek checks the schema alone, and a file that was never published cannot be read", () => {
  const { store } = opened();
  const ref = "clean/tickets.json";
  expect(store.peek(ref)).toBeUndefined();
  writeFileSync(store.pathOf(ref), TEXT);
  expect(store.peek(ref)).toEqual({ tickets: [] });
  expect(() => store.read(ref)).toThrow(failing("ARTIFACT_DAMAGED"));
  writeFileSync(store.pathOf(ref), '{"tikets":[]}');
  expect(() => store.peek(ref)).toThrow('did you mean "tickets"?');
});

test("a hash changed in the journal to match an edit shows", () => {
  const { store, again } = opened();
  const journal = store.pathOf("contaminated/journal.jsonl");
  writeFileSync(store.pathOf(OLD), "forged");
  writeFileSync(journal, readFileSync(journal, "utf8").replace(sha256(""), sha256("forged")));
  expect(() => again().edited()).toThrow(failing("JOURNAL_BROKEN"));
});
