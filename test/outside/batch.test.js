import { join } from "node:path";
import { expect, test } from "vitest";
import { recheckTask } from "../../src/report/recheck.js";
import { seatBrief } from "../../src/runner/outside-seat.js";
import { exportRecording } from "../../src/runner/recording.js";
import { batchFor } from "../../src/ui/seats.js";
import { checkShell } from "../../src/wall/hook/shell.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { scriptedTask, turnsFor } from "../support/scripted.js";

const CODE = `function foldLedger(entries, ceiling) {
  let carried = 0;
  for (const entry of entries) if (entry.amount < ceiling && !entry.voided) carried += entry.amount * 17;
  return carried > ceiling ? carried - ceiling : carried;
}`;

function asBatch(brief) {
  const calls = turnsFor(brief)
    .flat()
    .map(({ name, arguments: { path = "", content = "" } }) => {
      const text = typeof content === "string" ? content : JSON.stringify(content);
      return `@@@ ${name} ${path}\n${text.replace(/\n?$/, "\n")}`;
    });
  return calls.join("");
}

test("seats finish a task with one batch each, which is exported and rechecked file by file", async () => {
  const room = await scriptedTask({ model: "external", config: { pipeline: { polish: false } } });
  const reading =
    `@@@ write_file code/checks/note.js\n${CODE}\n` +
    '@@@ read_file {"paths": ["spec/clean-run-context.json", "code/checks/note.js"]}\n@@@ delete_file code/checks/note.js\n';
  let stop = await room.run();
  for (; stop.id === "seat-waiting"; stop = await room.run()) {
    const { text, session_id } = await seatBrief(room.task, stop.token);
    const batch = (session_id.startsWith("implement.") ? reading : "") + asBatch(text);
    const { results, ended } = await batchFor({ task: room.task.dir, token: stop.token }, batch);
    expect([results.filter(({ outcome }) => outcome !== "ok"), ended]).toEqual([[], true]);
  }
  expect(stop.id).toBe("coverage-complete");
  await exportRecording(room.task, join(tempFolder(), "recording"));

  const recheck = (more) => recheckTask(room.task, { sources: [room.source, ...more], references: [] });
  expect((await recheck([])).findings).toEqual([]);
  const { findings } = await recheck([writeTree(tempFolder(), { "a.js": CODE })]);
  expect([...new Set(findings.map(({ place }) => place))]).toEqual([expect.stringMatching(/call 2 \(read_file\)$/)]);
});

test("the brief's example passes the hook, and the command makes its calls", async () => {
  const room = await scriptedTask({ model: "external" });
  const { token } = await room.run();
  const { text } = await seatBrief(room.task, token);
  const [example, input] = /^cleanroom seat call .*--batch.*\n([\s\S]*?)^END_OF_BATCH$/m.exec(text);
  expect(() => checkShell({}, example.replace("<token>", token), room.home)).not.toThrow();

  const seat = ["seat", "call", "--task", room.task.dir, "--token", token];
  const { exitCode, json } = await cleanroom([...seat, "--batch", "--json"], { input });
  expect([exitCode, ...json.results.map(({ outcome }) => outcome)]).toEqual([1, "error", "ok", "error"]);
  expect(json.not_run).toEqual([{ tool: "submit", reason: "a change before the submit failed" }]);
  expect((await cleanroom(seat)).exitCode).toBe(2);
  const written = await cleanroom([...seat, "write_file", "--write", "out/a.json"], { input: '"\\n"' });
  expect(written).toMatchObject({ exitCode: 0, stdout: "Saved out/a.json." });
});
