import { describe, expect, test } from "vitest";
import { speedOf } from "../dist/src/parity/speed.js";
import { nodeTree, pythonTree } from "./support/trees.js";

const cases = (call, count = 4) => Array.from({ length: count }, (_, at) => ({ calls: [{ call, args: [at] }] }));

/** Each library spends this much processor time, so the results do not depend on the machine. */
const LANGUAGES = {
  Node: (ms, onLoad = 0) =>
    nodeTree({
      "package.json": '{ "name": "lib" }',
      "index.js": `const used = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;
const spend = (ms) => { for (const [cpu, wall] = [used(), performance.now()]; used() < cpu + ms || performance.now() < wall + ms; ); };
spend(${onLoad});
exports.lazy = function* () { spend(${ms}); yield 1; };
exports.idle = () => 1;
exports.picky = (at) => { if (at < ${ms}) throw new Error("no"); spend(2); };`,
    }),
  Python: (ms, onLoad = 0) =>
    pythonTree({
      "lib.py": `import time
def spend(ms):
    end = time.process_time() + ms / 1000
    while time.process_time() < end: pass
spend(${onLoad})
def lazy(_): yield spend(${ms})
def idle(_): return 1
def picky(at):
    if at < ${ms}: raise ValueError
    spend(2)`,
    }),
};

describe.each(Object.entries(LANGUAGES))("the speed of a %s library", (_, library) => {
  test("counts the work behind a lazy result, and not the loading", async () => {
    const speed = await speedOf(library(1, 100), library(20), cases("lazy", 2));
    expect(speed.cases).toBe(2);
    expect(speed.ratio).toBeGreaterThan(3);
  });

  test("leaves out the cases that only one side refuses", async () => {
    expect(await speedOf(library(0), library(3), cases("picky"))).toMatchObject({ cases: 1 });
  });

  test("is not told from calls that take no time", async () => {
    expect(await speedOf(library(0), library(0), cases("idle"))).toBeNull();
  });
});

test("new code that does not load has no speed", async () => {
  expect(await speedOf(LANGUAGES.Python(2), pythonTree({}), cases("lazy"))).toBeNull();
});
