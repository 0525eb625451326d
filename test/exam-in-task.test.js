import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTask } from "../src/admin/init/create-task.js";
import { tryOriginal } from "../src/admin/init/try-original.js";
import { paperOf } from "../src/checks/exam.js";
import { snapshotOf } from "../src/engine/transaction.js";
import { tempFolder } from "./support/files.js";

const checkOf = (n) => `test("${n}", () => require("node:assert").equal(require("..")(${n}), ${n}));\n`;

function taskWith(runner, request) {
  const home = tempFolder({
    "lib/package.json": '{"name": "same", "devDependencies": {"tape": "^5.9.0"}}',
    "lib/index.js": "module.exports = (n) => n;",
    "lib/test/all.js": `const test = require("${runner}");\n${[1, 2, 3, 4, 5].map(checkOf).join("")}`,
  });
  const task = createTask({
    base: join(home, "tasks"),
    sources: [join(home, "lib")],
    language: "JavaScript",
    success: "Callers get the same results.",
    requester: "The maintainer",
    authorization: "We own this code.",
    model: "external",
    exam: ["test"],
    ...request,
  });
  return { task, file: join(home, "lib/test/all.js") };
}

test("a task's paper is split, and is set again only when the exam has changed", async () => {
  const { task, file } = taskWith("node:test");
  const view = snapshotOf(task);
  const paper = await paperOf(view);
  expect(paper.tests.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5].map((n) => `test/all.js::${n}`));
  expect(paper.tests.filter(({ part }) => part === "held-out")).toHaveLength(2);

  const later = { ...view, find: () => paper };
  expect(await paperOf(later)).toBe(paper);
  appendFileSync(file, checkOf(6));
  expect((await paperOf(later)).tests).toHaveLength(6);
});

test.each([
  ["tape", {}, /needs tape, which is not installed.\nInstall it with `npm install .*tape@\^5.9.0/],
  ["node:test", { language: "Python" }, /cannot call code in another language/],
])("init says why an exam for %s cannot be run", async (runner, request, message) => {
  expect(await tryOriginal(taskWith(runner, request).task)).toEqual({
    loads: true,
    problem: expect.stringMatching(message),
  });
});
