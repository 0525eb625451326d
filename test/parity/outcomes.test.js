import { expect, test } from "vitest";
import { agrees, describeInput, describeOutcome } from "../../src/parity/outcomes.js";

const ran = { exit_code: 0, stdout: "a\n" };

test.each([
  [{ no_answer: "x" }, { no_answer: "x" }, false],
  [{ returns: [1] }, { returns: [1] }, true],
  [{ returns: null }, { raises: "type" }, false],
  [{ raises: "type" }, { raises: "type", message: "m" }, true],
  [{ raises: "type", message: "n" }, { raises: "type", message: "m" }, false],
  [ran, { ...ran, stderr: "e", files: { a: "" } }, true],
  [ran, { ...ran, stdout: "a" }, false],
  [{ ...ran, stderr: "e" }, { ...ran, stderr: "e\n" }, true],
  [{ ...ran, files: {} }, { ...ran, files: { a: "" } }, false],
  [{ ...ran, files: { a: "1", b: "2" } }, { ...ran, files: { b: "2", a: "1" } }, true],
])("%j against %j: %s", (expected, actual, verdict) => {
  expect(agrees(expected, actual, "same-language")).toBe(verdict);
});

test("descriptions are one bounded line", () => {
  const calls = [
    { call: "parse", args: ["a=1"], options: { depth: 2 } },
    { call: "size", on: 0, read: true },
  ];
  expect(describeInput({ calls })).toBe('$0 = parse("a=1", depth=2); $0.size');
  expect(describeInput({ argv: ["-n"], stdin: "a\n" })).toBe('argv ["-n"], stdin "a\\n"');
  const line = describeOutcome({ exit_code: 1, stdout: "x\n".repeat(5000), stderr: "why" });
  expect(line).toMatch(/^exits 1, stdout "x\\n.{500,600}…, stderr "why"$/);
});
