import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { appendLines, readLines } from "../../src/support/append-log.js";
import { decodeText, encodeText } from "../../src/support/encoding.js";
import { messageOf, systemCode, UserError } from "../../src/support/errors.js";
import { digestOf, sha256 } from "../../src/support/hash.js";
import { expandPath, isInside, packagePath, realPath } from "../../src/support/paths.js";
import { headAndTail, plural, printable, shellLine, someOf } from "../../src/support/text.js";
import { tempFolder } from "../support/files.js";

test("lines come back whole across chunks, from any line's end, without a torn one", () => {
  const file = join(tempFolder(), "log");
  const lines = ["a", "€".repeat(50_000), "", "z"];
  appendLines(file, lines);
  appendFileSync(file, "torn");
  expect([...readLines(file)]).toEqual([2, 150_003, 150_004, 150_006].map((end, at) => ({ line: lines[at], end })));
  expect([...readLines(file, 150_004)]).toEqual([{ line: "z", end: 150_006 }]);
});

test.each([
  ["61c3a9", "utf8", false],
  ["efbbbf61c3a9", "utf8", true],
  ["fffe6100e900", "utf16le", true],
  ["feff006100e9", "utf16be", true],
  ["6100e900", "utf16le", false],
  ["006100e9", "utf16be", false],
  ["61e9", "windows-1252", false],
])("the bytes %s are text in %s, and encode back", (hex, encoding, bom) => {
  const decoded = decodeText(Buffer.from(hex, "hex"));
  expect(decoded).toEqual({ text: "aé", encoding, bom });
  expect(encodeText(decoded).toString("hex")).toBe(hex);
});

test("an image is no text, and a character is never encoded as another", () => {
  expect(decodeText(Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"))).toBeUndefined();
  expect(encodeText({ text: "→", encoding: "windows-1252", bom: false })).toBeUndefined();
  expect(encodeText({ text: "\ud800", encoding: "utf8", bom: false })).toBeUndefined();
});

test("a digest ignores the order of keys, but not of items, nor any key", () => {
  expect(sha256("abc")).toBe("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  expect(digestOf({ b: [2, { d: 1, c: null }], a: 1 })).toBe(sha256('{"a":1,"b":[2,{"c":null,"d":1}]}'));
  expect(digestOf(JSON.parse('{"__proto__":1}'))).toBe(sha256('{"__proto__":1}'));
});

test("paths are taken as a person types them", () => {
  expect(["~", "~/a/", "~a", "../b"].map((path) => expandPath(path, "/x/y"))).toEqual([
    homedir(),
    join(homedir(), "a"),
    "/x/y/~a",
    "/x/b",
  ]);
  expect(
    [
      ["/a", "/a"],
      ["/a", "/a/b"],
      ["/", "/a"],
      ["/a", "/ab"],
    ].map((pair) => isInside(...pair)),
  ).toEqual([true, true, true, false]);
  expect(existsSync(packagePath("schemas", "task.schema.json"))).toBe(true);
});

test("realPath follows links, also to what does not exist yet, and ends on a loop", () => {
  const folder = tempFolder({ "real/file": "" });
  for (const [link, target] of Object.entries({ link: "real", dangling: "link/later", loop: "loop" }))
    symlinkSync(target, join(folder, link));
  expect(["link/new/x", "dangling/x", "loop/x", "link/file/x"].map((path) => realPath(join(folder, path)))).toEqual(
    ["real/new/x", "real/later/x", "loop/x", "real/file/x"].map((path) => join(folder, path)),
  );
});

test("controls become visible, and line ends and tabs stay", () => {
  expect(printable("a\x1b[2J\r\n\tb\r\u009b\u202e")).toBe("a\\u001b[2J\n\tb\\u000d\\u009b\\u202e");
});

test("a shell reads a command line back as its words", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a '\"\\$`*~#;&|\n(){}=é") });
  const words = fc.sample(word, { seed: 1, numRuns: 300 });
  const printed = execFileSync("sh", ["-c", shellLine(["printf", "%s\\0", ...words])], {
    cwd: tempFolder(),
    encoding: "utf8",
  });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("long texts and lists are shortened", () => {
  expect([headAndTail("abcd", 4), headAndTail("abcdefg", 4), headAndTail("abc", 1), headAndTail("😀😀", 2)]).toEqual([
    "abcd",
    "ab\n[3 characters left out]\nfg",
    "\n[3 characters left out]\n",
    "\ufffd\n[2 characters left out]\n\ufffd",
  ]);
  expect([plural(1, "unit"), plural(1200, "unit"), someOf(["a", "b"], 2), someOf(["a", "b", "c"], 2)]).toEqual([
    "1 unit",
    "1,200 units",
    "a, b",
    "a, b and 1 more",
  ]);
});

test("a user's error is bad usage unless it says otherwise", () => {
  const error = new UserError("CODE", "Cause.", { remedy: "Remedy." });
  expect([error.exit, systemCode(error), systemCode("text"), messageOf(error), messageOf(7)]).toEqual([
    2,
    "CODE",
    undefined,
    "Cause.",
    "7",
  ]);
});
