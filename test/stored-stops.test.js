import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { gitLines, goOn, resultOf, sessionIn, sessionsOf } from "../fixtures/tasks/go-on.js";
import { createReplayTask } from "../src/admin/replay.js";
import { renderReport } from "../src/report/report.js";
import { verifyLiveTask, verifyPackage } from "../src/report/verify.js";
import { answerTask } from "../src/runner/answer.js";
import { decideIncident } from "../src/runner/incidents.js";
import { seatBrief, seatCall } from "../src/runner/outside-seat.js";
import { runTask } from "../src/runner/run.js";
import { packagePath, realPath } from "../src/support/paths.js";
import { acquire } from "../src/task/lock.js";
import { loadTask } from "../src/task/task.js";
import { summarize } from "../src/views/summary.js";
import { tempFolder } from "./support/files.js";
import { startLoopback } from "./support/loopback-server.js";
import { machine } from "./support/scripted.js";

const FROZEN = packagePath("fixtures/tasks");
const RELEASES = readdirSync(FROZEN).filter((name) => /^format-\d+-/.test(name));
const PRODUCT = { answerTask, decideIncident, loadTask, runTask, seatCall, summarize };
const SOUND = { ok: true, faults: [] };
/** The tasks name their source by a real path below /tmp, which on macOS is a link. */
const canResume = realPath("/tmp") === "/tmp";

afterEach(() => vi.unstubAllEnvs());

describe.each(RELEASES)("what %s stored", (release) => {
  const { tasks, replay, packages } = readJson(join(FROZEN, release, "expected.json"));
  const home = `/tmp/cleanroom-${release}`;
  const original = { sources: [join(home, "wordtally")], references: [] };
  let archive;
  let unlock;

  /** Unpacks these entries afresh, where they were made. */
  function thaw(...names) {
    for (const name of names) rmSync(join(home, name), { recursive: true, force: true });
    mkdirSync(home, { recursive: true });
    const entries = names.map((name) => `./${name}`);
    execFileSync("tar", ["-xf", archive, "--no-same-owner", "-C", home, ...entries]);
  }

  beforeAll(async () => {
    // Other checkouts use the same place.
    unlock = await acquire(`${home}.lock`, home, 100);
    mkdirSync(home, { recursive: true });
    archive = join(home, "home.tar");
    writeFileSync(archive, brotliDecompressSync(readFileSync(join(FROZEN, release, "home.tar.br"))));
    thaw("wordtally", "replies.json", "recording", "full.tar", "shareable.tar");
  });

  afterAll(async () => {
    if (!unlock) return;
    rmSync(home, { recursive: true, force: true });
    await unlock();
  });

  describe.each(Object.keys(tasks))("the task %s", (name) => {
    const { summary, head, sessions, ways } = tasks[name];

    test("opens whole, shows what it showed, and verifies", async () => {
      thaw(name);
      const task = loadTask(summary.task_dir);
      expect(await verifyLiveTask(task)).toMatchObject({ ...SOUND, record: { head } });
      for (const ref of task.store.inventory.keys()) if (ref.endsWith(".json")) task.store.read(ref);
      expect(sessionsOf(task)).toEqual(sessions);
      expect(summarize(task)).toMatchObject(summary);
      expect(renderReport(task)).toContain(task.id);
    });

    test.skipIf(!canResume).each(Object.keys(ways))("after %s, ends as it did with the release", async (way) => {
      thaw(name);
      const journal = () => readFileSync(join(summary.roots.contaminated, "journal.jsonl"), "latin1");
      const [oldJournal, oldCommits] = [journal(), commitsOf(summary)];
      const replies = readJson(join(home, "replies.json"))[name][way];
      const server = await serveModel(replies);
      const inSeat = async (token) => replies[(await seatBrief(loadTask(summary.task_dir), token)).session_id];

      const ending = await goOn(PRODUCT, loadTask(summary.task_dir), ways[way].first, inSeat);

      expect(server.refusals).toEqual([]);
      expect(ending).toMatchObject(ways[way].ending);
      expect(commitsOf(summary).slice(0, oldCommits.length)).toEqual(oldCommits);
      expect(journal().slice(0, oldJournal.length)).toBe(oldJournal);
      expect(await verifyLiveTask(loadTask(summary.task_dir))).toMatchObject(SOUND);
    });
  });

  test("the recording replays, with its repair, to the same commits and scores", async () => {
    const request = { base: tempFolder(), sources: original.sources, allowUnattended: true };
    const task = createReplayTask(join(home, "recording"), request);
    expect(await runTask(task, { mode: "unattended", machine })).toMatchObject({ id: "coverage-complete" });
    expect(resultOf(PRODUCT, loadTask(task.dir))).toMatchObject(replay);
    expect(await verifyLiveTask(loadTask(task.dir))).toMatchObject(SOUND);
  });

  test.each(Object.keys(packages))("the %s package verifies, with its key and against the original", async (form) => {
    expect(await verifyPackage(join(home, `${form}.tar`), packages[form].key_id, original)).toMatchObject({
      ...SOUND,
      package: packages[form],
      leak_check: { findings: [] },
    });
  });
});

/** A model that makes, in each session, the calls that the release's model made. */
async function serveModel(replies) {
  const unplayed = { ...replies };
  const answer = ({ messages }) => {
    const id = sessionIn(messages[0].text);
    const calls = unplayed[id];
    if (!calls) throw new Error(`The release did not make this request, in ${id}: ${messages.at(-1).text}`);
    delete unplayed[id];
    return { calls };
  };
  // A session that was open keeps the tool schemas that it began with.
  const server = await startLoopback(answer, { anySchema: true });
  onTestFinished(() => server.close());
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  return server;
}

function commitsOf(summary) {
  const begun = existsSync(join(summary.roots.implementation, ".git"));
  return begun ? gitLines(summary, "rev-list", "--all", "--reverse") : [];
}

function readJson(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}
