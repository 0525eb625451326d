import { join } from "node:path";
import { expect, test } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { createReplayTask } from "../../src/admin/replay.js";
import { claimsOf } from "../../src/report/claims.js";
import { verifyTask } from "../../src/report/verify-task.js";
import { decideIncident, listIncidents } from "../../src/runner/incidents.js";
import { seatBrief } from "../../src/runner/outside-seat.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { REFS } from "../../src/task/layout.js";
import { lockSeat } from "../../src/task/task.js";
import { batchFor } from "../../src/ui/seats.js";
import { cleanroom } from "../support/cli.js";
import {
  COUNTING,
  call,
  FOUNDATION,
  handIn,
  INITIALS,
  machine,
  ORIGINAL,
  readTree,
  scriptedTask,
  ticket,
  turnsFor,
} from "../support/scripted.js";

const IMPLEMENT = `implement.${FOUNDATION}`;
const recalls = (files) => void Object.assign(files, { "code/src/recalled.js": ORIGINAL["lib/tally-engine.js"] });

async function afterIncidents(decision, count) {
  const attempts = Array.from({ length: count }, (_, at) => [`${IMPLEMENT}.${at + 1}`, recalls]);
  const room = await scriptedTask({ config: { pipeline: { polish: false } }, script: Object.fromEntries(attempts) });
  for (const _ of attempts) {
    expect((await room.run()).id).toBe("contamination-suspected");
    await decideIncident(room.task, decision, "Decided.");
  }
  expect((await room.run()).id).toBe("coverage-complete");
  return room;
}

const UNITS = [FOUNDATION, COUNTING, INITIALS];
const run = (task) => runTask(task, { mode: "unattended", machine });
const journalOf = (task) => [...task.store.journal.entries()];
const idsOf = (task, type) => journalOf(task).flatMap((entry) => (entry.type === type ? entry.session_id : []));
const codeOf = ({ roots }) => Object.entries(readTree(roots.implementation)).filter(([path]) => !/^\.git\//.test(path));
const replayOf = (room, folder, name = "replay") =>
  createReplayTask(folder, { base: join(room.home, name), sources: [room.source] });

test("a run with matches in late iterations, beside other lanes and in the polish, replays without their text", async () => {
  const counting = `implement.${COUNTING}`;
  const path = "code/src/counting.js";
  const room = await scriptedTask({
    units: UNITS,
    config: { pipeline: { polish: true } },
    script: {
      [`${counting}.1`]: (files) => {
        files["code/src/unfinished.js"] = "export const later = 1;\n";
        Object.assign(files["out/implementation-draft.json"], {
          final_status: "partial",
          abstract_delta_tickets: [ticket("implementation-gap")],
        });
      },
      [`${counting}.2`]: recalls,
      [`${counting}.3`]: recalls,
      [`${counting}.4`]: ({ [path]: code, ...files }) => [
        [
          call("write_file", { path, content: `${code}/*${ORIGINAL["lib/tally-engine.js"]}*/` }),
          call("run_check", { command_id: "tests" }),
          call("edit_file", { path, old_text: `/*${ORIGINAL["lib/tally-engine.js"]}*/`, new_text: "// Counts.\n" }),
          ...handIn(files),
        ],
      ],
      [`verify.${INITIALS}.1`]: (files) => {
        files["out/coverage-verdict.json"].resemblance = {
          verdict: "suspected",
          paths: ["src/initials.js"],
          notes: "Alike.",
        };
      },
      "polish.1": recalls,
    },
  });
  let stop = await room.run();
  for (; stop.id === "contamination-suspected"; stop = await room.run()) {
    const { unit_id } =
      listIncidents(room.task).findLast(({ decision, unit_id }) => decision === "open" && unit_id === INITIALS) ??
      listIncidents(room.task).find(({ decision }) => decision === "open");
    await decideIncident(room.task, "rebuild", "Decided.", unit_id);
  }
  expect(stop.id).toBe("coverage-complete");
  expect(
    room
      .events("code.landed")
      .map(({ unit_id }) => unit_id)
      .slice(1, 3),
  ).toEqual([INITIALS, COUNTING]);

  const { folder, left_out } = await exportRecording(room.task, join(room.home, "recording"));
  expect(left_out).toEqual([`${counting}.2`, `${counting}.3`, "polish.1"]);
  expect(JSON.stringify(readTree(folder))).not.toMatch(/recalled|keptChunks/);

  const replay = replayOf(room, folder);
  expect((await run(replay)).id).toBe("coverage-complete");
  expect(codeOf(replay)).toEqual(codeOf(room.task));
  expect(idsOf(replay, "session.started").sort()).toEqual(room.sessions().sort());
  expect(listIncidents(replay)).toMatchObject([{ cause: "resemblance", reason: "The recorded run was rebuilt here." }]);
  expect(verifyTask(replay).faults).toEqual([]);
  const claims = Object.fromEntries(claimsOf(journalOf(replay)).map((claim) => [claim.id, claim]));
  expect(claims["no-incident"]).toMatchObject({
    holds: false,
    detail: expect.stringContaining("leaves out 3 sessions"),
  });
  expect(claims.order.holds).toBe(true);
});

/** Fills outside seats until the task stops, or only `held` waits. */
async function fillSeats(task, script, held) {
  for (;;) {
    const stop = await run(task);
    const seats = task.store.peek(REFS.progress).lanes.map(({ session }) => session);
    const open = [task.store.peek(REFS.progress).session, ...seats].filter((seat) => seat && seat.session_id !== held);
    if (stop.id !== "seat-waiting" || open.length === 0) return stop;
    for (const { token } of open) {
      const calls = turnsFor((await seatBrief(task, token)).text, script, UNITS).flat();
      const batch = calls.map(({ name, arguments: args }) => `@@@ ${name} ${JSON.stringify(args)}\n`).join("");
      expect((await batchFor({ task: task.dir, token }, batch)).ended).toBe(true);
    }
  }
}

test("a run is exported so far while a seat works, and its replay goes on to one whole recording", async () => {
  const [held, matched] = [`plan.${COUNTING}.1`, `implement.${INITIALS}.1`];
  const room = await scriptedTask({
    model: "external",
    rebuildsAfterMatch: 1,
    config: { pipeline: { polish: false } },
  });
  await expect(exportRecording(room.task, join(room.home, "none"), { soFar: true })).rejects.toThrow("No session");
  await fillSeats(room.task, { [matched]: recalls }, held);
  const ended = idsOf(room.task, "session.ended").sort();
  expect(ended).toContain(`verify.${INITIALS}.1`);

  const part = join(room.home, "part");
  const release = await lockSeat(room.task, held);
  const exported = await cleanroom([
    "recording",
    "export",
    "--so-far",
    "--out",
    part,
    "--task",
    room.task.dir,
    "--json",
  ]);
  await release();
  expect(JSON.parse(exported.stdout)).toMatchObject({ sessions: ended.length, left_out: [matched] });

  const continued = replayOf(room, part);
  expect((await run(continued)).id).toBe("replay-diverged");
  expect(idsOf(continued, "session.ended").sort()).toEqual(ended);
  await amendTask(continued, { model: "external" }, async () => {});
  expect((await fillSeats(continued, {})).id).toBe("coverage-complete");

  const whole = await exportRecording(continued, join(room.home, "whole"));
  expect(whole.left_out).toEqual([matched]);
  const again = replayOf(room, whole.folder, "again");
  expect((await run(again)).id).toBe("coverage-complete");
  expect(codeOf(again)).toEqual(codeOf(continued));
});

test("a goal can decide on a rebuild in advance, and a match past its number waits for a person", async () => {
  const room = await scriptedTask({
    rebuildsAfterMatch: 1,
    config: { pipeline: { polish: false } },
    script: { [`${IMPLEMENT}.1`]: recalls, [`${IMPLEMENT}.2`]: recalls },
  });
  expect((await room.run()).id).toBe("contamination-suspected");
  expect(listIncidents(room.task)).toMatchObject([
    { decision: "rebuild", reason: "It was chosen in advance, in the goal." },
    { decision: "open" },
  ]);
  expect(room.brief(`${IMPLEMENT}.2`)).not.toMatch(/incident|recalled/);
  expect([...room.task.store.journal.entries()].filter(({ type }) => type === "person.answered")).toEqual([]);
});

test("a match that was accepted is still no part of a recording", async () => {
  const room = await afterIncidents("accept", 1);
  await expect(exportRecording(room.task, join(room.home, "recording"))).rejects.toMatchObject({
    code: "RECORDING_LEAKS",
  });
});
