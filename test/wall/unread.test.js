import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { paint } from "../../src/ui/output.js";
import { showScan } from "../../src/ui/scan.js";
import { corpusOf, Gate, isBlocking } from "../../src/wall/gate.js";
import { scan } from "../../src/wall/scan.js";
import { tempFolder } from "../support/files.js";

/** Without its comments, so that only its code can give it away. */
const CODE = readFileSync(createRequire(import.meta.url).resolve("bytes"), "utf8").replace(
  /\/\*[\s\S]*?\*\/|\/\/ .*/g,
  "",
);
const RENAMED = CODE.replace(/\b(value|val|unit|mag|str|results|floatValue|options|map)\b/g, "my$1");
const MAP = JSON.stringify({ version: 3, sources: ["../src/size.ts"], sourcesContent: [CODE] });
const XZ = Buffer.from("fd377a585a000004e6d6b446", "hex");
const PLAIN = { "main.js": "export const answer = 42;\n" };

const under = (folder, files) => Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
const sides = (source, code) => tempFolder(Object.fromEntries([...under("source", source), ...under("code", code)]));
const scanIn = (folder, source = "source", code = "code") =>
  scan({
    source: [join(folder, source)],
    checked: { code: join(folder, code) },
    references: [],
    publicNames: [],
    deniedTerms: [],
  });
const verdictOf = async (source, code) => (await scanIn(sides(source, code))).verdict;
const tarred = () => execFileSync("tar", ["-czf", "-", "a.js"], { cwd: tempFolder({ "a.js": CODE }) });

const HIDING_PLACES = [
  ["dist/a.js", () => CODE],
  ["build/a.js", () => CODE],
  ["target/a.js", () => CODE],
  ["coverage/a.js", () => CODE],
  ["node_modules/dep/a.js", () => CODE],
  [".venv/lib/a.js", () => CODE],
  [".hidden/a.js", () => CODE],
  ["picture.png", () => CODE],
  ["LICENSE", () => CODE],
  ["notice.txt", () => CODE],
  ["huge.js", () => `${" ".repeat(5_000_001)}${CODE}`],
  ["zero.dat", () => `\0${CODE}`],
  ["a.js.map", () => MAP],
  ["inline.js", () => `run();\n//# sourceMappingURL=data:application/json;base64,${btoa(MAP)}\n`],
  ["a.ipynb", () => JSON.stringify({ nbformat: 4, cells: [{ source: CODE.split(/(?<=\n)/) }] })],
  ["a.js.gz", () => gzipSync(CODE)],
  ["a.tgz", tarred],
  ["a.whl", () => zipSync({ "inner.zip": zipSync({ "a.js": Buffer.from(CODE) }) })],
];

describe.each(HIDING_PLACES)("a text in %s", (path, content) => {
  test("is known to a scan and to a task's gate", async () => {
    const folder = sides({ ...PLAIN, [path]: content() }, { "size.js": `${CODE}more();` });
    expect((await scanIn(folder)).findings[0]).toMatchObject({ level: "block", kind: "exact" });
    const gate = new Gate(corpusOf(await buildIndex([join(folder, "source")]), [], []), []);
    expect(gate.code("size.js", CODE).find(isBlocking).source.path).toContain(path);
    expect(gate.problems({ claim: CODE }, "source-denied")).not.toEqual([]);
  });

  test("is read in new code", async () => {
    const { findings } = await scanIn(sides({ "size.js": CODE }, { ...PLAIN, [path]: content() }));
    expect(findings[0]).toMatchObject({ level: "block", kind: "exact", file: expect.stringContaining(path) });
  });
});

test.each([
  ["a page of docs", { "size.js": CODE }, { "README.md": `Use:\n\`\`\`js\n${CODE}\`\`\`\n` }],
  ["a binary file", { "size.js": CODE }, { ...PLAIN, "a.bin": `${"\0\x01".repeat(5000)}${CODE}\0` }],
  ["a file named as a test, with other names", { "size.js": CODE }, { "size.test.js": RENAMED }],
  ["other names, of a file named as a test", { ...PLAIN, "test/size.js": CODE }, { "size.js": RENAMED }],
  ["spite of a licence file that holds it too", { "size.js": CODE, LICENSE: `MIT\n${CODE}` }, { "size.js": CODE }],
])("a copy blocks in %s", async (_, source, code) => {
  expect(await verdictOf(source, code)).toBe("block");
});

test("a whole file of 30 lines blocks even if it holds nothing but public names", async () => {
  const names = Array.from({ length: 30 }, (_, at) => `  step${at}: string;\n`).join("");
  const types = `export interface Steps {\n${names}}\n`;
  expect(await verdictOf({ "a.d.ts": types }, { "b.ts": types.replaceAll("\n", "\r\n") })).toBe("block");
  expect(await verdictOf({ "a.d.ts": types }, { "b.ts": `// Mine.\n${types}run();\n` })).toBe("block");
  expect(await verdictOf({ "a.d.ts": types }, { "b.ts": types.replaceAll("  ", "\t") })).toBe("clear");
});

test("a link to a file is followed on both sides, and one to a folder elsewhere is not clear", async () => {
  const elsewhere = tempFolder({ "a.js": CODE });
  const folder = sides(PLAIN, { "b.js": "run();" });
  symlinkSync(elsewhere, join(folder, "code/more"));
  expect(await scanIn(folder)).toMatchObject({
    verdict: "review",
    findings: [{ kind: "unreadable", reason: "symlink-outside-root" }],
  });
  for (const side of ["source", "code"]) symlinkSync(join(elsewhere, "a.js"), join(folder, side, "a.js"));
  expect((await scanIn(folder)).verdict).toBe("block");
});

test("what was not read is counted for each side, in JSON and in words", async () => {
  const binary = Buffer.alloc(64);
  const folder = sides({ ...PLAIN, "a.xz": XZ, "b.so": binary, "c.so": binary }, { "b.js": "run();", ".git/HEAD": "" });
  const result = await scanIn(folder);
  expect(result).toMatchObject({ verdict: "review", findings: [{ kind: "unreadable", reason: "closed-archive" }] });
  expect(result.unread).toEqual({
    checked: { "ignored-directory": 1 },
    source: { "closed-archive": 1, "binary-file": 2 },
  });
  const shown = showScan(result, 200).lines.map((line) => paint(line, {}));
  expect(shown).toContain("Not read in the source: 1 closed-archive, 2 binary-file.");
});

test.each([
  ["unpacks past the limit", () => gzipSync(Buffer.alloc(50_000_001), { level: 1 })],
  ["is cut short", () => gzipSync(CODE).subarray(0, 200)],
  ["is a tar that is cut short", () => execFileSync("gzip", ["-d"], { input: tarred() }).subarray(0, 1024)],
  ["is nested too deeply", () => [1, 2, 3, 4].reduce((bytes) => gzipSync(bytes), CODE)],
])("an archive that %s is not clear", async (_, archive) => {
  const { findings } = await scanIn(sides(PLAIN, { "b.js": "run();", "a.gz": archive() }));
  expect(findings).toMatchObject([{ level: "review", kind: "unreadable", reason: "closed-archive" }]);
});

test("a text past the limit fails the check", async () => {
  const folder = sides(PLAIN, { "b.js": "run();", "big.js": "run();\n".repeat(2000) });
  truncateSync(join(folder, "code/big.js"), 50_000_001);
  expect((await scanIn(folder)).findings).toMatchObject([{ level: "block", reason: "file-byte-limit" }]);
});

test.each([
  ["empty code", PLAIN, { "a.js": "\n" }],
  ["an empty source", { "a.js": "" }, PLAIN],
  ["a source of a licence alone", { LICENSE: "Permission is hereby granted." }, PLAIN],
])("a scan of %s is refused", async (_, source, code) => {
  await expect(verdictOf(source, code)).rejects.toMatchObject({ code: "SCAN_EMPTY" });
});

describe("strangers may share", () => {
  const own = { "b.js": "run();" };

  test("an installed dependency", async () => {
    const dependency = { "node_modules/bytes/index.js": CODE };
    expect(await verdictOf({ ...PLAIN, ...dependency }, { ...own, ...dependency })).toBe("clear");
  });

  test("what a compiler writes", async () => {
    const built = (name) => ({
      "dist/a.js": `var ${name} = function () {\n${CODE.replace(/^/gm, "  ")}\n};\n${name}();`,
    });
    const after = (name) =>
      verdictOf({ ...PLAIN, ...built(name) }, { "dist/a.js": `mine();\n${built(name)["dist/a.js"].slice(0, -3)}` });
    expect([await after("__awaiter"), await after("__ownWork")]).toEqual(["clear", "block"]);
  });

  test("the opening of a UMD bundle", async () => {
    const bundle = (name) => ({
      "dist/a.js": `(function (root, make) {
  typeof exports === "object" && typeof module !== "undefined" ? make(exports) :
  typeof define === "function" && define.amd ? define(["exports"], make) :
  (root = typeof globalThis !== "undefined" ? globalThis : root || self, make(root.${name} = {}));
})(this, ${name});`,
    });
    expect(await verdictOf({ ...PLAIN, ...bundle("one") }, bundle("two"))).toBe("clear");
  });

  test("a folder, where the original is installed beside the new code and is named", async () => {
    const result = await scanIn(sides({}, { ...own, "node_modules/bytes/index.js": CODE }), "code/node_modules/bytes");
    expect(result).toMatchObject({ verdict: "clear", skipped: [{ reason: "named-apart" }] });
  });
});

test("folders nested past the limit are refused by an index unless excluded, and read by a scan", async () => {
  const deep = `${"d/".repeat(300)}a.js`;
  const folder = sides({ ...PLAIN, [deep]: CODE }, { "b.js": CODE });
  await expect(buildIndex([join(folder, "source")])).rejects.toThrow("nested over the limit of 100 deep");
  const index = await buildIndex([join(folder, "source")], { exclude: ["d"] });
  expect(new Gate(corpusOf(index, [], []), []).code("b.js", CODE).some(isBlocking)).toBe(true);
  expect((await scanIn(folder)).verdict).toBe("block");
});
