import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { execa } from "execa";
import { REFS } from "../../src/task/layout.js";
import { loadTask } from "../../src/task/task.js";
import { BIN } from "./cli.js";
import { demoTask, recordedAnswers, sessionIdOf } from "./demo.js";
import { startLoopback } from "./loopback-server.js";

const PRELOAD = new URL("crash-preload.js", import.meta.url).href;

/** The demo's task in `home`, with the recording served over HTTP so that each model call can be counted. */
export async function servedDemo(home) {
  const server = await startLoopback(recordedAnswers());
  const task = demoTask(join(home, "tasks"), { model: "compatible:recorded", baseUrl: server.url });
  return { task, server, home };
}

/**
 * Starts the real CLI on the task, as the leader of a process group. `fault` strikes at the `disk`th call that changes
 * the disk, or at the start of the `program`th program. With `underWay`, the count begins only once a session has got
 * further, so that starting up does not draw most of the faults. Its `kind` is one of:
 * - "kill": SIGKILL, to the whole `group` or not, after a `torn` write or not, and `delayMs` into a program;
 * - "no-space": from then on, each call that needs room fails with ENOSPC;
 * - "fill": the file `ballast` takes all the room that its disk has.
 */
export function life({ task, server, home, jobs = 1 }, fault = {}) {
  const TMPDIR = join(home, "tmp");
  mkdirSync(TMPDIR, { recursive: true });
  const args = ["--import", PRELOAD, BIN, "resume", "--unattended", "--json", "--task", task.dir, "--jobs", `${jobs}`];
  const env = { ...server.env, TMPDIR, CRASH_FAULT: JSON.stringify(fault) };
  return execa(process.execPath, args, { env, detached: true, reject: false, stdin: "ignore" });
}

/** How many calls of each kind a life made, if it was not killed. */
export function countsOf({ stderr }) {
  return JSON.parse(/^counts (.*)$/m.exec(stderr)[1]);
}

/** What must come out the same, however often the task was cut short. Throws if the journal or the repository is unsound. */
export function outcomeOf({ task, server }) {
  const git = (...args) => execFileSync("git", args, { cwd: task.roots.implementation, encoding: "utf8" });
  git("fsck", "--no-dangling", "--no-progress");
  const { store } = loadTask(task.dir);
  const entries = [...store.journal.entries()];
  const events = (type) => entries.filter((entry) => entry.type === type);
  const journaled = events("code.committed").map(({ commit }) => `${commit}\n`);
  return {
    stop: events("run.stopped").at(-1)?.stop,
    commits: git("log", "--format=%T %s"),
    commitsAreJournaled: journaled.join("") === git("rev-list", "--reverse", "HEAD"),
    uncommitted: git("status", "--porcelain", "--ignored"),
    edited: store.edited(),
    sessions: events("session.ended").map(({ session_id, outcome }) => `${session_id} ${outcome}`),
    modelCalls: modelCalls(server).filter((call, at, all) => call !== all[at - 1]),
    refusals: server.refusals,
  };
}

/** Each request so far, as its session and turn. */
export function modelCalls({ requests }) {
  return requests.flatMap(({ conversation: it }) => (it ? `${sessionIdOf(it)} ${it.messages.length}` : []));
}

/**
 * Runs the task to its end, with the faults of `nextFault` until that gives none. Returns where each one struck, how
 * many model calls were made again, and what went wrong.
 */
export async function endure(room, nextFault) {
  const report = { struck: [], repeats: 0, problems: [] };
  const repeatsSoFar = () => modelCalls(room.server).length - new Set(modelCalls(room.server)).size;
  for (;;) {
    const fault = nextFault(report.struck.length);
    const earlier = logsOf(room.task);
    const [paid, asked] = [repliesIn(earlier), room.server.requests.length];
    const result = await life(room, fault);
    if (fault?.ballast) rmSync(fault.ballast, { force: true });

    const complain = (what) => report.problems.push(`${JSON.stringify(fault)}: ${what}`);
    if (repeatsSoFar() > report.repeats + (room.jobs ?? 1)) complain("more than one call for each job was made again");
    for (const { conversation: it } of room.server.requests.slice(asked)) {
      const turn = it?.messages.filter(({ role }) => role === "assistant").length;
      if (it && turn < (paid.get(sessionIdOf(it)) ?? 0)) complain(`${sessionIdOf(it)} was paid twice`);
    }
    report.repeats = repeatsSoFar();
    const later = logsOf(room.task);
    for (const [file, text] of earlier) if (!later.get(file)?.startsWith(text)) complain(`${file} lost lines`);
    if (result.exitCode === 0) return report;
    if (!fault || !(fault.kind === "kill" ? result.signal === "SIGKILL" : /Free some disk space/.test(result.stdout))) {
      complain(`exit ${result.exitCode}: ${result.stdout.slice(0, 1500)}`);
      if (!fault || report.problems.length > 3) return report;
    }
    report.struck.push(room.task.store.peek(REFS.progress).lanes[0]?.step ?? "between");
  }
}

/** The names of the fields in which two outcomes differ, with the second one's value. */
export function differences(wanted, got) {
  const keys = Object.keys(wanted).filter((key) => !isDeepStrictEqual(wanted[key], got[key]));
  return keys.map((key) => `${key} differs: ${JSON.stringify(got[key])}`);
}

/** By session, how many replies its transcript holds. A reply that was only journaled is lost, and is asked for again. */
function repliesIn(logs) {
  const transcripts = [...logs].filter(([file]) => basename(file) === "transcript.jsonl");
  const count = (text) => text.split("\n").filter((line) => line && JSON.parse(line).type === "reply").length;
  return new Map(transcripts.map(([file, text]) => [basename(dirname(file)), count(text)]));
}

/** The whole lines of the journal, and of each transcript that holds more than its brief. */
function logsOf({ roots: { contaminated } }) {
  const files = readdirSync(contaminated, { recursive: true }).filter((file) => file.endsWith(".jsonl"));
  const logs = files.map((file) => [file, readFileSync(join(contaminated, file), "utf8")]);
  const whole = logs.map(([file, text]) => [file, text.slice(0, text.lastIndexOf("\n") + 1)]);
  return new Map(whole.filter(([, text]) => text.split("\n").length > 2));
}
