import { expect, test } from "vitest";
import { buildIndex } from "../src/source/build-index.js";
import { caseSetRef } from "../src/task/layout.js";
import { corpusOf, Gate } from "../src/wall/gate.js";
import { tempFolder } from "./support/files.js";
import { COUNTING, call, FOUNDATION, handIn, scriptedTask } from "./support/scripted.js";

test("a builder is told what only the details show", async () => {
  const id = "implement.unit-counting.1";
  const script = {
    [id](files) {
      const noisy = files["code/src/counting.js"]
        .replace("=> ", '=> console.log("hi") ?? ')
        .replace(/s\.match.*0/, "($&)");
      const manifest = { name: "wordtally", type: "module", main: "src/counting.js" };
      const wrong = handIn({ ...files, "code/src/counting.js": noisy, "code/package.json": manifest }).slice(0, -1);
      return [[...wrong, call("run_check", { id: "visible-cases" })]];
    },
  };
  const room = await scriptedTask({ script, units: [FOUNDATION, COUNTING], withCases: true, workflow: 3 });
  await room.run();
  expect(room.read(caseSetRef(COUNTING)).cases[0].expected).toEqual({ returns: 5, details: {} });
  expect(room.results(id, "run_check")[0].text).toContain('differs:  it prints "hi\\n", not ""');
});

test("the gate reads the names in details as it reads them in a value", async () => {
  const source =
    "class InnerNode:\n    def is_keyword(self): pass\n    def same_as(self): pass\n    def readAhead(self): pass\n";
  const index = await buildIndex([tempFolder({ "result/tokens/tree.py": source })]);
  const admits = (details) =>
    new Gate(corpusOf(index, [], []), []).admitsCase({
      input: {},
      expected: { returns: [{ $ref: "result/tokens/tree" }], details },
    });
  expect(
    admits({
      notes: { "result/is_keyword": { same_as: "result/tokens/tree" } },
      classes: { "tuple+": ["is_keyword?"] },
    }),
  ).toBe(true);
  expect(admits({ notes: { result: { type: "InnerNode" } } })).toBe(false);
  expect(admits({ notes: { "result/readAhead": { fold: 1 } } })).toBe(false);
  expect(admits({ classes: { "tuple+": ["readAhead?"] } })).toBe(false);
});
