import { expect, test } from "vitest";
import { caseSetRef } from "../../src/task/layout.js";
import { COUNTING, FOUNDATION, ORIGINAL, scriptedTask, sets, ticket, tries } from "../support/scripted.js";

const WORDS = ORIGINAL["lib/tally-engine.js"].split("\n")[0].slice(3).split(" ");
const PIECES = [0, 4, 8, 12, 16].map((at) => WORDS.slice(at, at + 4).join(" "));
const pipeline = { polish: false, commit: false };

test("a passage does not cross in a rule, a brief, a spec, a note and a later unit's spec", async () => {
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING],
    config: { user_rules: { clean_safe: [PIECES[4]] }, pipeline },
    script: {
      decompose: (files) => void Object.assign(files["out/units.json"].units[0], { intent: PIECES[0] }),
      [`analyse.${FOUNDATION}`]: sets("spec-draft", { summary: PIECES[3] }),
      [`sanitize.${FOUNDATION}`]: sets("sanitizer-review", { notes: PIECES[1] }),
      [`analyse.${COUNTING}`]: tries(sets("spec-draft", { summary: PIECES[2] })),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.results(`analyse.${COUNTING}.1`, "submit")).toMatchObject([
    { outcome: "error", text: expect.stringContaining(`$.summary: "${PIECES[2]}" is a piece`) },
    { outcome: "ok" },
  ]);
  expect(room.sentToDenied()).not.toContain(PIECES[2]);
});

test("the manager's ticket cannot complete a passage", async () => {
  const room = await scriptedTask({
    config: { user_rules: { clean_safe: PIECES.toSpliced(2, 1).reverse() }, pipeline },
    units: [COUNTING],
    script: { verify: tries(sets("coverage-verdict", { abstract_delta_tickets: [ticket("test-gap", PIECES[2])] })) },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.results(`verify.${COUNTING}.1`, "submit")[0].text).toContain(`"${PIECES[2]}" is a piece`);
});

test.each([
  ["spec-draft", "summary"],
  ["sanitizer-review", "notes"],
])("a sanitizer whose %s completes a passage is told nothing, and nothing crosses", async (file, field) => {
  const room = await scriptedTask({
    config: { user_rules: { clean_safe: PIECES.toSpliced(2, 1).reverse() }, pipeline },
    script: {
      [`sanitize.${FOUNDATION}.1`]: (files) => {
        files["out/spec-draft.json"] = room.read(`contaminated/drafts/${FOUNDATION}/analysed/spec-draft.json`);
        files[`out/${file}.json`][field] = PIECES[2];
      },
    },
  });
  expect((await room.run()).id).toBe("leakage-scan-failed");
  expect(room.results(`sanitize.${FOUNDATION}.1`, "submit")).toMatchObject([{ outcome: "ok" }]);
  expect(room.events("gate.crossed").filter(({ unit_id }) => unit_id)).toEqual([]);
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.sentToClean()).not.toContain(PIECES[2]);
});

test("a case that completes a passage is withheld", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    withCases: true,
    config: { user_rules: { clean_safe: PIECES.toSpliced(2, 2).reverse() }, pipeline },
    script: {
      [`analyse.${COUNTING}`]: sets("spec-draft", { summary: PIECES[3] }),
      cases(files) {
        for (const entry of files["out/cases.json"].cases.slice(0, 8)) {
          Object.assign(entry, { args: [`${entry.args[0]} ${PIECES[2]}`], returns: entry.returns + 4 });
        }
      },
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.read(caseSetRef(COUNTING)).cases.map(({ tier }) => tier)).toContain("withheld");
  expect(room.sentToClean()).not.toContain(PIECES[2]);
});
