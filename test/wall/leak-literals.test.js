import { expect, test } from "vitest";
import { unexplainedLiterals } from "../../src/wall/leak/literals.js";

const find = (source, code, ...explainedBy) =>
  unexplainedLiterals({
    source: [{ path: "old.js", text: source }],
    code: [{ path: "new.py", text: code }],
    explainedBy,
  });

test("names the first place of a literal in each file", () => {
  expect(find("h = 0x9E3779B1;", "\nk = 2_654_435_761\nj = 2654435761")).toEqual([
    { path: "new.py", line: 2, literal: "2_654_435_761", source_path: "old.js" },
  ]);
});

test.each([
  ["x = 0.7213", "y = 7.213e-1", "by a factor of 0.7213."],
  ["x = 0x9e3779b1", "y = 0x9E3779B1", "multiplied by 2,654,435,761"],
  [
    String.raw`x = /\B(?=(\d{3})+(?!\d))/g`,
    String.raw`y = r"\B(?=(\d{3})+(?!\d))"`,
    String.raw`"\\B(?=(\\d{3})+(?!\\d))"`,
  ],
  ["fail('no room left for ' + x)", 'fail(f"no room left for {x}")', "It says: No room\nleft for NAME"],
])("%s is unexplained until a spec states it", (source, code, spec) => {
  expect(find(source, code, "something else")).toHaveLength(1);
  expect(find(source, code, spec)).toEqual([]);
  expect(find("", code)).toEqual([]);
});

test("a longer number explains no shorter one", () => {
  expect(find("x = 5381", "x = 5381", "153810")).toHaveLength(1);
});

test.each([
  "x = [0, 1, 404, 1000, 1024, 0xffff, 0xff00, 86400000, 0.5, 1e-9, 1e999, 0x_, 9007199254740991]",
  "import a from 'some-package'; require('./lib/thing.js'); 'use strict'",
  "typeof a === 'undefined' || b === '[object Array]' || c === 'Uint8Array' || d === 'application/json'",
  String.raw`a.split(/\s+/); b = total / count + other / 2`,
  "// 48271 'is in a comment'\n/* 69621 */ name48271",
])("nothing is unusual in %s", (text) => {
  expect(find(text, text)).toEqual([]);
});
