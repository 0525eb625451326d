import { expect, test } from "vitest";
import { caseSetRef, REFS } from "../../src/task/layout.js";
import { blocks, call, handIn, INITIALS, scriptedTask } from "../support/scripted.js";

const CASES = "out/cases.json";
const scriptFor = (text) => `const lib = require("wordtally");\nconsole.log(lib.initialsOf(${JSON.stringify(text)}));`;

/** Stops once the cases are dealt. The analyst probes with a script, and the writer first hands in `faulty` ones. */
function taskWithScripts(faulty, request) {
  return scriptedTask({
    units: [INITIALS],
    withCases: true,
    script: {
      analyse: (files) => [[call("probe", { inputs: [{ script: scriptFor("x y z") }] }), ...handIn(files)]],
      cases(files) {
        const cases = files[CASES].cases
          .slice(0, 10)
          .map((draft, at) => (at < 6 ? draft : { script: scriptFor(draft.args[0]), stdout: `${draft.returns}\n` }));
        const drafts = faulty.map((script) => [...cases, { script, stdout: "" }]);
        return [...drafts, cases].map((list) => handIn({ [CASES]: { cases: list } }));
      },
      outline: blocks("unit-blocked"),
      plan: blocks("unit-blocked"),
    },
    ...request,
  });
}

test("a thorough task probes with scripts, and confirms and deals them", async () => {
  const room = await taskWithScripts(['require.resolve("wordtally")', "console.log("], { workflow: 3 });
  await room.run();

  expect(room.results(`analyse.${INITIALS}.1`, "probe")[0].text).toContain('"stdout":"XYZ\\n"');
  expect(() => room.read(REFS.observations)).toThrow(/observations/);
  expect(room.brief(`cases.${INITIALS}.1`)).toContain("Write a script for callbacks");
  expect(room.results(`cases.${INITIALS}.1`, "submit").map(({ text }) => text)).toEqual([
    expect.stringContaining("Do without require.resolve"),
    expect.stringContaining("The script has a syntax error. Mend it."),
    expect.not.stringContaining("script"),
  ]);
  const scripts = room.read(caseSetRef(INITIALS)).cases.filter(({ input }) => input.script);
  expect(scripts.map(({ standing, covers }) => [standing, covers])).toEqual(
    Array(4).fill(["confirmed", ["public_surface:spec-initials:function:initialsOf"]]),
  );
  expect(scripts[0].expected).toEqual({ exit_code: 0, stdout: expect.any(String), died_of: null });
  expect(scripts.map(({ tier }) => tier)).not.toContain("withheld");
});

test("a task of an earlier release refuses scripts, and says what to use", async () => {
  const room = await taskWithScripts([], { workflow: 2 });
  await room.run();

  const refusal = expect.stringContaining("takes no scripts. Use `call`.");
  expect(room.results(`analyse.${INITIALS}.1`, "probe")).toEqual([{ outcome: "error", text: refusal }]);
  expect(room.results(`cases.${INITIALS}.1`, "submit")[0].text).toEqual(refusal);
});
