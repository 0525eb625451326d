import { expect, test } from "vitest";
import { blocks, COUNTING, FOUNDATION, INITIALS, readTree, scriptedTask } from "../../test/support/scripted.js";

const ENTRY = "src/initials.js";
const REJECT = { decision: "reject", reason: "Blank text must give zero." };

/** A person who rejects at each kind of pause once, and approves from then on. */
function fussy(asked) {
  return async ({ pause }) =>
    asked.push(pause) && asked.indexOf(pause) === asked.length - 1 ? REJECT : { decision: "approve" };
}

test.each([
  ["specs alone", { specOnly: true }, ["scope", "handoff", "coverage"]],
  [
    "neither commits nor polish",
    { config: { pipeline: { commit: false, polish: false } } },
    ["scope", "handoff", "implementation", "coverage"],
  ],
])("an attended run with %s ends, after a rejection at each pause", async (_, request, pauses) => {
  const [room, asked] = [await scriptedTask(request), []];
  expect((await room.run({ mode: "attended", ask: fussy(asked) })).id).toBe("coverage-complete");
  expect([...new Set(asked)]).toEqual(pauses.map((name) => `review-${name}`));
});

test("the cases of a unit that is set aside do not hold up a unit that does not need it", async () => {
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING, INITIALS],
    withCases: true,
    goal: { parity_policy: { fuzz_inputs: 0 } },
    config: { pipeline: { polish: false } },
    script: {
      [`plan.${COUNTING}`]: (files) => void files["out/plan-draft.json"].work_items[0].target_paths.push(ENTRY),
      [`implement.${COUNTING}`]: blocks("unit-blocked"),
    },
  });
  const stop = await room.run({ ask: async () => REJECT });
  expect(stop.id).toBe("spec-slice-blocked");
  expect(room.read("contaminated/task-manifest.json").units.map(({ status }) => status)).toEqual([
    "complete",
    "blocked",
    "complete",
  ]);

  room.script[`implement.${COUNTING}`] = (files) => {
    const built = readTree(room.task.roots.implementation)[ENTRY];
    files[`code/${ENTRY}`] = `${built}export * from "./counting.js";\n`;
  };
  expect((await room.run({ units: [COUNTING] })).id).toBe("coverage-complete");
  const [before, after] = room.events("code.scored").map(({ visible }) => visible.total);
  expect(after).toBeGreaterThan(before);
});
