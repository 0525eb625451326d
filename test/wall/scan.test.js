import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { paint } from "../../src/ui/output.js";
import { showScan } from "../../src/ui/scan.js";
import { scan } from "../../src/wall/scan.js";
import { tempFolder } from "../support/files.js";

const BYTES = readFileSync(createRequire(import.meta.url).resolve("bytes"), "utf8");
const SOURCE = {
  "source/ledger.js": `function settleOverdueLedger() {}\nconst maxRetryDelay = 5;\nexport function openDailyBook() {}`,
  "source/README.md": "Set maxRetryDelay to wait longer.",
};
const PADDING = { "source/padding.js": "// filler\n".repeat(60_000) };

async function run(files, { text, ...request } = {}) {
  const folder = tempFolder(files);
  const result = await scan({
    source: [join(folder, "source")],
    checked: text ? { text: text.map((name) => join(folder, name)) } : { code: join(folder, "code") },
    references: Object.keys(files).some((path) => path.startsWith("reference/")) ? [join(folder, "reference")] : [],
    publicNames: [],
    deniedTerms: [],
    ...request,
  });
  return JSON.parse(JSON.stringify(result).replaceAll(`${folder}/`, ""));
}

test("a copy blocks in any encoding, unless a reference holds it", async () => {
  const files = { "source/index.js": BYTES, "code/size.js": Buffer.from(`\ufeff${BYTES}`, "utf16le") };
  const result = await run(files);
  expect(result.findings[0]).toMatchObject({
    file: "code/size.js",
    level: "block",
    source: { file: "source/index.js" },
  });
  expect(showScan(result).exit).toBe(4);
  expect((await run({ ...files, "reference/a.txt": BYTES })).verdict).toBe("clear");
});

describe.each([
  ["a small source", SOURCE],
  ["a large source", { ...SOURCE, ...PADDING }],
])("%s", (_, source) => {
  const text = "openDailyBook(maxRetryDelay)\nsettle_overdue_ledger()\n";

  test("has exported and documented names that are public in text", async () => {
    const files = { ...source, "a.md": text };
    expect((await run(files, { text: ["a.md"] })).findings).toMatchObject([
      { file: "a.md", level: "block", kind: "private-name", line: 2, excerpt: "settle_overdue_ledger" },
    ]);
    expect((await run(files, { text: ["a.md"], publicNames: ["settleOverdueLedger"] })).verdict).toBe("clear");
  });
});

test("a private name in code is for review, once a file, and a large source is not parsed for it", async () => {
  const code = { "code/a.py": "openDailyBook(maxRetryDelay)\nsettle_overdue_ledger()\n".repeat(2) };
  const result = await run({ ...SOURCE, ...code });
  expect(result.findings).toMatchObject([{ level: "review", kind: "private-name", line: 2 }]);
  expect(showScan(result).exit).toBe(0);
  expect((await run({ ...SOURCE, ...PADDING, ...code })).findings).toEqual([]);
});

test.each([
  ["JSON", '{\n"a": ["\\u0073ettleOverdueLedger"]}'],
  ["a repeated key", '{\n"a": "\\u0073ettleOverdueLedger", "a": 1}'],
  ["JSON Lines", '{"a": 1}\n{"a": "\\u0073ettleOverdueLedger"}'],
  ["deep nesting", `${"[".repeat(50_000)}\n"\\u0073ettleOverdueLedger"${"]".repeat(50_000)}`],
])("strings are checked decoded in %s", async (_, json) => {
  const { findings } = await run({ ...SOURCE, "a.json": json }, { text: ["a.json"] });
  expect(findings).toMatchObject([{ level: "block", line: 2, excerpt: "settleOverdueLedger" }]);
});

test("a denied term blocks even if it is public", async () => {
  const result = await run({ ...SOURCE, "code/a.js": "openDailyBook()" }, { deniedTerms: ["openDailyBook"] });
  expect(result.verdict).toBe("block");
});

test("what cannot be read fails, and what holds no text is listed", async () => {
  const code = {
    "code/a.js": "a\0b",
    "code/a.png": Buffer.alloc(64),
  };
  expect(await run({ ...SOURCE, ...code })).toMatchObject({
    verdict: "block",
    findings: [{ file: "code/a.js", kind: "unreadable", reason: "binary-file" }],
    skipped: [{ file: "code/a.png" }],
  });
});

test("a wrong path or an empty folder is bad input, never clear", async () => {
  await expect(run(SOURCE)).rejects.toThrow(/code" does not exist/);
  await expect(run(SOURCE, { text: ["source"] })).rejects.toThrow("is not a file");
  await expect(run({ "source/a.png": "", "code/a.js": "a" })).rejects.toThrow("--source holds no text file");
});

test.each([30, 80, 140])("the report for people fits %i columns, and shows escapes as text", async (width) => {
  const copies = Array.from({ length: 25 }, (_, at) => [`code/\x1b[2J\n${at}.js`, BYTES.replace("var ", "\x1b\tvar ")]);
  const { lines } = showScan(await run({ "source/index.js": BYTES, ...Object.fromEntries(copies) }), width);
  const shown = lines.map((line) => paint(line, {}));
  expect(shown.filter((line) => line.length > width || /\p{Cc}/u.test(line))).toEqual([]);
  expect(shown.some((line) => line.includes(" │"))).toBe(width > 30);
  expect(shown.join(" ")).toMatch(/more findings not shown.*Verdict: block.*cannot see/);
});
