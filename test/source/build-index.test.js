import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceIndex } from "../../src/artifacts/source-index.js";
import { buildIndex } from "../../src/source/build-index.js";
import { segmentsOf } from "../../src/source/segments.js";
import { packagePath } from "../../src/support/paths.js";
import { tempFolder } from "../support/files.js";

const paths = (index) => index.files.map((file) => file.path);
const skips = (index) => Object.fromEntries(index.skipped_entries.map((entry) => [entry.path, entry.reason]));

test("indexes a real package that lies inside node_modules", async () => {
  const index = SourceIndex.parse(await buildIndex([packagePath("node_modules/bytes")]));
  expect(index.package_names).toEqual(["bytes"]);
  expect(index.files.map((file) => [file.file_id, file.path, file.category])).toEqual([
    ["file-000001", "History.md", "doc"],
    ["file-000002", "LICENSE", "licence"],
    ["file-000003", "Readme.md", "doc"],
    ["file-000004", "index.js", "code"],
    ["file-000005", "package.json", "config"],
  ]);
  expect(index.files[3].exports.slice(0, 3)).toEqual(["bytes", "format", "parse"]);
});

test("the index depends on paths and contents alone", async () => {
  const files = { "b.js": "require('./a')", "a.js": "exports.a = 1", "a/z.lua": "x = 1\ny = 2" };
  const first = await buildIndex([tempFolder(files)]);
  const second = await buildIndex([tempFolder(Object.fromEntries(Object.entries(files).reverse()))]);
  expect({ ...second, source_roots: first.source_roots }).toEqual(first);
  expect(first.files[1]).toMatchObject({ language: "lua", scanner: "lines", metrics: { bytes: 11, lines: 2 } });
  expect((await buildIndex([tempFolder({ ...files, "a.js": "" })])).source_digest).not.toBe(first.source_digest);
});

test("reads UTF-16, Windows-1252 and scripts with no extension", async () => {
  const root = tempFolder({
    "a.py": Buffer.from("\ufeff# 😀\ndef größe(): pass\n", "utf16le"),
    "b.py": Buffer.from("def café(): pass\n", "latin1"),
    run: "#!/usr/bin/env python3\ndef main(): pass\n",
  });
  const { files } = await buildIndex([root]);
  expect(files.map((file) => [file.category, ...file.exports].join())).toEqual([
    "code,größe",
    "code,café",
    "code,main",
  ]);
});

test("records each skipped entry with its reason, and follows no link", async () => {
  const outside = tempFolder({ "other.js": "" });
  const root = tempFolder({
    "a.js": "",
    "blob.dat": Buffer.from([0, 0, 0, 1, 2]),
    "huge.js": "",
    "node_modules/x/index.js": "",
    "dist/a.js": "",
    "src/build/step.js": "",
    "coverage/__init__.py": "",
  });
  truncateSync(join(root, "huge.js"), 5_000_001);
  symlinkSync(outside, join(root, "out"));
  symlinkSync(root, join(root, "loop"));
  symlinkSync("absent", join(root, "broken"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  const index = SourceIndex.parse(await buildIndex([root]));
  expect(paths(index)).toEqual(["a.js", "coverage/__init__.py", "src/build/step.js"]);
  expect(skips(index)).toEqual({
    "blob.dat": "binary-file",
    broken: "stat-error:ENOENT",
    dist: "ignored-directory",
    "huge.js": "file-byte-limit",
    loop: "symlink-inside-root",
    node_modules: "ignored-directory",
    out: "symlink-outside-root",
    pipe: "special-file",
  });
});

test("a package that ships only its build is indexed by that", async () => {
  const root = tempFolder({ "package.json": "{", "dist/index.js": "" });
  expect(paths(await buildIndex([root]))).toEqual(["dist/index.js", "package.json"]);
});

test("refuses a source past the limit before reading any of it", async () => {
  const names = Array.from({ length: 41 }, (_, at) => `${at}.js`);
  const root = tempFolder(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(join(root, name), 5_000_000);
  await expect(buildIndex([root], { onProgress: expect.unreachable })).rejects.toMatchObject({
    code: "SOURCE_TOO_LARGE",
    message: "The source is over the limit of 200 MB.",
  });
});

test("refuses a root that is absent, a file, or named twice", async () => {
  const root = tempFolder({ "a.js": "" });
  await expect(buildIndex([join(root, "absent")])).rejects.toMatchObject({ code: "SOURCE_UNREADABLE" });
  await expect(buildIndex([join(root, "a.js")])).rejects.toMatchObject({ code: "SOURCE_UNREADABLE" });
  await expect(buildIndex([root, `${root}/`])).rejects.toMatchObject({ code: "SOURCE_REPEATED" });
});

test("reports progress, and stops when aborted", async () => {
  const controller = new AbortController();
  const seen = [];
  const onProgress = ({ done, total }) => seen.push(`${done}/${total}`) === 2 && controller.abort();
  const building = buildIndex([tempFolder({ a: "", b: "", c: "" })], { onProgress, signal: controller.signal });
  await expect(building).rejects.toMatchObject({ name: "AbortError" });
  expect(seen).toEqual(["0/3", "1/3"]);
});

test("finds package names, outermost first", async () => {
  const root = tempFolder({
    "pyproject.toml": '[tool.x]\nname = "no"\n[project]\nauthors = [{ name = "no" }]\nname = "from-toml"\n',
    "a/setup.cfg": "[metadata]\r\nname = from_cfg\r\n",
    "b/PKG-INFO": "Metadata-Version: 2.1\nName: from-info\n",
    "c/Cargo.toml": '[package]\nname = "crate"\n[[bin]]\nname = "no"\n',
    "d/go.mod": "module example.com/mod\n",
    "e/pom.xml": "<project><parent><artifactId>no</artifactId></parent><artifactId>jar</artifactId></project>",
    "f/package.json": "null",
    "test/package.json": '{"name": "no"}',
  });
  const names = ["from-toml", "from_cfg", "from-info", "crate", "example.com/mod", "jar"];
  expect((await buildIndex([root])).package_names).toEqual(names);
});

test("batches hold every file once, within the limit, with tests beside their code", async () => {
  const filler = (tokens) => "// filler text.\n".repeat(tokens / 4);
  const root = tempFolder({
    "a.js": filler(12_000),
    "b.js": filler(12_000),
    "large.js": filler(48_000),
    "test/a.test.js": "",
    "test/other.js": "require('../b')",
    "notes.txt": "",
  });
  const index = await buildIndex([root]);
  const pathOf = (id) => index.files.find((file) => file.file_id === id).path;
  expect(index.recommended_batches.map((batch) => [...batch.segment_ids, ...batch.file_ids.map(pathOf)])).toEqual([
    ["a.js", "test/a.test.js"],
    ["b.js", "test/other.js"],
    ["segment-file-000003-0001"],
    ["segment-file-000003-0002"],
    ["segment-file-000003-0003", "notes.txt"],
  ]);
});

test("segments fit a batch and leave nothing out", () => {
  const run = fc.tuple(fc.constantFrom("x", "😀", "a b\n", "\n", "f\r\n\r\n"), fc.nat(60_000));
  const texts = fc.array(run, { maxLength: 5 }).map((runs) => runs.map(([unit, count]) => unit.repeat(count)).join(""));
  const property = fc.property(texts, (tail) => {
    const text = `${"line\n".repeat(17_000)}${tail}end`;
    const segments = segmentsOf("file-000001", text);
    expect(segments.reduce((sum, { metrics }) => sum + metrics.bytes, 0)).toBe(Buffer.byteLength(text));
    expect(Math.max(...segments.map(({ metrics }) => metrics.estimated_tokens))).toBeLessThanOrEqual(20_000);
    expect(segments.at(-1).end_line).toBe(text.split("\n").length);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
