import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { transcriptOf } from "../src/engine/spending.js";
import { renderReport } from "../src/report/report.js";
import { runTask } from "../src/runner/run.js";
import { packagePath, realPath } from "../src/support/paths.js";
import { acquire } from "../src/task/lock.js";
import { loadTask } from "../src/task/task.js";
import { summarize } from "../src/views/summary.js";
import { startLoopback } from "./support/loopback-server.js";
import { COUNTING, FOUNDATION, handIn, turnsFor } from "./support/scripted.js";

const FROZEN = packagePath("fixtures/tasks");
const RELEASES = readdirSync(FROZEN).filter((name) => /^format-\d+$/.test(name));
const OPEN_SESSION = `implement.${COUNTING}.1`;
/** The tasks name their source by a real path below /tmp, which on macOS is a link. */
const canResume = realPath("/tmp") === "/tmp";

afterEach(() => vi.unstubAllEnvs());

describe.each(RELEASES)("the tasks of %s", (release) => {
  test.each(["finished", "unfinished"])("the %s one opens whole and shows what it showed", async (which) => {
    const { task, shown } = await thaw(release, which);
    const refs = [...task.store.inventory.keys()];
    expect(refs).toContain("clean/specs/spec-counting/v1/behavior-spec.json");
    for (const ref of refs) task.store.read(ref);
    for (const id of sessionsOf(task)) expect(transcriptOf(task, id).start.brief).toContain(id);
    expect(summarize(task)).toMatchObject(shown);
    expect(renderReport(task)).toContain(task.id);
  });

  test.skipIf(!canResume)("the finished one is still complete, without a new session", async () => {
    const { task, shown } = await thaw(release, "finished");
    const [sessions, server] = [sessionsOf(task), await serveModel()];
    expect(await runTask(task, {})).toMatchObject({ id: "coverage-complete" });
    expect([sessionsOf(task), server.requests]).toEqual([sessions, []]);
    expect(summarize(task)).toMatchObject({ units: shown.units, commits: shown.commits, spending: shown.spending });
  });

  test.skipIf(!canResume)("the unfinished one goes on in its open session, to the end", async () => {
    const { task, shown } = await thaw(release, "unfinished");
    const [sessions, server] = [sessionsOf(task), await serveModel()];
    expect(sessions.at(-1)).toBe(OPEN_SESSION);
    expect(await runTask(task, {})).toMatchObject({ id: "coverage-complete" });

    expect(server.refusals).toEqual([]);
    // The open session's model has replied to the stored schemas, so it keeps them. Later sessions get plain ones.
    const bounded = server.requests.map(({ body }) => JSON.stringify(body.tools).includes("maxLength"));
    expect(bounded).toEqual([true, false, false]);
    const { messages } = server.requests[0].conversation;
    expect([messages[0].text, messages.length]).toEqual([transcriptOf(task, OPEN_SESSION).start.brief, 3]);
    expect(sessionsOf(task).slice(sessions.length)).toEqual([`polish.${COUNTING}.1`, `verify.${COUNTING}.1`]);
    const log = execFileSync("git", ["log", "--reverse", "--format=%H"], { cwd: task.roots.implementation });
    expect(`${log}`.trim().split("\n")).toEqual([...shown.commits, summarize(task).commits[1]]);
    expect(loadTask(task.dir).store.edited()).toEqual([]);
  });
});

/** Unpacks a release's tasks where they were made. Other checkouts use the same place, hence the lock. */
async function thaw(release, which) {
  const home = `/tmp/cleanroom-${release}`;
  const unlock = await acquire(`${home}.lock`, home, 100);
  const clear = () => rmSync(home, { recursive: true, force: true });
  onTestFinished(() => {
    clear();
    return unlock();
  });
  clear();
  mkdirSync(home);
  execFileSync("tar", ["-xzf", join(FROZEN, release, "tasks.tar.gz"), "--no-same-owner", "-C", home]);
  const shown = JSON.parse(readFileSync(join(FROZEN, release, "summaries.json"), "utf8"))[which];
  return { task: loadTask(shown.task_dir), shown };
}

/** A good model. In the open session it leaves out the file that it wrote before the stop. */
async function serveModel() {
  const script = { [OPEN_SESSION]: (files) => [handIn(files).slice(1)] };
  const answer = ({ messages }) => ({ calls: turnsFor(messages[0].text, script, [FOUNDATION, COUNTING])[0] });
  const server = await startLoopback(answer, { anySchema: true });
  onTestFinished(() => server.close());
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  return server;
}

function sessionsOf({ store }) {
  return [...store.journal.entries()].flatMap((entry) => (entry.type === "session.started" ? entry.session_id : []));
}
