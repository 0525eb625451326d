import { join } from "node:path";
import { expect, test } from "vitest";
import { createReplayTask } from "../../src/admin/replay.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { caseSetRef, reachRef } from "../../src/task/layout.js";
import { COUNTING, call, FOUNDATION, handIn, INITIALS, machine, ORIGINAL, scriptedTask } from "../support/scripted.js";

const ENGINE = "lib/tally-engine.js";
const REASON = "The goal has no use for abbreviations.";
const script = (body) => ({ script: `const { countWords } = require("wordtally");\n${body}` });
const FAULTY = {
  "is private to the original, or no spec": { call: "splitIntoChunks", args: ["a"] },
  "_peek is private": script("console.log(countWords._peek)"),
  "at most 1000 characters": script(`console.log(countWords("${"a ".repeat(500)}"))`),
  "prints nothing": script('countWords("a")'),
  "dies of ReferenceError": script("console.log(absent)"),
  "gives no answer": { call: "absent" },
  "not give the same result": script("console.log(Math.random())"),
  "from the original": script(`${ORIGINAL[ENGINE].split("\n").slice(3, 11).join("\n")}`),
};

test("unreached lines go back to the analyst, nothing but cases crosses, and a replay does the same", async () => {
  const widening = (inputs, explained) => handIn({ "out/widening.json": { inputs, explained } });
  const room = await scriptedTask({
    workflow: 3,
    withCases: true,
    units: [COUNTING],
    original: { ...ORIGINAL, "lib/extra.js": "exports._peek = () => 1;\n" },
    config: { pipeline: { polish: false } },
    goal: { parity_policy: { fuzz_inputs: 0 } },
    script: {
      implement(files) {
        const refusal = '(s) => { if (typeof s !== "string") throw new TypeError("expected a string"); return ';
        files["code/src/counting.js"] =
          `export const countWords = ${refusal}s.match(/\\S+/g)?.length ?? 0 };\nexport const initialsOf = (s) => s;\n`;
        files["code/package.json"] = { name: "wordtally", version: "1.0.0", type: "module", main: "src/counting.js" };
      },
      widen: () => [
        widening(Object.values(FAULTY), [
          { path: "lib/none.js", from: 1, to: 2, reason: ORIGINAL[ENGINE].split("\n")[0] },
        ]),
        widening(
          [{ call: "countWords", args: [7] }],
          [
            { path: `source/${ENGINE}`, from: 17, to: 21, reason: REASON },
            { path: "lib/extra.js", from: 1, to: 1, reason: REASON },
          ],
        ),
      ],
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  const [refused, accepted] = room.results(`widen.${COUNTING}.1`, "submit");
  for (const [at, words] of Object.keys(FAULTY).entries())
    expect(refused.text).toMatch(new RegExp(`inputs\\[${at}\\].*${words}`));
  expect(refused.text).toMatch(/explained\[0\]\.path: Name a file.*explained\[0\]\.reason: .* from the original/s);
  expect(refused.text).toContain(`Unreached in source/${ENGINE}: 5, 18-20`);
  expect(accepted.outcome).toBe("ok");

  const reach = room.read(reachRef(COUNTING));
  expect(room.events("reach.measured").map(({ lines, added }) => [lines, added])).toEqual([
    [{ reached: 5, total: 10 }, undefined],
    [{ reached: 6, total: 10 }, 1],
  ]);
  expect(reach.explained).toContainEqual({ path: ENGINE, from: 17, to: 21, reason: REASON });
  expect(room.read(caseSetRef(COUNTING)).cases.filter(({ origin }) => origin === "widened")).toMatchObject([
    { expected: { raises: "type" }, tier: "visible", standing: "confirmed" },
  ]);
  expect(room.sentToDenied()).not.toMatch(/abbreviations|tally-engine|unreached/);

  const { folder } = await exportRecording(room.task, join(room.home, "recording"));
  const replay = createReplayTask(folder, { base: join(room.home, "replay"), sources: [room.source] });
  expect((await runTask(replay, { mode: "unattended", machine })).id).toBe("coverage-complete");
  expect(replay.store.read(reachRef(COUNTING))).toEqual(reach);
});

test("of a file that units share, a widened case may not use a later unit's part", async () => {
  const inputs = ["initialsOf", "countWords"].map((name) => ({ call: name, args: ["a b"] }));
  const room = await scriptedTask({
    workflow: 4,
    withCases: true,
    units: [FOUNDATION, COUNTING, INITIALS],
    script: {
      // A drop-in's spec may speak of a name without listing it.
      [`analyse.${COUNTING}`]({ "out/spec-draft.json": spec }) {
        spec.public_surface[0].name = "wordtally";
        spec.test_scenarios[0].coverage[1] = "public_surface:spec-counting:function:wordtally";
      },
      [`cases.${COUNTING}`]: (files) => void Object.assign(files["out/cases.json"].cases[0], { covers: ["wordtally"] }),
      widen: () => [
        handIn({ "out/widening.json": { inputs } }),
        [call("block", { reason: "unit-blocked", summary: "That is all." })],
      ],
    },
  });
  const stop = await room.run();
  expect(stop.message).toContain(`${COUNTING} says: That is all.`);
  const [{ text }] = room.results(`widen.${COUNTING}.1`, "submit");
  expect(text.match(/\w+(?= belongs to another unit)/g)).toEqual(["initialsOf"]);
});
