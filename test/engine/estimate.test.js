import { expect, test } from "vitest";
import { estimateTask } from "../../src/views/estimate-task.js";
import { describeEstimate } from "../../src/views/estimate-words.js";
import { COUNTING, FOUNDATION, INITIALS, ORIGINAL, scriptedTask } from "../support/scripted.js";

const large = { ...ORIGINAL, "lib/notes.js": "// A line.\n".repeat(8000) };
const withScripts = { ...ORIGINAL, "build.sh": "echo building\n".repeat(8000) };

test.each([
  ["a small source is one unit, with no foundation", {}, { units: 1, sessions: 8, longest_chain: 8 }],
  ["8,000 lines are four units", { original: large }, { units: 5, sessions: 30, longest_chain: 10, jobs: 1 }],
  ["repairs are likely on behaviour units", { original: large }, { sessions: 30, likely_sessions: 32 }],
  ["shell scripts beside the code make no units", { original: withScripts }, { units: 1 }],
  ["the default bound on iterations grows with the guess", { original: large }, { max_iterations: 25 }],
  ["jobs shorten the row", { original: large, model: "anthropic:any" }, { jobs: 4, sessions_in_a_row: 10 }],
  ["each unit may be polished", { original: large, config: { pipeline: { polish: "each-unit" } } }, { sessions: 34 }],
  ["workflow 3 widens each behaviour unit", { workflow: 3, original: large }, { sessions: 35, longest_chain: 12 }],
  ["workflow 3 without cases adds a diagnosis alone", { workflow: 3, withCases: false }, { sessions: 8 }],
  ["workflow 1 has its own steps", { workflow: 1 }, { units: 2, sessions: 14, longest_chain: 14, jobs: 1 }],
])("before the split, %s", async (_, options, expected) => {
  const { task } = await scriptedTask({ withCases: true, ...options });
  expect(await estimateTask(task)).toMatchObject({ split: false, ...expected });
});

test("after the split, the longest chain follows the units' dependencies", async () => {
  const sessionsWith = async (depends_on) => {
    const decompose = (files) => void Object.assign(files["out/units.json"].units[2], { depends_on });
    const room = await scriptedTask({ units: [FOUNDATION, COUNTING, INITIALS], script: { decompose } });
    await room.run({ mode: "attended", jobs: 8 });
    return describeEstimate(await estimateTask(room.task)).find((line) => line.includes("sessions"));
  };
  expect([await sessionsWith([]), await sessionsWith([COUNTING])]).toEqual([
    "15 sessions if nothing needs a repair: at least 8 in a row at 8 jobs (the longest chain has 8)",
    "15 sessions if nothing needs a repair: at least 11 in a row at 8 jobs (the longest chain has 11)",
  ]);
});
