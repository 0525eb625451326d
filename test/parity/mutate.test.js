import { expect, test } from "vitest";
import { CaseInput } from "../../src/artifacts/cases.js";
import { mutants } from "../../src/parity/mutate.js";

const call = (name, args, options) => ({ calls: [{ call: name, args, ...(options && { options }) }] });
const callsOf = (parents, more) =>
  mutants(parents, { seed: "s", count: 300, ...more }).map(({ input }) => input.calls[0]);

test("gives distinct mutants, evenly and repeatably, and ends when there are no more", () => {
  const parents = [call("parse", ["a=1&b=2"]), call("parse", ["[x]\nk=v\n"])];
  const found = mutants(parents, { seed: "s", count: 100 });
  expect(mutants(parents, { seed: "s", count: 100 })).toEqual(found);
  expect(new Set([...parents, ...found.map(({ input }) => input)].map((it) => JSON.stringify(it))).size).toBe(102);
  expect(found.filter(({ parent }) => parent === 0)).toHaveLength(50);
  expect(callsOf([call("not", [true])])).toEqual(call("not", [false]).calls);
  expect(callsOf([call("not", [true])], { avoid: [call("not", [false])] })).toEqual([]);
});

test("keeps types, tags and surrogate pairs", () => {
  for (const { args } of callsOf([call("f", ["😀a😀", 2 ** 53 - 1, 1.5, { $integer: "10" }, { $bytes: "AA==" }])])) {
    expect(args[0].isWellFormed() && Number.isSafeInteger(args[1]) && !Number.isInteger(args[2])).toBe(true);
    expect(args.slice(3)).toEqual([{ $integer: expect.stringMatching(/^-?\d+$/) }, { $bytes: "AA==" }]);
  }
});

test("takes settings only from donors of the same call", () => {
  const donors = [call("f", ["y", "de"], { format: "b", strict: true }), call("g", ["z", "fr"], { other: 1 })];
  const found = callsOf([call("f", ["x", "en"], { format: "a", depth: 2 })], { donors });
  expect(new Set(found.map(({ args }) => args[1]))).toEqual(new Set(["en", "de"]));
  expect(new Set(found.map(({ options }) => options.format))).toEqual(new Set(["a", "b", undefined]));
  expect(new Set(found.flatMap(({ options }) => Object.keys(options)))).toEqual(new Set(["format", "depth", "strict"]));
  expect(found.some(({ options }) => options.depth < 2)).toBe(false);
});

test("treats __proto__ as data", () => {
  const values = callsOf([call("f", [JSON.parse('{"__proto__":{"a":"b"}}')])]).map(({ args }) => args[0]);
  expect(values.every((value) => Object.getPrototypeOf(value) === Object.prototype)).toBe(true);
  expect(values.some((value) => /"__proto__":\{"a":"(?!b")/.test(JSON.stringify(value)))).toBe(true);
});

test("never edits flags, their values or file names", () => {
  const parents = [
    { argv: ["--format", "json", "in.ini"], files: { "in.ini": "a=\0" } },
    { argv: ["-v"], stdin: "b=2" },
  ];
  for (const { input, parent } of mutants(parents, { seed: "s", count: 200 })) {
    CaseInput.parse(input);
    expect(input.argv.join(" ")).toMatch(parent ? /^(-v ?|--format json ?)*$/ : /^(-v |--format json )*in\.ini$/);
  }
});
