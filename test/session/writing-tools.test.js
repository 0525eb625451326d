import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newDesk } from "./desk.js";

const edit = (desk, old_text, new_text) => desk.call("edit_file", { path: "out/f", old_text, new_text });
const SAVED = ["ok", "Saved out/f."];

const FORMS = {
  LF: (text) => Buffer.from(text),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE with a BOM and CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE with a BOM": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "UTF-16LE without a BOM": (text) => Buffer.from(text, "utf16le"),
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
};

test.each(Object.entries(FORMS))("a file in %s keeps its form when edited or replaced", async (_, encode) => {
  const desk = newDesk({ f: encode("café\nprice\nend\n") });
  expect(await edit(desk, "café\nprice", "thé\n5 €\n$&")).toEqual(SAVED);
  expect(desk.bytes("f")).toEqual(encode("thé\n5 €\n$&\nend\n"));
  expect(await desk.call("write_file", { path: "out/f", content: "né\nw\n" })).toEqual(SAVED);
  expect(desk.bytes("f")).toEqual(encode("né\nw\n"));
});

test("an edit leaves every other line end of a mixed file alone", async () => {
  const lines = fc.array(fc.constantFrom("a", "\n", "\r\n")).map((parts) => parts.join(""));
  const property = fc.asyncProperty(lines, lines, lines, async (before, within, after) => {
    const desk = newDesk({ f: `${before}<${within}>${after}` });
    await edit(desk, `<${within.replaceAll("\r", "")}>`, "new");
    expect(desk.bytes("f").toString()).toBe(`${before}new${after}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a very long old_text matches", async () => {
  const long = "x".repeat(100_000);
  const desk = newDesk({ f: `a${long}b` });
  expect(await edit(desk, long, "-")).toEqual(SAVED);
  expect(desk.bytes("f").toString()).toBe("a-b");
});

const UNFIT = "text, which cannot hold a character that you used. Use an escape.";
const GARBLES = "and an edit would garble them. Use write_file.";

test.each([
  ["absent text", "abc", "x", "y", "old_text is not in out/f. Read the file, and copy the text exactly."],
  ["text that occurs twice", "a a", "a", "y", "old_text is in out/f more than once. Include more around it."],
  ["text that overlaps itself", "aaa", "aa", "y", "old_text is in out/f more than once. Include more around it."],
  ["half a character", "😀", "\ud83d", "y", `out/f is utf8 ${UNFIT}`],
  ["a zero byte, which would make it binary", "abcdefgh", "a", "\0", `out/f is utf8 ${UNFIT}`],
  ["a character that Windows-1252 lacks", Buffer.from("a\xe9", "latin1"), "a", "→", `out/f is windows-1252 ${UNFIT}`],
  [
    "a file in another code page",
    Buffer.from("a\x81\x8d", "latin1"),
    "a",
    "b",
    `out/f holds bytes that are not windows-1252, ${GARBLES}`,
  ],
  [
    "broken UTF-8",
    Buffer.from("\xef\xbb\xbfa\xe9", "latin1"),
    "a",
    "b",
    `out/f holds bytes that are not utf8, ${GARBLES}`,
  ],
  ["a binary file", Buffer.from([97, 0, 0, 1]), "a", "b", "out/f is not text."],
])("an edit with %s changes nothing", async (_, content, old_text, new_text, message) => {
  const desk = newDesk({ f: content });
  expect(await edit(desk, old_text, new_text)).toEqual(["error", message]);
  expect(desk.bytes("f")).toEqual(Buffer.from(content));
});

test("write_file makes folders, takes a JSON value, never doubles a BOM, and bounds the size", async () => {
  const desk = newDesk({ f: "\ufeffold" });
  await desk.call("write_file", { path: "out/a/b.json", content: { n: [1] } });
  await desk.call("write_file", { path: "out/f", content: "\ufeffnew" });
  expect([desk.bytes("a/b.json"), desk.bytes("f")].map(String)).toEqual(['{\n  "n": [\n    1\n  ]\n}\n', "\ufeffnew"]);
  expect(await desk.call("write_file", { path: "out/f", content: "x".repeat(10_000_001) })).toEqual([
    "error",
    "A file may have at most 10 MB.",
  ]);
});

test("delete_file removes a file", async () => {
  const desk = newDesk({ "a/f": "x" });
  expect(await desk.call("delete_file", { path: "out/a/f" })).toEqual(["ok", "Deleted out/a/f."]);
  expect(readdirSync(join(desk.folder, "out"))).toEqual([]);
});

test.each([
  ["edit_file", { old_text: "a", new_text: "b" }],
  ["delete_file", {}],
])("%s answers alike for a hidden file and for none", async (tool, args) => {
  const desk = newDesk();
  const missing = ["error", "There is no file out/f. list_files shows what there is."];
  expect(await desk.call(tool, { path: "out/f", ...args })).toEqual(missing);
  writeFileSync(join(desk.folder, "out/f"), "a");
  expect(await desk.call(tool, { path: "out/f", ...args })).toEqual(missing);
  expect(desk.bytes("f").toString()).toBe("a");
});
