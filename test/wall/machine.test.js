import { join } from "node:path";
import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { CopyFinder } from "../../src/wall/copies.js";
import { Machine } from "../../src/wall/machine.js";
import { tempFolder } from "../support/files.js";
import { ORIGINAL } from "../support/scripted-roles.js";

test("what was found for one original or blocklist is not taken for another's", async () => {
  const folder = tempFolder({ "pasted.js": ORIGINAL["lib/tally-engine.js"], "node_modules/banned/a.txt": "" });
  const [index, changed] = await Promise.all(
    [ORIGINAL, { ...ORIGINAL, "lib/tally-engine.js": "// Other.\n".repeat(30) }].map((files) =>
      buildIndex([tempFolder(files)]),
    ),
  );
  const machine = new Machine();
  expect(machine.copiesIn(folder, new CopyFinder(changed, []))).toEqual([]);
  expect(machine.copiesIn(folder, new CopyFinder(index, []))).toEqual([join(folder, "pasted.js")]);
  expect(machine.copiesIn(folder, new CopyFinder(changed, ["banned"]))).toEqual([join(folder, "node_modules/banned")]);
});

test("a runner is tried until it starts, and again for another setup", async () => {
  const machine = new Machine();
  const starts = async (setup, runnerStarts) =>
    (await machine.runner(setup, async () => ({ runnerStarts }))).runnerStarts;
  expect([
    await starts("a", false),
    await starts("a", true),
    await starts("a", false),
    await starts("b", false),
  ]).toEqual([false, true, true, false]);
});
