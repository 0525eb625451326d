import { expect, test } from "vitest";
import { REFS, testPlanRef } from "../../src/task/layout.js";
import { summarize } from "../../src/views/summary.js";
import { builds, CASES, casesOf, parityTask, RIGHT, textOf } from "../../test/support/parity-task.js";
import { handIn, INITIALS } from "../../test/support/scripted.js";

const VERDICT = "out/coverage-verdict.json";
test("the manager's counterexample is tried on both programs, and one that holds is repaired in one session", async () => {
  const showing = (files, text) =>
    handIn({ [VERDICT]: { ...files[VERDICT], counterexamples: [{ call: "initialsOf", args: [text] }] } });
  const room = await parityTask({
    [`implement.${INITIALS}.1`]: builds(`s === "9 lives" ? "" : ${RIGHT}`),
    [`verify.${INITIALS}.1`]: (files) => [showing(files, "8 lives"), showing(files, "9 lives")],
  });
  expect((await room.run()).id).toBe("coverage-complete");

  expect(room.results(`verify.${INITIALS}.1`, "submit")[0].text).toContain("Both programs give the same.");
  expect(room.sessions().slice(-2)).toEqual([`verify.${INITIALS}.1`, `implement.${INITIALS}.2`]);
  expect(room.read(testPlanRef(INITIALS, 2)).cases.at(-1).expected).toEqual({ returns: "9L" });
});

test("code that answers from a table of the visible cases is flagged, and each failed sealed case is replaced", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}`](files, { attempt }) {
      const { cases } = room.read(testPlanRef(INITIALS, attempt));
      const table = Object.fromEntries([
        ["a b", "AB"],
        ...cases.map((entry) => [textOf(entry), entry.expected.returns]),
      ]);
      builds(`(${JSON.stringify(table)})[s]`)(files);
    },
  });
  expect((await room.run({ maxIterations: 2 })).id).toBe("iteration-limit-reached");

  const { history, holdout } = room.read(REFS.parity);
  expect(history.map(({ sealed, gap_flagged }) => [sealed, gap_flagged])).toEqual(
    Array(2).fill([{ passed: 0, total: 6 }, true]),
  );
  expect(holdout).toBeNull();
  expect(casesOf(room, "sealed").map(({ origin }) => origin)).toEqual(Array(6).fill("mutated"));
  expect(summarize(room.task).units[0].gaps.join("\n")).toMatch(/^src\/initials\.js:1: /m);
});

test("what the goal changes is not run on the original, and the manager may exclude a mismatch only on a listed ground", async () => {
  const change = "Text of more than six words gives the word many.";
  const goal = { feature_policy: { add_features: [change] }, parity_policy: { fuzz_inputs: 60, threshold: 1 } };
  const room = await parityTask(
    {
      cases: (files) =>
        void files[CASES].cases.push({
          call: "initialsOf",
          args: ["a b c d e f g"],
          returns: "many",
          goal_change: change,
        }),
      [`implement.${INITIALS}`]: builds(`((all) => (all.length > 6 ? "many" : all))(${RIGHT})`),
      [`verify.${INITIALS}`]: (files, { brief }) =>
        ["I like it", "goal-1"].map((ground) => {
          const excluded_mismatches = brief.match(/(?<=^- )found-\d+/gm).map((case_id) => ({ case_id, ground }));
          return handIn({
            "out/coverage-verdict.json": { ...files["out/coverage-verdict.json"], excluded_mismatches },
          });
        }),
    },
    { goal },
  );
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.results(`verify.${INITIALS}.1`, "submit")[0].text).toContain("The ground is one of: goal-1.");
  expect(room.read(REFS.parity).excluded[0].ground).toBe(`The goal changes or leaves out: ${change}`);
});
