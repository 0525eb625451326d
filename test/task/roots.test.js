import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { rootProblems } from "../../src/task/roots.js";
import { tempFolder } from "../support/files.js";

const ID = "task-0a1b2c3d";

function layOut(source = "widget", base = "Documents/CleanRoom") {
  const home = tempFolder({ [`${source}/main.js`]: "" });
  const own = ["contaminated", "clean", "implementation", "quarantine"].map((name) => [
    name,
    join(home, base, ID, name),
  ]);
  return { home, roots: { sources: [join(home, source)], references: [], ...Object.fromEntries(own) } };
}

test("roots overlap when one holds another, through a link too", () => {
  const { home, roots } = layOut();
  symlinkSync(join(home, "widget"), join(home, "link"));
  for (const change of [
    { clean: join(home, "link/new") },
    { references: [join(home, "link")] },
    { quarantine: join(roots.clean, "q") },
    { implementation: packagePath() },
  ]) {
    expect(rootProblems(ID, { ...roots, ...change })).toEqual([expect.stringContaining("overlap")]);
  }
  expect(rootProblems(ID, { ...roots, quarantine: `${roots.clean}-2` })).toEqual([]);
});

test("what is read must be a folder, and what is written must not be anything else", () => {
  const { home, roots } = layOut();
  symlinkSync(join(home, "widget/later"), join(home, "dangling"));
  expect(rootProblems(ID, { ...roots, references: [join(home, "gone")], clean: join(home, "dangling") })).toEqual([
    `The reference root ${home}/gone does not exist.`,
    `The clean root ${home}/dangling is not a folder.`,
    `The clean root ${home}/dangling overlaps the source root ${home}/widget, which holds it.`,
  ]);
});

test.each([
  ["bytes", "bytes-rewrite"],
  ["bytes-3.1.2", "MyBytes"],
  ["left-pad", "leftpad"],
  ["AcmeLedger", "acme_new"],
  ["ms", "ms2"],
  ["clean-css", "css/new"],
])("the source %s is named by a root in %s", (source, folder) => {
  const { home, roots } = layOut(source);
  const problems = rootProblems(ID, { ...roots, implementation: join(home, folder) });
  expect(problems).toEqual([expect.stringMatching(/implementation root .* is not neutral/)]);
});

test.each([
  ["src", "src-new"],
  ["test-app", "app/test"],
  ["ini", "minimal"],
  ["widget-2.0", "v2/2.0"],
  ["clean-css", "Documents/CleanRoom"],
  ["document-task", "Documents/CleanRoom"],
  ["acme/acme-ledger", "acme/tasks"],
])("the source %s is not named by a task in %s", (source, base) => {
  expect(rootProblems(ID, layOut(source, base).roots)).toEqual([]);
});

test("a task id is held to the same rule", () => {
  expect(rootProblems("task-widget", layOut().roots)).toEqual([expect.stringContaining("task id task-widget")]);
});
