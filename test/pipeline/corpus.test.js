import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { caseSetRef, REFS, testPlanRef } from "../../src/task/layout.js";
import { tempFolder } from "../support/files.js";
import { blocks, COUNTING, FOUNDATION, INITIALS, ORIGINAL, scriptedTask } from "../support/scripted.js";

const ENGINE = ORIGINAL["lib/tally-engine.js"];
const texts = (textOf, folder = "") =>
  Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`${folder}diary-${at}.txt`, textOf(at)]));
const letter = (at) => `${"quince ".repeat(at + 1)}medlar${at}.`;
const CODE = "export const countWords = (s) => s.match(/\\S+/g)?.length ?? 0;\nexport const initialsOf = (s) => s;\n";

async function runWith({ script, ...options }) {
  const analyse = (files) => {
    files["out/spec-draft.json"].non_goals = ["The goal leaves out initialsOf."];
  };
  const room = await scriptedTask({
    workflow: 3,
    withCases: true,
    units: [COUNTING],
    config: { pipeline: { polish: false } },
    goal: { parity_policy: { fuzz_inputs: 0 } },
    script: { analyse, ...(script ?? { [`plan.${COUNTING}`]: blocks("unit-blocked") }) },
    ...options,
  });
  const stop = await room.run();
  expect(room.events("reach.measured"), stop.message).not.toEqual([]);
  const cases = room.read(caseSetRef(COUNTING)).cases.filter(({ origin }) => origin.endsWith("corpus"));
  return { room, cases, tiers: cases.map(({ tier }) => tier).sort() };
}

function implement(files) {
  files["code/src/counting.js"] = CODE;
  files["code/package.json"] = { name: "wordtally", version: "1.0.0", type: "module", main: "src/counting.js" };
}

test("files become cases, of which builders see only a share, and none that the gate stops", async () => {
  const corpus = tempFolder({ ...texts(letter), ...texts((at) => letter(at) + ENGINE, "quoting/") });
  const { room, cases, tiers } = await runWith({ corpus });
  const count = (...wanted) => tiers.filter((tier) => wanted.includes(tier)).length;
  expect([count("visible", "withheld"), count("sealed"), count("holdout")]).toEqual([11, 5, 4]);
  expect(tiers).toEqual(expect.arrayContaining(["visible", "withheld"]));
  const crossed = room.read(testPlanRef(COUNTING, 1)).cases.map(({ input }) => input.calls[0].args[0]);
  for (const { input, expected, tier } of cases) {
    const [text] = input.calls[0].args;
    expect([expected.returns, crossed.includes(text)]).toEqual([text.trim().split(/\s+/).length, tier === "visible"]);
  }
  expect(crossed.join() + room.sentToDenied()).not.toMatch(/diary|keptChunks/);
});

test.each([
  ["that lies in the source", () => ({ corpus: "samples", original: { ...ORIGINAL, ...texts(letter, "samples/") } })],
  [
    "that may need a later unit",
    () => ({ corpus: tempFolder(texts(letter)), units: [FOUNDATION, COUNTING, INITIALS] }),
  ],
])("a corpus %s is dealt to no builder", async (_, options) => {
  const { tiers } = await runWith({ ...options() });
  expect(new Set(tiers)).toEqual(new Set(["holdout", "sealed"]));
});

test("the case writer's scripts take the files of their kinds, which never cross from the source", async () => {
  const script = `import { readFileSync } from "node:fs"; import { countWords } from "wordtally";
console.log(countWords(readFileSync(process.env.INPUT, "utf8")));`;
  const cases = (files) => {
    files["out/cases.json"].corpus_scripts = [{ extensions: [".TXT"], script }];
  };
  const original = { ...ORIGINAL, ...texts(letter, "samples/"), "samples/other.bin": "a b" };
  const run = await runWith({
    corpus: "samples",
    original,
    script: {
      cases,
      [`plan.${COUNTING}.1`]: blocks("spec-delta-required"),
      [`plan.${COUNTING}`]: blocks("unit-blocked"),
    },
  });
  expect(run.cases.map(({ expected }) => Number(expected.stdout))).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(new Set(run.tiers)).toEqual(new Set(["holdout", "withheld"]));
  // Nor does the writer of the revised spec's cases see them.
  const earlier = `contaminated/sessions/cases.${COUNTING}.2/draft/earlier/cases.txt`;
  expect(readFileSync(run.room.task.store.pathOf(earlier), "utf8")).not.toMatch(/quince/);
});

test("a corpus that makes no case is a shortfall", async () => {
  const corpus = tempFolder({ "picture.bin": "\0\0\0" });
  const { room, cases } = await runWith({ corpus, script: { implement } });
  expect([cases, room.read(REFS.examination).unchecked]).toEqual([
    [],
    [expect.stringMatching(/^No file of the corpus/)],
  ]);
});
