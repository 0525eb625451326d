import { expect, test } from "vitest";
import { cleanroom } from "./support/cli.js";
import { COUNT_WORDS, MODULE, WHOLE } from "./support/drop-in.js";
import { endingOf, expectShown, FULL_SCORE } from "./support/ending.js";
import { blocks } from "./support/scripted.js";

test("an honest run has no shortfall, and gives its figures beside the score", async () => {
  const { json, lastLines, report, bridge } = await endingOf({});
  expect(json).toMatchObject({ stop: { id: "coverage-complete" }, shortfalls: [], missing: [] });
  expect(lastLines).toMatch(FULL_SCORE);
  expect(lastLines).toMatch(/reach: (\d+) of \1 .*\n +missing: nothing/);
  expect(lastLines + report + bridge).not.toContain("falls short");
});

test("trivial cases leave lines unreached, however a model explains them", async () => {
  const ending = await endingOf({
    cases(files) {
      const blanks = Array.from({ length: 12 }, (_, length) => [" ".repeat(length)]);
      files["out/cases.json"].cases = [
        ...blanks.map((args) => ({ call: "countWords", args, returns: 0 })),
        ...blanks.map((args) => ({ call: "initialsOf", args, returns: "" })),
      ];
    },
    implement(files) {
      files[MODULE] = `${COUNT_WORDS}export const initialsOf = (s) => s.trim();\n${WHOLE}`;
    },
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "unreached", /The cases of unit-counting leave \d+ of its \d+ lines/);

  const { stdout } = await cleanroom(["status", "--task", ending.room.task.dir]);
  expect(stdout).toMatch(/It falls short:\n.*The cases of unit-counting leave/);
});

test("a run that stops before its package was examined says so", async () => {
  const ending = await endingOf({ analyse: blocks("unit-blocked") });
  expectShown(ending, "unchecked", /has not had its last examination/);
});
