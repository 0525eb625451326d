import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { categoryOf, hostPath, mountPath, readSourceText, sourceChanges } from "../../src/source/files.js";
import { renderOverview } from "../../src/source/overview.js";
import { filesOfRefs, readableFor, refOf, unassignedBatches, unknownRefs } from "../../src/source/refs.js";
import { tempFolder, writeTree } from "../support/files.js";

const paths = (files) => files.map((file) => file.path);
const refTo = (index, path) => refOf(index.files.find((file) => file.path === path).file_id);

test.each([
  ["code", "src/license.js lib/history.py src/spec.js src/contest.go Latest.java"],
  ["test", "test/data.json a.test.ts a_test.go test_a.py ATest.java spec/a_spec.rb test.js"],
  ["doc", "README Readme.md CHANGELOG.md History.md docs/conf.py examples/a.js"],
  ["licence", "LICENSE LICENCE.md LICENSE-MIT MIT-LICENSE.txt COPYING"],
  ["config", "package.json .gitignore go.mod Makefile setup.py vite.config.ts requirements.txt"],
  ["other", "data.csv"],
])("category %s", (category, names) => {
  expect(names.split(" ").filter((path) => categoryOf(path) !== category)).toEqual([]);
});

test("a mount path names the root only when there are several", async () => {
  const roots = [tempFolder({ "a.txt": "one" }), tempFolder({ "a.txt": "two" })];
  const [one, both] = [await buildIndex(roots.slice(0, 1)), await buildIndex(roots)];
  expect(mountPath(one, one.files[0])).toBe("a.txt");
  expect(mountPath(both, both.files[1])).toBe("root-2/a.txt");
  expect(hostPath(both, both.files[1])).toBe(join(roots[1], "a.txt"));
  expect(readSourceText(both, both.files[1])).toBe("two");
});

test("notices files that were changed, removed, added or swapped for a link", async () => {
  const root = tempFolder({ changed: "1", linked: "1", removed: "1", same: "1" });
  const index = await buildIndex([root]);
  expect(sourceChanges(index)).toEqual([]);
  writeTree(root, { changed: "2", added: "1", "node_modules/x.js": "", blob: Buffer.from([0, 0, 0]) });
  for (const name of ["removed", "linked"]) rmSync(join(root, name));
  symlinkSync(join(tempFolder({ other: "1" }), "other"), join(root, "linked"));
  expect(sourceChanges(index)).toEqual(["added", "changed", "linked", "removed"]);
  for (const file of index.files.slice(0, 3)) {
    expect(() => readSourceText(index, file)).toThrow(expect.objectContaining({ code: "SOURCE_CHANGED" }));
  }
});

test("refs name batches, files and segments", async () => {
  const index = await buildIndex([tempFolder({ "big.lua": "x = 1\n".repeat(15_000), "small.lua": "" })]);
  const [first, second] = ["batch-0001", "batch-0002"].map(refOf);
  const [big, small, tail] = ["file-000001", "file-000002", "segment-file-000001-0002"].map(refOf);
  const known = [first, big, tail];
  const unknown = ["batch-0001", refOf("batch-0003")];
  expect(unknownRefs(index, [...known, ...unknown])).toEqual(unknown);
  expect(paths(filesOfRefs(index, [first, "unknown"]))).toEqual(["big.lua"]);
  expect(unassignedBatches(index, [])).toEqual([first, second]);
  expect(unassignedBatches(index, [big])).toEqual([second]);
  expect(unassignedBatches(index, [tail, small])).toEqual([first]);
  expect(unassignedBatches(index, [first, second])).toEqual([]);
});

test("an analyst may read a unit's files, their imports and what covers them", async () => {
  const readable = {
    "README.md": "",
    "docs/unit.md": "",
    "lib/deep.js": "",
    "lib/unit.js": "require('./used')",
    "lib/used.js": "require('./deep'); require('./unit')",
    "package.json": "{}",
    "test/api.js": "require('../main'); require('./helper')",
    "test/helper.js": "require('../lib/apart')",
    "test/unit.test.js": "",
  };
  const hidden = {
    "main.js": "require('./lib/unit')",
    "lib/apart.js": "",
    "test/apart.test.js": "",
    "docs/apart.md": "",
  };
  const index = await buildIndex([tempFolder({ ...readable, ...hidden })]);
  expect(paths(readableFor(index, [refTo(index, "lib/unit.js")]))).toEqual(Object.keys(readable));
});

test("a Go file is read with the rest of its package", async () => {
  const index = await buildIndex([tempFolder({ "p/a.go": "", "p/b.go": "", "p/x_test.go": "", "q/c.go": "" })]);
  expect(paths(readableFor(index, [refTo(index, "p/a.go")]))).toEqual(["p/a.go", "p/b.go", "p/x_test.go"]);
});

test("a small overview is one page, on which a file's name stays on its line", async () => {
  const root = tempFolder({ "a.js": "exports.run = 1", "b\n# `c`": "" });
  const pages = renderOverview(await buildIndex([root]));
  expect(Object.keys(pages)).toEqual(["source-overview.md"]);
  expect(pages["source-overview.md"]).not.toContain(root);
  expect(pages["source-overview.md"].split("\n").slice(-4, -1)).toEqual([
    "## source-index:batch-0001 (4 tokens)",
    "- source-index:file-000001 `a.js` (code, 4 tokens): `run`",
    "- source-index:file-000002 `b%0A# %60c%60` (other, 0 tokens)",
  ]);
});

test.each([300, 5000])("an overview of %i batches is split into pages that all can be found", async (count) => {
  const index = await buildIndex([tempFolder({ [`${"long-".repeat(30)}.txt`]: "" })]);
  const files = Array.from({ length: count }, (_, at) => ({ ...index.files[0], file_id: `file-${at}` }));
  const [batch] = index.recommended_batches;
  const batches = files.map(({ file_id }, at) => ({ ...batch, batch_id: `batch-${at}`, file_ids: [file_id] }));
  const pages = renderOverview({ ...index, files, recommended_batches: batches });
  const all = Object.values(pages).join("");
  expect(Math.max(...Object.values(pages).map((page) => page.length))).toBeLessThan(40_000);
  expect(all.match(/source-index:file-/g)).toHaveLength(count);
  expect(Object.keys(pages).filter((name) => !all.includes(name))).toEqual(["source-overview.md"]);
});
