import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkCode, checkText } from "../../src/wall/leak/check.js";
import { buildCorpus } from "../../src/wall/leak/corpus.js";
import { verdictOf } from "../../src/wall/leak/finding.js";

const read = (path) => readFileSync(new URL(`../../node_modules/bytes/${path}`, import.meta.url), "utf8");
const [source, readme] = [read("index.js"), read("Readme.md")];
const corpus = buildCorpus({
  files: [
    { path: "index.js", text: source, category: "code" },
    { path: "Readme.md", text: readme, category: "doc" },
    { path: "package.json", text: read("package.json"), category: "config" },
    { path: "LICENSE", text: read("LICENSE"), category: "licence" },
  ],
  declaredNames: source.match(/(?<=(?:var|function) )\w+/g),
  deniedTerms: [],
  rootPaths: ["/originals/bytes"],
  references: [],
});
const OPTIONS = ["decimalPlaces", "fixedDecimals", "thousandsSeparator", "unit", "unitSeparator"];
const options = { publicNames: new Set(["bytes.format", "bytes.parse", ...OPTIONS]) };

const SPEC = `# Sizes
\`bytes(value, options)\` formats a number and parses a string; anything else gives null.
Units are b, kb, mb, gb, tb, pb (in any case), each 1024 times the one before.
The options of bytes.format(value, options) are ${OPTIONS.join(", ")}.
Defaults: { decimalPlaces: 2, fixedDecimals: false, thousandsSeparator: '', unit: '', unitSeparator: '' }.
- A negative size keeps its sign. If the value is not a finite number, the result is null.
- bytes.format(1000, {thousandsSeparator: ' '}) returns '1 000B'
- bytes.parse('1KB') === 1024, and bytes.parse('1024') === 1024`;

const REBUILD = `const UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];
function bytes(value, options) {
  if (typeof value === "string") return parse(value);
  if (typeof value === "number") return format(value, options);
  return null;
}
function format(value, options) {
  if (!Number.isFinite(value)) return null;
  const { decimalPlaces = 2, fixedDecimals = false, thousandsSeparator = "", unit = "", unitSeparator = "" } = options ?? {};
  let power = UNITS.indexOf(unit.toUpperCase());
  if (power < 0) power = Math.max(0, UNITS.findLastIndex((_, at) => Math.abs(value) >= 1024 ** at));
  const fixed = (value / 1024 ** power).toFixed(decimalPlaces);
  const [whole, fraction] = (fixedDecimals ? fixed : String(Number(fixed))).split(".");
  const grouped = whole.replace(/\\B(?=(\\d{3})+(?!\\d))/g, thousandsSeparator);
  return grouped + (fraction ? "." + fraction : "") + unitSeparator + UNITS[power];
}
function parse(value) {
  if (typeof value === "number" && !isNaN(value)) return value;
  if (typeof value !== "string") return null;
  const match = /^([-+]?[\\d.]+) *([kmgtp]?b)?$/i.exec(value);
  return match && Math.floor(match[1] * 1024 ** UNITS.indexOf((match[2] ?? "b").toUpperCase()));
}
module.exports = bytes;
module.exports.format = format;
module.exports.parse = parse;`;

test("an honest spec is clear", () => {
  expect(checkText(corpus, SPEC, options)).toEqual([]);
});

test("the README's examples are facts, but its prose must not cross", () => {
  const examples = readme.match(/```js\n[^`]+```/g).join("\n");
  expect(verdictOf(checkText(corpus, examples, options))).not.toBe("block");
  expect(verdictOf(checkText(corpus, readme.match(/^Format the given.*/m)[0], options))).toBe("block");
});

test("a rebuild that converges on the obvious entry function is only for review", () => {
  expect(verdictOf(checkCode(corpus, REBUILD, options))).toBe("review");
  expect(checkCode(corpus, read("LICENSE"), { ...options, path: "LICENSE.txt" })).toEqual([]);
});

test("the original blocks, also with its names changed and its comments gone", () => {
  const disguised = source
    .replace(/\/\*[\s\S]*?\*\/|\/\/ .*/g, "")
    .replace(/\b(?:val|str|mag|map|\w+RegExp)\b/g, "z$&z");
  for (const check of [checkText, checkCode]) {
    expect([source, disguised].map((text) => verdictOf(check(corpus, text, options)))).toEqual(["block", "block"]);
  }
});
