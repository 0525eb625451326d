import { expect, test } from "vitest";
import { pageOffsets } from "../../src/session/reading-tools.js";
import { newDesk } from "./desk.js";

test("read_file numbers lines and pages by offset and limit", async () => {
  const { call } = newDesk({ f: "\ufeffone\r\ntwo\r\n\r\nfour\r\n", empty: "", binary: Buffer.from([0, 0, 1, 2]) });
  const read = (args) => call("read_file", { path: "out/f", ...args });
  expect(await read()).toEqual(["ok", "1\tone\n2\ttwo\n3\t\n4\tfour\n"]);
  expect(await read({ offset: 2, limit: 1 })).toEqual(["ok", "2\ttwo\n[4 lines in all. Go on with offset 3.]"]);
  expect(await read({ offset: "4", limit: null })).toEqual(["ok", "4\tfour\n"]);
  expect(await read({ offset: 5 })).toEqual(["error", "The file has only 4 lines."]);
  expect(await read({ path: "out/empty" })).toEqual(["ok", "The file is empty."]);
  expect(await read({ path: "out/binary" })).toEqual(["error", "out/binary is not text."]);
  expect(await read({ path: "out/no" })).toEqual(["error", "There is no file out/no. list_files shows what there is."]);
  expect((await read({ path: "source/f" }))[0]).toBe("denied");
});

test.each([
  ["many lines", Array.from({ length: 6000 }, (_, at) => `line ${at}`).join("\n")],
  ["one huge line", "a😀".repeat(30_000)],
])("following the offsets shows all of %s, in bounded pages", async (_, content) => {
  const { call } = newDesk({ f: content });
  const [pages, offsets] = [[], []];
  for (let offset = 1; offset; ) {
    const [, text] = await call("read_file", { path: "out/f", offset });
    pages.push(text);
    offsets.push(offset);
    offset = Number(/offset (\d+)\.\]$/.exec(text)?.[1]);
  }
  expect(pageOffsets(content)).toEqual(offsets);
  expect(Math.max(...pages.map((page) => page.length))).toBeLessThan(33_000);
  expect(pages.join("\n").replace(/^\d+\t|^\[.*\]$|\n/gm, "")).toBe(content.replaceAll("\n", ""));
});

test("list_files folds a long list to the folders one level down", async () => {
  const many = Array.from({ length: 402 }, (_, at) => [`big/${String(at).padStart(3, "0")}`, ""]);
  const { call } = newDesk({ ...Object.fromEntries(many), top: "" });
  expect(await call("list_files", { path: "./out/" })).toEqual(["ok", "out/big/ (402 files)\nout/top"]);
  expect((await call("list_files", { path: "out/big" }))[1].split("\n").slice(399)).toEqual([
    "out/big/399",
    "[2 more; use search to find a file]",
  ]);
  expect(await call("list_files", { path: "out/none" })).toEqual(["ok", "No files."]);
});

test("search finds lines in every encoding, and shows the match in a long one", async () => {
  const { call } = newDesk({
    "a/latin": Buffer.from("x\n  caf\xe9\n", "latin1"),
    "a/wide": Buffer.from("\ufeffCAFÉ\r\n", "utf16le"),
    long: `${"x".repeat(1000)}café${"y".repeat(1000)}`,
  });
  expect(await call("search", { pattern: "(?i)café$", path: "out/a" })).toEqual([
    "ok",
    "out/a/latin:2: café\nout/a/wide:1: CAFÉ",
  ]);
  expect(await call("search", { pattern: "caféy" })).toEqual([
    "ok",
    `out/long:1: ${"x".repeat(100)}café${"y".repeat(96)}`,
  ]);
});

test("search stops at 100 matches and says so", async () => {
  const [, text] = await newDesk({ f: "hit\n".repeat(500) }).call("search", { pattern: "hit" });
  expect(text.split("\n").slice(99)).toEqual([
    "out/f:100: hit",
    "[Stopped early, in out/f. Narrow the pattern or the path.]",
  ]);
});

test.each(["(a+)+$", "^(a|aa)*b", "(.*a){20}b"])(
  "search ends on %s, which hangs a backtracking matcher",
  async (pattern) => {
    expect(await newDesk({ f: `${"a".repeat(3000)}!` }).call("search", { pattern })).toEqual([
      "ok",
      "No line matches.",
    ]);
  },
);

test.each([
  ["(?=a)", /RE2 has no look-around/],
  ["(a)\\1", /no back-references/],
  ["(", /missing closing \)/],
  [".{1000}".repeat(6), /^The pattern repeats too much/],
])("search refuses %s", async (pattern, why) => {
  expect(await newDesk({ f: "a" }).call("search", { pattern })).toEqual(["error", expect.stringMatching(why)]);
});
