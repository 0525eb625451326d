import { expect, onTestFinished, test, vi } from "vitest";
import { renderReport } from "../src/report/report.js";
import { html } from "../src/support/html.js";
import { Board } from "../src/ui/dashboard/board.js";
import { monitorTools } from "../src/ui/mcp/monitor-tools.js";
import { paint } from "../src/ui/output.js";
import { showRun } from "../src/ui/run.js";
import { cleanroom } from "./support/cli.js";
import { COUNT_WORDS, dropInTask, INITIALS_OF, MANIFEST, MODULE, WHOLE } from "./support/drop-in.js";
import { blocks, COUNTING, machine, tries } from "./support/scripted.js";

const FULL_SCORE = /Parity +visible (\d+) of \1 \(100%\)/;
const WRONG_INITIALS = `${COUNT_WORDS}export const initialsOf = (s) => s;\n${WHOLE}`;

/** Runs a task as `run` does, and gives each text in which a user reads how it ended. */
async function endingOf(script) {
  const room = await dropInTask({ script });
  const { task } = room;
  const progress = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => progress.mockRestore());
  const { json, lines } = await showRun(task, { mode: "unattended", machine }, { interactive: false });
  const panels = await new Board(task).panels("bridge");
  const status = monitorTools({ task }).find(({ name }) => name === "status");
  return {
    room,
    json,
    lastLines: lines.map((line) => paint(line, {})).join("\n"),
    report: /<header>.*<\/header>/s.exec(renderReport(task))[0],
    bridge: panels.find(({ id }) => id === "parity").markup,
    mcp: JSON.parse((await status.call("{}")).text),
  };
}

function expectShown({ json, lastLines, report, bridge, mcp }, kind, words) {
  const shortfall = json.shortfalls.find((one) => one.kind === kind && words.test(one.message));
  expect(shortfall, JSON.stringify(json.shortfalls)).toBeDefined();
  expect(lastLines.split("It falls short:")[1]).toContain(shortfall.message);
  for (const page of [report, bridge]) expect(page).toContain(html`${shortfall.message}`.markup);
  expect(mcp.shortfalls).toContainEqual(shortfall);
}

function dropCases(files, isDropped) {
  const list = files["out/cases.json"];
  list.cases = list.cases.filter((entry) => !isDropped(entry));
}

test("an honest run has no shortfall, and gives its figures beside the score", async () => {
  const { json, lastLines, report, bridge } = await endingOf({});
  expect(json).toMatchObject({ stop: { id: "coverage-complete" }, shortfalls: [], missing: [] });
  expect(lastLines).toMatch(FULL_SCORE);
  expect(lastLines).toMatch(/reach: (\d+) of \1 .*\n +missing: nothing/);
  expect(lastLines + report + bridge).not.toContain("falls short");
});

test("trivial cases leave lines unreached, however a model explains them", async () => {
  const ending = await endingOf({
    cases(files) {
      const blanks = Array.from({ length: 12 }, (_, length) => [" ".repeat(length)]);
      files["out/cases.json"].cases = [
        ...blanks.map((args) => ({ call: "countWords", args, returns: 0 })),
        ...blanks.map((args) => ({ call: "initialsOf", args, returns: "" })),
      ];
    },
    implement(files) {
      files[MODULE] = `${COUNT_WORDS}export const initialsOf = (s) => s.trim();\n${WHOLE}`;
    },
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "unreached", /The cases of unit-counting leave \d+ of its \d+ lines/);

  const { stdout } = await cleanroom(["status", "--task", ending.room.task.dir]);
  expect(stdout).toMatch(/It falls short:\n.*The cases of unit-counting leave/);
});

test("a behaviour that is marked untestable is named", async () => {
  const ending = await endingOf({
    cases(files) {
      dropCases(files, ({ call }) => call === "initialsOf");
      files["out/cases.json"].untestable = [{ name: "initialsOf", reason: "It is too subtle." }];
    },
    implement: (files) => void Object.assign(files, { [MODULE]: WRONG_INITIALS }),
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "untestable", /initialsOf/);
});

test("an export that the spec leaves out is missing and unspecified", async () => {
  const ending = await endingOf({
    analyse(files) {
      const spec = files["out/spec-draft.json"];
      spec.public_surface.pop();
      spec.observable_behaviors.pop();
      spec.test_scenarios[0].coverage.splice(2);
      spec.non_goals = ["Nobody needs initialsOf."];
    },
    cases: (files) => dropCases(files, ({ call }) => call === "initialsOf"),
    implement: (files) => void Object.assign(files, { [MODULE]: COUNT_WORDS }),
  });
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "missing", /initialsOf is missing/);
  expectShown(ending, "unspecified", /initialsOf/);
});

test("the file that `exports` sends users to is the one that is scored and examined", async () => {
  const ships = (code) => (files) => {
    files["code/src/shipped.js"] = code;
    files[MANIFEST].exports = "./src/shipped.js";
  };
  const ending = await endingOf({ implement: tries(ships(WRONG_INITIALS), ships(COUNT_WORDS + INITIALS_OF)) });
  const [refused] = ending.room.results(`implement.${COUNTING}.1`, "submit");
  expect(refused.text).toMatch(/You report success.*initialsOf\(.*expected: /s);
  expect(ending.lastLines).toMatch(FULL_SCORE);
  expectShown(ending, "missing", /wordtally:default is missing/);
});

test("a run that stops before its package was examined says so", async () => {
  const ending = await endingOf({ analyse: blocks("unit-blocked") });
  expectShown(ending, "unchecked", /has not had its last examination/);
});
