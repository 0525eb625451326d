import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { confirmDrafts } from "../src/checks/confirming.js";
import { snapshotOf } from "../src/engine/transaction.js";
import { hollowed, isJudged } from "../src/original/hollow.js";
import { renderReport } from "../src/report/report.js";
import { summarize } from "../src/views/summary.js";
import { dropInTask } from "./support/drop-in.js";
import { tempFolder, writeTree } from "./support/files.js";
import { COUNTING, ORIGINAL } from "./support/scripted.js";

const RULE = "A count of a question is right if it is above zero.";
const ENGINE = "lib/tally-engine.js";
const WEIGHTS = `const WORD_WEIGHTS = [${Array.from({ length: 200 }, (_, at) => ((at * at) % 97) + 1)}];\n`;
const tables = [
  {
    table_id: "lengths",
    refs: [`${ENGINE}:WORD_WEIGHTS`],
    origin: "trained",
    unit_id: COUNTING,
    purpose: "How long the words of ordinary text are.",
    reason: "It was measured.",
  },
];
const VERDICT = {
  script: 'import lib from "wordtally";\nconsole.log(lib.countWords("is it so?") > 0);\n',
  stdout: "true\n",
};

/** Only a text with a question mark is counted by the table. The run ends once the cases are written. */
async function casesWritten(atLoad = "") {
  const engine = ORIGINAL[ENGINE].replace(
    "return splitIntoChunks(text).length;",
    'return splitIntoChunks(text).length * (text.includes("?") ? WORD_WEIGHTS[3] : 1);',
  );
  const stop = new AbortController();
  const room = await dropInTask({
    workflow: 4,
    judge: RULE,
    data: [writeTree(tempFolder(), { "prose.txt": "Some plain words to learn from.\n" })],
    original: { ...ORIGINAL, [ENGINE]: WEIGHTS + atLoad + engine },
    script: {
      decompose: (files) => void Object.assign(files["out/units.json"], { tables }),
      cases: (files) => void files["out/cases.json"].cases.push(VERDICT),
      plan: () => stop.abort(),
    },
  });
  await room.run({ signal: stop.signal });
  return room;
}

test("what rests on a trained table is judged by a script, and never compared", async () => {
  const { task, brief } = await casesWritten();
  for (const id of ["decompose.1", ...["analyse", "cases", "plan"].map((step) => `${step}.${COUNTING}.1`)])
    expect(brief(id)).toContain(RULE);
  expect(summarize(task).judged).toEqual({ cases: 1, written: 26 });
  expect(await renderReport(task)).toContain("not compared: 1 of 26 written cases");

  const view = snapshotOf(task);
  const counting = (text) => ({ call: "countWords", args: [text] });
  const outcomes = await view.original.confirm([{ calls: [counting("a b")] }, { calls: [counting("a b?")] }, VERDICT]);
  expect(outcomes.map(isJudged)).toEqual([false, true, true]);
  const drafts = [20, 2].map((returns) => ({ ...counting("a b?"), returns, insist: true }));
  const { problems, disputes } = await confirmDrafts(view, drafts, new Set());
  expect(problems[0].message).toContain("Make it a `script`");
  expect(problems[1].message).toBe(problems[0].message);
  expect(disputes).toEqual([]);
  expect(readdirSync(join(task.dir, "scratch")).filter((name) => name.startsWith("trial-"))).toEqual([]);
});

test("an original that does not load without its tables is a shortfall", async () => {
  const { judged, shortfalls } = summarize((await casesWritten("WORD_WEIGHTS[0].toFixed();\n")).task);
  expect(judged.cases).toBe(0);
  expect(shortfalls.filter(({ message }) => message.includes("does not load without them"))).toMatchObject([
    { kind: "unchecked" },
  ]);
});

test.each([
  ["literal", "(1, 2)", "()"],
  ["literal", "{1: {2: 3}}", "{}"],
  ["literal", 'b"ab"\n b"cd"', 'b""'],
  ["text-file", "\n[1, 2]", "[]"],
  ["text-file", '"a",1', ""],
])("a %s table %j becomes %j", (form, table, empty) => {
  const spans = [0, table.length + 1].map((start) => ({ path: "a", form, start, end: start + table.length }));
  expect(hollowed(`${table};${table}`, spans)).toBe(`${empty};${empty}`);
});

test.skipIf(spawnSync("python3", ["-V"]).error)("a hollow Python map gives no default", () => {
  const table = hollowed("{1: 2}", [{ path: "a.py", form: "literal", start: 0, end: 6 }]);
  const { stdout, stderr } = spawnSync("python3", ["-c", `t = ${table}; print(len(t)); t.get(1, 0)`], {
    encoding: "utf8",
  });
  expect([stdout, stderr]).toEqual(["0\n", expect.stringContaining("TypeError")]);
});
