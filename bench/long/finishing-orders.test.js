import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createReplayTask } from "../../src/admin/replay.js";
import { claimsOf } from "../../src/report/claims.js";
import { verifyTask } from "../../src/report/verify-task.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { sha256 } from "../../src/support/hash.js";
import { startLoopback } from "../../test/support/loopback-server.js";
import { COUNTING, call, FOUNDATION, handIn, INITIALS, scriptedTask, turnsFor } from "../../test/support/scripted.js";
import { needsOf, unitGraphs } from "../../test/support/unit-graphs.js";

const SEED = 16;
const pipeline = { polish: false };

/** A scripted task whose model waits for `pause(brief, turn)` before each reply. */
async function pacedTask({ units, script, config }, pause) {
  const server = await startLoopback(async ({ messages }) => {
    const [brief, turn] = [messages[0].text, messages.filter(({ role }) => role === "assistant").length];
    await pause(brief, turn);
    return { calls: turnsFor(brief, script, units)[turn] };
  });
  onTestFinished(() => server.close());
  return scriptedTask({ model: "compatible:scripted", baseUrl: server.url, config: { pipeline, ...config } });
}

const graphs = fc.sample(fc.noBias(unitGraphs(3, 3)), { seed: SEED, numRuns: 2 });

test.each([0, 1])(
  "random graph %i has a valid journal, and lands each unit once after all that it needs",
  async (at) => {
    const units = graphs[at];
    const decompose = (files) => void Object.assign(files["out/units.json"], { units });
    const delayOf = (brief) =>
      Number.parseInt(sha256(`${SEED} ${at} ${/^Session \S+/m.exec(brief)}`).slice(0, 2), 16) / 2;
    const room = await pacedTask({ script: { decompose } }, (brief) => setTimeout(delayOf(brief)));
    expect((await room.run({ jobs: 8 })).id).toBe("coverage-complete");

    const landed = room.events("code.landed").map(({ unit_id }) => unit_id);
    expect(landed.toSorted()).toEqual(units.map(({ unit_id }) => unit_id).sort());
    for (const unit of units)
      expect(landed.slice(0, landed.indexOf(unit.unit_id))).toEqual(expect.arrayContaining(needsOf(unit)));
    expect([room.git("rev-list", "--count", "HEAD"), room.git("status", "--short")]).toEqual([`${units.length}`, ""]);
    expect(verifyTask(room.task).faults).toEqual([]);
    expect(claimsOf([...room.task.store.journal.entries()]).find(({ id }) => id === "order").holds).toBe(true);
  },
);

test("a recording of lanes that share a file replays to the same git tree at one job and at eight", async () => {
  const implement = (files, { unit }) => {
    const own = unit === FOUNDATION ? "" : `export * from "./${unit.replace("unit-", "")}.js";\n`;
    files["code/src/index.js"] = `// The entry.\n${own}`;
  };
  // The unit that is listed first lands last, which no replay would choose by itself.
  const until = (holds) => expect.poll(holds, { timeout: 60_000 }).toBe(true);
  const room = await pacedTask({ units: [FOUNDATION, COUNTING, INITIALS], script: { implement } }, (brief) => {
    if (brief.includes(`Session implement.${INITIALS}`))
      return until(() => room.sessions().includes(`implement.${COUNTING}.1`));
    if (brief.includes(`Session implement.${COUNTING}`)) return until(() => room.events("code.landed").length === 2);
  });
  expect((await room.run({ jobs: 4 })).id).toBe("coverage-complete");
  expect(room.events("code.merged")).toMatchObject([{ unit_id: COUNTING, conflicts: [] }]);
  const { folder } = await exportRecording(room.task, join(room.home, "recording"));

  const treesOf = ({ roots }) => execFileSync("git", ["log", "--format=%T"], { cwd: roots.implementation }).toString();
  for (const jobs of [1, 8]) {
    const task = createReplayTask(folder, { base: join(room.home, `replay-${jobs}`), sources: [room.source] });
    expect((await runTask(task, { mode: "unattended", jobs })).id).toBe("coverage-complete");
    expect(treesOf(task)).toBe(treesOf(room.task));
  }
});

test("a cost cap counts the sessions that are open in all lanes", async () => {
  const units = [FOUNDATION, "unit-part1", "unit-part2", "unit-part3"];
  // Only output has a price. Each of three analysts spends about $1 on its first turn, and never takes a second.
  const prices = { "compatible:scripted": { input: 0, output: 100 } };
  const analyse = (files, { unit }) =>
    unit === FOUNDATION
      ? [handIn(files)]
      : [[call("write_file", { path: "out/notes.txt", content: "so ".repeat(13_000) })]];
  const room = await pacedTask({ units, script: { analyse }, config: { model_preferences: { prices } } }, (_, turn) =>
    turn > 0 ? new Promise(() => {}) : undefined,
  );
  expect((await room.run({ jobs: 8, maxCostUsd: 2.5 })).id).toBe("budget-exhausted");

  const charges = room.events("model.replied").map(({ cost_usd }) => cost_usd);
  const [dear, cheap] = [charges.filter((cost) => cost > 0.9), charges.filter((cost) => cost <= 0.9)];
  expect(dear).toHaveLength(3);
  expect(cheap.reduce((sum, cost) => sum + cost) + dear[0] + dear[1]).toBeLessThan(2.5);
  expect(room.events("session.ended").filter(({ session_id }) => session_id.includes("part"))).toEqual([]);
});
