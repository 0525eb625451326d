import { expect, test } from "vitest";
import { deal } from "../../src/parity/deal.js";
import { caseProblem, expectationOf, inputOf, keyOf, namesIn, placesOptionsLike } from "../../src/parity/drafts.js";
import { hasTellingGap, parityLines, scoresOf, shareOf, tallyWords } from "../../src/parity/tally.js";

const casesFor = (count, ...covers) =>
  Array.from({ length: count }, (_, at) => ({ covers, input: { argv: [...covers, String(at)] } }));
const tiersOf = (cases, seed = "seed", isKnown = () => false) => deal(cases, seed, isKnown).map(({ tier }) => tier);
const counts = (tiers) => ["visible", "sealed", "holdout"].map((tier) => tiers.filter((it) => it === tier).length);
const of = (passed, total) => ({ passed, total });

test("the deal keeps its shares, and depends on the seed but not on the writer's order", () => {
  const cases = casesFor(100, "a");
  expect(counts(tiersOf(cases))).toEqual([56, 24, 20]);
  expect(tiersOf(cases.toReversed()).reverse()).toEqual(tiersOf(cases));
  expect(tiersOf(cases, "other")).not.toEqual(tiersOf(cases));
});

test("a rare obligation reaches every tier, and a lone case is visible", () => {
  const tiers = tiersOf([...casesFor(1, "a", "lone"), ...casesFor(5, "a", "rare"), ...casesFor(50, "a")]);
  expect(tiers[0]).toBe("visible");
  expect(counts(tiers.slice(1, 6))).toEqual([3, 1, 1]);
});

test("cases that the clean side knows are visible, and count towards that share", () => {
  const tiers = tiersOf(casesFor(25, "a"), "seed", ({ input }) => Number(input.argv[1]) < 10);
  expect(counts(tiers.slice(0, 10))).toEqual([10, 0, 0]);
  expect(counts(tiers)).toEqual([14, 6, 5]);
});

test.each([
  [{ returns: 1 }, "Give either `call`"],
  [{ call: "f", argv: [], stdout: "" }, "Give either `call`"],
  [{ argv: [], args: [1], stdout: "" }, "go with `call`"],
  [{ call: "f", stdin: "", returns: 1 }, "go with `argv`"],
  [{ argv: [], exit_code: 1 }, "expects `stdout`"],
  [{ call: "f" }, "either `returns` or `raises`"],
  [{ call: "f", returns: 1, raises: "type" }, "either `returns` or `raises`"],
])("the draft %j is refused", (draft, problem) => {
  expect(caseProblem(draft)).toContain(problem);
});

test("a flat draft becomes an input and an expectation, and empty results count", () => {
  const library = { before: [{ call: "open" }], call: "io.read", on: 0, options: { depth: 2 }, returns: null };
  const program = { argv: ["--width=3"], stdin: "", stdout: "" };
  expect([library, program].map(caseProblem)).toEqual([undefined, undefined]);
  expect([library, program].map(inputOf)).toStrictEqual([
    { calls: [{ call: "open" }, { call: "io.read", on: 0, options: { depth: 2 } }] },
    { argv: ["--width=3"], stdin: "" },
  ]);
  expect([library, program].map(expectationOf)).toStrictEqual([{ returns: null }, { exit_code: 0, stdout: "" }]);
  const names = new Set([library, program].map(inputOf).flatMap(namesIn));
  expect([...names]).toEqual(["open", "io.read", "io", "read", "depth", "--width"]);
});

test("inputs differ by the order of their keys, and not by a default that is spelt out", () => {
  const given = (value) => keyOf({ calls: [{ call: "f", args: [value] }] });
  expect(given({ a: 1, b: 2 })).not.toBe(given({ b: 2, a: 1 }));
  expect(keyOf({ argv: [] })).toBe(keyOf({ argv: [], stdin: "" }));
});

test("runs add up by trial, only a flawless one reads 100%, and a gap is more than 15 points", () => {
  const runs = [of(1, 2), of(3, 3)].map((tally) => ({ trial: "sealed", ...tally }));
  expect(scoresOf(runs)).toEqual({ visible: of(0, 0), sealed: of(4, 5), fuzz: of(0, 0) });
  expect(shareOf(of(0, 0))).toBe(1);
  expect(tallyWords(of(19_999, 20_000))).toBe("19,999 of 20,000 (99.9%)");
  expect([85, 84].map((passed) => hasTellingGap({ visible: of(9, 9), sealed: of(passed, 100) }))).toEqual([
    false,
    true,
  ]);
});

test("the parity lines say all that weakens the figures", () => {
  const scores = { visible: of(4, 4), sealed: of(1, 2), fuzz: of(0, 0) };
  const holdout = { ...of(2, 3), tree_sha256: "old" };
  expect(parityLines(null)).toEqual([]);
  expect(
    parityLines({ ...scores, holdout, tree_sha256: "new", excluded: [{}], gap_flagged: true, confirmed: false }),
  ).toEqual([
    "visible 4 of 4 (100%) · sealed 1 of 2 (50%)",
    "holdout 2 of 3 (66.6%), scored on earlier code",
    "mismatches that the manager put outside the goal or a unit: 1",
    "Visible cases pass over 15 points more often than sealed ones.",
    "No case was confirmed on the original.",
  ]);
});

test("in a port, options may follow only as many arguments as in some case", () => {
  const input = (args, options) => ({ calls: [{ call: "write", args, options }] });
  const isFair = placesOptionsLike([input([{}], { sort: true }), input([])]);
  const tried = [input([1], { depth: 2 }), input([], { depth: 2 }), input([1, 2], {}), input([1, 2]), { argv: [] }];
  expect(tried.map(isFair)).toEqual([true, false, false, true, true]);
});
