import { expect, test } from "vitest";
import { mixedMutants, mutants } from "../../dist/src/parity/mutate.js";
import { vocabularyOf } from "../../dist/src/parity/vocabulary.js";

const call = (name, args, options) => ({ calls: [{ call: name, args, ...(options && { options }) }] });
const PARENTS = [
  call("format", ["select a from b"], { width: 4 }),
  call("format", ["select 1"], { upper: true }),
  call("split", ["a; b", ";"]),
  call("split", ["a; b"]),
  call("split", [7]),
];
const vocabulary = vocabularyOf(["A line that begins with HAVING is cut at 72 characters."]);
const breed = (options = {}, parents = PARENTS) =>
  mixedMutants(parents, { seed: "s", count: 900, bold: { vocabulary, isSameLanguage: true }, ...options }).map(
    ({ input }) => input,
  );
const callsOf = (inputs, name) => inputs.flatMap(({ calls }) => calls).filter(({ call }) => call === name);

test("a vocabulary has the quoted texts, capitals, code points and numbers of the prose", () => {
  expect(vocabularyOf(["It isn't `a=b`, \"on\" or NULL, and doesn't pass 1,024.", "U+00E9 weighs 0.5."])).toEqual({
    terms: ["a=b", "on", "NULL", "é"],
    numbers: [1024, 0.5],
  });
});

test("without boldness, the variants are the near ones", () => {
  const options = { seed: "s", count: 60 };
  expect(mixedMutants(PARENTS, options)).toEqual(mutants(PARENTS, options));
});

test("bold variants follow from the seed, are all new, and come after a third of near ones", () => {
  const made = breed();
  expect(breed()).toEqual(made);
  expect(breed({ seed: "t" })).not.toEqual(made);
  expect(new Set([...PARENTS, ...made].map((input) => JSON.stringify(input))).size).toBe(905);
  expect(made.slice(0, 300)).toEqual(breed({ count: 300, bold: undefined }));
});

test("they use the spec's terms and limits, any punctuation, and options together", () => {
  const calls = callsOf(breed(), "format");
  const texts = calls.map(({ args }) => args[0]).join("");
  for (const piece of ["HAVING", "(", "#", "\\"]) expect(texts).toContain(piece);
  expect(calls.map(({ options }) => options.width)).toContain(72);
  expect(calls.some(({ options }) => "width" in options && "upper" in options)).toBe(true);
});

test("a value changes its kind only where the cases show several kinds", () => {
  const made = breed({ count: 2400 });
  expect(new Set(callsOf(made, "format").map(({ args }) => typeof args[0]))).toEqual(new Set(["string"]));
  const splits = callsOf(made, "split");
  expect(splits.map(({ args }) => args[0])).toContain(null);
  expect(splits.filter(({ args }) => args.length === 0 || typeof (args[1] ?? "") !== "string")).toEqual([]);
});

test("across languages, no value changes its kind and no rare character is added", () => {
  const made = breed({ bold: { vocabulary, isSameLanguage: false } });
  expect(new Set(callsOf(made, "split").map(({ args }) => typeof args[0]))).toEqual(new Set(["string", "number"]));
  expect(JSON.stringify(made)).toMatch(/^[ -~]+$/);
});

test("runs of a program keep to the limit of scripts, and calls make up the count", () => {
  const made = breed({ count: 300, mostScripts: 12 }, [...PARENTS, { argv: ["-"], stdin: "select a" }]);
  expect([made.length, made.filter((input) => "argv" in input).length]).toEqual([300, 12]);
});
