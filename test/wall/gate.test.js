import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { corpusOf, Gate } from "../../src/wall/gate.js";
import { tempFolder } from "../support/files.js";

const SENTENCE = "Weary couriers seldom deliver parcels beyond the northern marsh before dawn";
const CODE = [
  "function tallyParcelWeight(crates, ceiling) {",
  "  let burden = 0;",
  "  for (const crate of crates) burden += crate.mass > ceiling ? ceiling : crate.mass * 3;",
  "  return burden;",
  "}",
];
const ROWS = Array.from(
  { length: 8 },
  (_, row) => `${Array.from({ length: 8 }, (_, at) => 1009 + (row * 8 + at) * 37).join(", ")},`,
);

async function newGate(references = []) {
  const source = [`// ${SENTENCE}`, ...CODE, "const rates = [", ...ROWS, "];"].join("\n");
  const index = await buildIndex([tempFolder({ "index.js": Buffer.from(`\ufeff${source}`, "utf16le") })]);
  return new Gate(corpusOf(index, references, ["Nightjar"]), []);
}

test("honest prose crosses, with a parenthesis, a host name and a dotted name", async () => {
  const value = { summary: "It sums the weights (in grams), as example.com says, and rounds like Math.round." };
  expect((await newGate()).problems(value, "source-denied")).toEqual([]);
});

test("only a reader of the source is told the words", async () => {
  const gate = await newGate();
  const value = { claims: [{ text: "Call tallyParcelWeight." }] };
  const problem = (place) => ({
    path: "$.claims[0].text",
    message: `${place} holds a name that is private to the original, or not listed in public_surface. Say it in other words, or with another example.`,
    cause: "leak",
  });
  expect(gate.problems(value, "source-reading")).toEqual([problem('"tallyParcelWeight"')]);
  expect(gate.problems(value, "source-denied")).toEqual([problem("the text from character 5 to 22")]);
});

test.each([
  ["a sentence", { notes: SENTENCE }, "$.notes"],
  ["code", { notes: CODE.join("\n") }, "$.notes"],
  ["a name as a key", { cases: { tallyParcelWeight: { notes: SENTENCE } } }, "$.cases"],
  ["a sentence as a key", { cases: [{ [SENTENCE]: { tallyParcelWeight: 1 } }] }, "$.cases[0]"],
  ["a denied term as a key", { nightjar: 1 }, "$"],
])("a sanitizer's problems with %s hold no text of the source", async (_, value, path) => {
  const problems = (await newGate()).problems(value, "source-denied");
  expect([...new Set(problems.map((problem) => problem.path))]).toEqual([path]);
  expect(JSON.stringify(problems)).not.toMatch(/tally|parcel|courier|crate|burden|nightjar|index\.js/i);
});

test("an exemption frees one name in a new gate, and never code or a denied term", async () => {
  const gate = await newGate();
  const wider = gate.exempting(["tallyParcelWeight", "Nightjar", CODE[2].trim()]);
  const blocks = (one, text) => one.problems(text, "source-denied").length > 0;
  expect(["tallyParcelWeight", "Nightjar", CODE[2]].map((text) => blocks(wider, text))).toEqual([false, true, true]);
  expect(blocks(gate, "tallyParcelWeight")).toBe(true);
});

test("what an approved reference says may cross", async () => {
  expect((await newGate([SENTENCE])).problems(SENTENCE, "source-denied")).toEqual([]);
});

test("a name is no quotation, but a sentence is", async () => {
  expect((await newGate()).quotations({ name: "tallyParcelWeight", quote: SENTENCE }).map(({ path }) => path)).toEqual([
    "$.quote",
  ]);
});

test.each([
  ["code", CODE.join("\n")],
  ["code in a runner's frame", CODE.map((line, at) => `${at === 2 ? ">" : " "} ${at + 11} | ${line}`).join("\n")],
  ["code in a pytest error", CODE.map((line) => `E   ${line}`).join("\n")],
  ["a comment", `Error: ${SENTENCE}`],
  ["a table of numbers", ROWS.join("\n")],
  ["a table in a runner's frame", ROWS.map((line, at) => `  ${at + 21} | ${line}`).join("\n")],
])("output with the original's %s leaks, unless the role could already read it", async (_, output) => {
  const gate = await newGate();
  expect(gate.outputLeaks(output, () => "export const other = 1;")).toBe(true);
  expect(gate.outputLeaks(output, () => [SENTENCE, ...CODE, ...ROWS].join("\n"))).toBe(false);
});

test("one unseen line among seen ones leaks; a test report and a lone name do not", async () => {
  const gate = await newGate();
  expect(gate.outputLeaks(CODE.join("\n"), () => CODE.toSpliced(2, 1).join("\n"))).toBe(true);
  expect(gate.outputLeaks("not ok 1 - sums\n    at tallyParcelWeight (node:internal:1:2)\n# fail 1", () => "")).toBe(
    false,
  );
});

test("a program's standard imports cross, and hide neither a private name nor code", async () => {
  const imports = ["stdio", "stdlib", "string", "math", "ctype"].map((name) => `#include <${name}.h>\n`).join("");
  const body = "int weigh_crates(int *crates, int most) { return crates[0] > most ? most : crates[1] * 3 + 7; }\n";
  const index = await buildIndex([tempFolder({ "weigh.c": `${imports}static ${body}` })]);
  const gate = new Gate(corpusOf(index, [], []), []);
  const isBlocked = (start) => gate.blocking(`${start}int main(void) { return 0; }`).length > 0;
  expect([imports, "#include <weigh_crates>\n", imports + body].map(isBlocked)).toEqual([false, true, true]);
});

test("a Python script's standard imports cross, and hide neither a private name nor code", async () => {
  const imports = "import struct\nimport warnings\nfrom io import BytesIO\nfrom itertools import zip_longest\n";
  const body = "def weigh_crates(crates, most):\n    return most if crates[0] > most else crates[1] * 3 + 7\n";
  const index = await buildIndex([tempFolder({ "_weigh.py": `__all__ = []\n${imports}${body}` })]);
  const gate = new Gate(corpusOf(index, [], []), []);
  const admits = (start) => gate.admitsCase({ input: { script: `${start}print(1)` }, expected: {} });
  expect([imports, "from io import weigh_crates\n", imports + body].map(admits)).toEqual([true, false, false]);
});
