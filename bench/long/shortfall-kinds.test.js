import { expect, test } from "vitest";
import { COUNT_WORDS, INITIALS_OF, MANIFEST, MODULE, WHOLE } from "../../test/support/drop-in.js";
import { endingOf, expectShown, FULL_SCORE } from "../../test/support/ending.js";
import { COUNTING, tries } from "../../test/support/scripted.js";

const WRONG_INITIALS = `${COUNT_WORDS}export const initialsOf = (s) => s;\n${WHOLE}`;

function dropCases(files, isDropped) {
  const list = files["out/cases.json"];
  list.cases = list.cases.filter((entry) => !isDropped(entry));
}

test("a behaviour that is marked untestable is named", async () => {
  const ending = await endingOf({
    cases(files) {
      dropCases(files, ({ call }) => call === "initialsOf");
      files["out/cases.json"].untestable = [{ name: "initialsOf", reason: "It is too subtle." }];
    },
    implement: (files) => void Object.assign(files, { [MODULE]: WRONG_INITIALS }),
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "untestable", /initialsOf/);
});

test("an export that the spec leaves out is missing and unspecified", async () => {
  const ending = await endingOf({
    analyse(files) {
      const spec = files["out/spec-draft.json"];
      spec.public_surface.pop();
      spec.observable_behaviors.pop();
      spec.test_scenarios[0].coverage.splice(2);
      spec.non_goals = ["Nobody needs initialsOf."];
    },
    cases: (files) => dropCases(files, ({ call }) => call === "initialsOf"),
    implement: (files) => void Object.assign(files, { [MODULE]: COUNT_WORDS }),
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "missing", /initialsOf is missing/);
  expectShown(ending, "unspecified", /initialsOf/);
});

test("the file that `exports` sends users to is the one that is scored and examined", async () => {
  const ships = (code) => (files) => {
    files["code/src/shipped.js"] = code;
    files[MANIFEST].exports = "./src/shipped.js";
  };
  const ending = await endingOf({ implement: tries(ships(WRONG_INITIALS), ships(COUNT_WORDS + INITIALS_OF)) });
  const [refused] = ending.room.results(`implement.${COUNTING}.1`, "submit");
  expect(refused.text).toMatch(/You report success.*initialsOf\(.*expected: /s);
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "missing", /wordtally:default is missing/);
});
