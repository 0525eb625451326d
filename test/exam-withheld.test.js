import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amendTask } from "../src/admin/amend.js";
import { createTask } from "../src/admin/init/create-task.js";
import { createReplayTask } from "../src/admin/replay.js";
import { snapshotOf } from "../src/engine/transaction.js";
import { buildIndex } from "../src/source/build-index.js";
import { sourceChanges } from "../src/source/files.js";
import { patternsOf } from "../src/source/withheld.js";
import { REFS } from "../src/task/layout.js";
import { corpusOf, Gate } from "../src/wall/gate.js";
import { tempFolder, writeTree } from "./support/files.js";

const INSIDE = "Seven drowsy herons wade past the lantern while nobody counts their quiet steps at dusk.";
const OUTSIDE = "Nine copper kettles whistle below the granary although the miller sleeps through every note.";
const TREE = {
  "lib/package.json": '{"name": "peek", "main": "index.js"}',
  "lib/index.js": `const fs = require("fs");
exports.peek = (path) => { try { return fs.readFileSync(__dirname + "/" + path, "utf8"); } catch { return ""; } };`,
  "lib/checks [1]/a.js": `// ${INSIDE}\n`,
  "lib/one.test.js": "// one\n",
  "lib/samples/a.txt": "sample",
  "lib/notes.txt": "notes",
  "lib/.git/objects/pack": "history",
  "more/b.test.js": `// ${OUTSIDE}\n`,
};

function taskIn(home, request) {
  return createTask({
    base: join(home, "tasks"),
    sources: [join(home, "lib")],
    language: "JavaScript",
    success: "Callers get the same results.",
    requester: "The maintainer",
    authorization: "We own this code.",
    model: "external",
    ...request,
  });
}

const named = (home) => ({
  exam: ["checks [1]", join(home, "lib/one.test.js"), join(home, "more")],
  corpus: "samples/",
});

test("the exam and the corpus are left out of the index wherever the source lies, and stay guarded", async () => {
  const home = tempFolder(TREE);
  const config = taskIn(home, named(home)).store.read(REFS.config);
  expect(config.original).toMatchObject({ exam: ["checks [1]", "one.test.js", join(home, "more")], corpus: "samples" });

  const index = await buildIndex([join(home, "lib")], patternsOf(config));
  expect(index.files.map(({ path }) => path)).toEqual(["index.js", "notes.txt", "package.json"]);
  expect(sourceChanges(index)).toEqual([]);
  const gate = new Gate(corpusOf(index, [], []), []);
  for (const text of [INSIDE, OUTSIDE]) expect(gate.problems(text, "source-denied")).not.toEqual([]);

  cpSync(join(home, "lib"), join(home, "moved"), { recursive: true });
  expect((await buildIndex([join(home, "moved")], patternsOf(config))).source_digest).toBe(index.source_digest);
});

test("the running original cannot read them, nor the history that holds them", async () => {
  const home = tempFolder(TREE);
  const paths = ["notes.txt", "checks [1]/a.js", "one.test.js", "samples/a.txt", ".git/objects/pack"];
  const { original } = snapshotOf(taskIn(home, named(home)));
  const outcomes = await original.answer(paths.map((path) => ({ calls: [{ call: "peek", args: [path] }] })));
  expect(outcomes.map(({ returns }) => returns)).toEqual(["notes", "", "", "", ""]);
});

test.each([
  [{ exam: ["absent"] }, /--exam names .*lib\/absent, which does not exist/],
  [{ exam: [""] }, /holds the whole source/],
  [{ corpus: "notes.txt" }, /--corpus names .*notes.txt, which is not a folder/],
  [{ examCommand: "npm test" }, /--exam-command needs --exam/],
  [{ exam: ["../more"], references: ["more"] }, /overlaps .*more. A role could see it/],
])("init refuses %j", ({ references, ...request }, message) => {
  const home = tempFolder(TREE);
  expect(() => taskIn(home, { ...request, references: references?.map((name) => join(home, name)) })).toThrow(message);
});

test("amend adds an exam", async () => {
  const task = taskIn(tempFolder(TREE), {});
  const { changes } = await amendTask(task, { exam: ["one.test.js"] }, async () => {});
  expect(changes).toEqual(['config.original.exam: unset -> ["one.test.js"]']);
});

test("a replay asks again for an exam that lay outside the source", () => {
  const home = tempFolder(TREE);
  const goal = taskIn(home, {}).store.read(REFS.goal);
  const recording = {
    format_version: 2,
    seed: "s",
    source_digest: "0".repeat(64),
    goal: { ...goal, output_policy: { write_mode: goal.output_policy.write_mode } },
    original: { exam: ["/more"], corpus: "samples" },
  };
  const folder = writeTree(join(home, "recording"), { "recording.json": JSON.stringify(recording) });
  const request = { sources: [join(home, "lib")], base: join(home, "tasks") };
  expect(() => createReplayTask(folder, request)).toThrow('recorded with "more", from outside its source');
  const task = createReplayTask(folder, { ...request, exam: [join(home, "more")] });
  expect(task.store.read(REFS.config).original).toMatchObject({ exam: [join(home, "more")], corpus: "samples" });
});
