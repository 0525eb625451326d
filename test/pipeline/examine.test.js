import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { transcriptFile } from "../../src/engine/spending.js";
import { REFS } from "../../src/task/layout.js";
import { summarize } from "../../src/views/summary.js";
import { dropInTask, MODULE } from "../support/drop-in.js";
import { replayOf } from "../support/replay.js";
import { blocks, COUNTING, call, handIn, ORIGINAL } from "../support/scripted.js";

const ticketFor = (summary, unit_id = COUNTING) => ({
  unit_id,
  kind: "implementation-gap",
  summary,
  requested_clean_change: "Make it so.",
});
const diagnosis = (...tickets) => handIn({ "out/diagnosis.json": { summary: "One cause.", tickets } });

test("a missing name is ticketed and repaired, also after the manager has asked a person", async () => {
  const source = {
    ...ORIGINAL,
    "lib/tally-engine.js": `${ORIGINAL["lib/tally-engine.js"]}module.exports.EDITION = 1;\n`,
  };
  const room = await dropInTask({
    original: source,
    script: {
      analyse: (files) => void Object.assign(files["out/spec-draft.json"], { summary: "It counts. EDITION is 1." }),
      "diagnose.1": blocks("unit-blocked", "Is it wanted?"),
      "diagnose.2": () => [diagnosis(ticketFor("No EDITION.", "unit-absent")), diagnosis(ticketFor("No EDITION."))],
      implement(files, { brief }) {
        if (brief.includes("No EDITION."))
          files[MODULE] = `export const EDITION = 1;\n${files[MODULE].replace("default {", "default { EDITION,")}`;
      },
    },
  });
  expect((await room.run()).id).toBe("unit-blocked");
  expect(summarize(room.task).shortfalls.map(({ kind }) => kind)).toEqual(["missing", "unchecked"]);
  await expect(room.run({ recheck: true })).rejects.toThrow("`recheck` calls no model");
  await room.approve("Users read it.");
  expect((await room.run()).id).toBe("coverage-complete");

  expect(room.brief("diagnose.2")).toMatch(/EDITION is missing.*A person says: Users read it/s);
  expect(room.results("diagnose.2", "submit")[0].text).toContain(`Name one of ${COUNTING}`);
  expect(room.events("package.examined").map(({ missing }) => missing)).toEqual([2, 0, 0]);
  expect(summarize(room.task)).toMatchObject({ shortfalls: [], missing: [], open_tickets: 0 });
});

test("a failing test of the original drives a repair, and is seen by no builder; one held out, by nobody", async () => {
  const texts = ["amber", "basalt", "cobalt", "dolomite", "emery"].map(
    (stone) => `well-worn ${stone} lies below the ${stone} quarry where ${stone} was never found by anyone`,
  );
  const tests = texts.map(
    (text, at) => `test("hyphen ${at}", () => {\n  assert.strictEqual(countWords("${text}"), 14);\n});\n`,
  );
  const imports = `const assert = require("node:assert");\nconst { test } = require("node:test");\nconst { countWords } = require("..");\n`;
  const RULE = "A hyphen does not end a word.";
  const indicesOf = (part) =>
    room.read(REFS.examPaper).tests.flatMap((one) => (one.part === part ? Number(/hyphen (\d)/.exec(one.id)[1]) : []));
  const room = await dropInTask({
    original: { ...ORIGINAL, "test/tally-engine.test.js": [imports, ...tests].join("\n") },
    exam: ["test"],
    config: { pipeline: { polish: true } },
    script: {
      implement(files, { brief }) {
        if (!brief.includes(RULE)) files[MODULE] = files[MODULE].replace("\\S+", "[^\\s-]+");
      },
      diagnose: () => [
        [
          call("read_file", { path: "ledgers/failed-tests.md" }),
          call("read_file", { path: "source/test/tally-engine.test.js" }),
          call("search", { pattern: "quarry" }),
        ],
        diagnosis(ticketFor(tests[indicesOf("repair")[0]])),
        diagnosis(ticketFor(RULE)),
      ],
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  const [shown, held] = ["repair", "held-out"].map((part) => indicesOf(part).map((at) => texts[at]));
  expect([shown.length, held.length]).toEqual([3, 2]);
  const seenIn = (id) => texts.filter((text) => readFileSync(transcriptFile(room.task, id), "utf8").includes(text));
  for (const id of room.sessions()) expect(seenIn(id).sort(), id).toEqual(id === "diagnose.1" ? shown.sort() : []);
  expect(room.sentToDenied()).not.toMatch(/quarry|hyphen \d/);
  expect(room.results("diagnose.1", "submit").map(({ outcome }) => outcome)).toEqual(["error", "ok"]);

  const { exam, shortfalls } = summarize(room.task);
  expect(room.events("package.examined")[0]).toMatchObject({ repair: { passed: 0, total: 3 } });
  expect(exam).toEqual({ repair: { passed: 3, total: 3 }, held_out: { passed: 2, total: 2 }, set_apart: 0 });
  expect(shortfalls).toEqual([]);
  expect(summarize(await replayOf(room)).exam).toEqual(exam);
});
