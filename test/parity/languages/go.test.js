import { describe, expect, test } from "vitest";
import { compareTrees } from "../../../src/comparison/compare-trees.js";
import { GO } from "../../../src/parity/languages/go/go.js";
import { showParity } from "../../../src/ui/parity.js";
import { findProgram } from "../../../src/wall/sandbox/system.js";
import { GO_TESTS } from "../../support/compiled-exams.js";
import { tempFolder } from "../../support/files.js";
import { machine } from "../../support/scripted.js";

const hasGo = findProgram("go", process.env.PATH.split(":")) !== undefined;

const library = (module) => ({
  "go.mod": `module ${module}\n\ngo 1.18\n`,
  "internal/step/step.go": "package step\nconst Size = 1",
  "tally.go": `package tally
import ("errors"; "${module}/internal/step")
const Most = 10
const Huge = 1 << 70
var ErrZero = errors.New("zero")
type Counter struct { Count int; hidden int }
func New(start Counter) *Counter { return &start }
func (c *Counter) Add() int { c.Count += step.Size; return c.Count }
func Sum(numbers ...int) (sum int) { for _, n := range numbers { sum += n }; return }
func Divide(a, b int) (int, int, error) { if b == 0 { return 0, 0, ErrZero }; return a / b, a % b, nil }
func At(text string, at int) byte { return text[at] }
func Same[T any](value T) T { return value }
func Spare(int) {
  println()
}`,
});
const CALLS = [
  { call: "Sum", args: [1, 2, 3] },
  { call: "Divide", args: [7, 2] },
  { call: "Divide", args: [7, 0] },
  { call: "At", args: ["a", 5] },
  {
    calls: [
      { call: "New", args: [{ Count: 4 }] },
      { call: "Add", on: 0 },
    ],
  },
];
const SCRIPT = {
  script: 'package main\nimport "example.com/tally"\nfunc main() { if tally.Same(tally.Most) != 10 { panic(0) } }',
};

function edited(files, changes) {
  const text = changes.reduce((code, [from, to]) => code.replaceAll(from, to), files["tally.go"]);
  return { ...files, "tally.go": text };
}

async function parity(code, cases, tests) {
  const source = tempFolder({ ...library("example.com/tally"), ...tests });
  const trees = { source, code: tempFolder(code), exam: tests && [source] };
  const lines = cases.map((it) => JSON.stringify(it));
  const report = await compareTrees({ ...trees, cases: lines, machine, unsafeNoSandbox: true });
  return { ...report, exit: showParity(report).exit };
}

test("a module goes by its path, and bare files by their package", () => {
  expect(GO.nameOf(tempFolder({ "go.mod": '// module no\nmodule "a.org/b/v2" // yes' }))).toBe("a.org/b/v2");
  const bare = { "a.go": "package main", "b.go": "/*\npackage no\n*/\npackage tally" };
  expect(GO.nameOf(tempFolder(bare))).toBe("tally");
  expect(GO.holds(tempFolder({ "a_test.go": "package a" }))).toBe(false);
});

describe.skipIf(!hasGo)("Go", { timeout: 300_000 }, () => {
  test("a copy with its own path and private names is a drop-in, and a script that does not compile is dropped", async () => {
    const code = edited(library("other.org/mine"), [
      ["hidden", "secret"],
      ["numbers", "terms"],
    ]);
    expect(await parity(code, [...CALLS, SCRIPT, { script: "package main\nfunc main() { absent() }" }])).toMatchObject({
      exit: 0,
      total: 6,
      matched: 6,
      constants: { total: 3, matched: 3 },
      dropped: [{ reason: expect.stringMatching(/The script does not compile: .*undefined: absent/s) }],
      reach: { lines: { reached: 6, total: 7 }, files: [{ path: "tally.go", unreached: [14] }] },
    });
  });

  test("wrong results, a crash, a lost name and a changed type are each found", async () => {
    const code = edited(library("example.com/tally"), [
      ["Most = 10", "Most = 11"],
      ["0, 0, ErrZero", '0, 0, errors.New("zero")'],
      ["{ for _, n", "{ go func() { panic(0) }(); <-make(chan int); for _, n"],
      ["Spare(int)", "Spare(int64)"],
      ["const Huge", "const huge"],
    ]);
    const report = await parity(code, CALLS, GO_TESTS);
    expect(report.exam).toMatchObject({ passed: 2, total: 5, set_apart: 2 });
    expect(report.exam.failures).toEqual([
      { id: "tally_test.go::TestHuge", message: expect.stringMatching(/^It does not compile: .*undefined: Huge/) },
      { id: "tally_test.go::TestMost", message: expect.stringContaining("it is 11") },
      { id: "tally_test.go::TestSum", message: expect.stringContaining("panic") },
    ]);
    expect(report).toMatchObject({ exit: 1, total: 5, matched: 3 });
    expect(report.mismatches.map(({ input }) => input.calls[0].call).sort()).toEqual(["Divide", "Most", "Sum"]);
    expect(report.mismatches).toContainEqual(
      expect.objectContaining({ candidate: { no_answer: expect.stringContaining("panic: 0") } }),
    );
    expect(report.missing).toEqual([
      "value example.com/tally:Huge is missing",
      "example.com/tally:Spare is func(int64), not func(int)",
    ]);
  });
});
