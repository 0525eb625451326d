import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createTask } from "../../src/admin/init/create-task.js";
import { transcriptOf } from "../../src/engine/spending.js";
import { answerTask } from "../../src/runner/answer.js";
import { runTask } from "../../src/runner/run.js";
import { Machine } from "../../src/wall/machine.js";
import { tempFolder, writeTree } from "./files.js";
import { startLoopback } from "./loopback-server.js";
import { goodFiles, ORIGINAL } from "./scripted-roles.js";

export { ORIGINAL, unitDraft } from "./scripted-roles.js";

/** No test changes the system's folders, so a worker looks into them once. */
export const machine = new Machine();

export const FOUNDATION = "unit-foundation";
export const COUNTING = "unit-counting";
export const INITIALS = "unit-initials";

/**
 * A real task on a tiny original, with a scripted model in every seat. Tools, wall, sandbox and git are real.
 *
 * `script` maps `<step>.<unit>.<attempt>`, `<step>.<unit>` or `<step>` to a play, and the longest key wins. It is read
 * at each request, so a test may change `room.script` between runs. A play is `(files, seat) => turns`:
 * - `files` is what a good model would hand in, by mount path. Change it and return nothing to hand in that.
 * - `seat` is `{ id, step, unit, attempt, brief }`.
 * - A turn is a list of calls, or a loopback reply such as `{ text }` or `{ fault }`.
 * A model that runs out of turns blocks, with its last result as the summary.
 *
 * `units` is the manager's split, `original` the source's files, `withCases` turns the case writer on,
 * and all else goes to `createTask`. The scripted rebuild is no drop-in, so `workflow` is 2 unless it is given.
 */
export async function scriptedTask(options = {}) {
  const { script = {}, units = [FOUNDATION], original = ORIGINAL, withCases = false, ...request } = options;
  const home = tempFolder();
  const source = writeTree(join(home, "wordtally"), original);
  const server = await startLoopback(({ messages }) => reply(room.script, units, messages));
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals).toEqual([]);
  });
  const task = createTask({
    base: join(home, "tasks"),
    sources: [source],
    language: "JavaScript",
    success: "Callers get the same results.",
    requester: "The maintainer",
    authorization: "We own this code.",
    allowUnattended: true,
    workflow: 2,
    // What the cases reach depends on how they are dealt.
    ...(request.workflow >= 3 && { seed: "thorough" }),
    ...(!request.model && { model: "compatible:scripted", baseUrl: server.url }),
    ...request,
    config: { ...request.config, pipeline: { cases: withCases, ...request.config?.pipeline } },
  });
  const events = (type) => [...task.store.journal.entries()].filter((entry) => entry.type === type);
  const room = {
    task,
    home,
    source,
    server,
    script,
    events,
    run: (options) => runTask(task, { mode: "unattended", machine, ...options }),
    approve: (reason) => answerTask(task, { decision: "approve", reason }),
    reject: (reason, unit) => answerTask(task, { decision: "reject", reason, unit }),
    read: (ref) => task.store.read(ref),
    sessions: () => events("session.started").map(({ session_id }) => session_id),
    brief: (id) => transcriptOf(task, id).start.brief,
    /** The `{ outcome, text }` of a session's calls to one tool, or to any. */
    results: (id, tool) =>
      transcriptOf(task, id)
        .exchanges.filter(({ call }) => !tool || call.name === tool)
        .map(({ result: { outcome, text } }) => ({ outcome, text })),
    /** All that was sent to the model for the steps that may not see the source. */
    sentToDenied: () =>
      server.requests
        .map(({ conversation }) => JSON.stringify(conversation))
        .filter((text) => /# Brief\\nSession (sanitize|cases|outline|plan|implement|polish)\./.test(text))
        .join("\n"),
    /** The same, for the clean side alone. */
    sentToClean: () =>
      server.requests
        .map(({ conversation }) => JSON.stringify(conversation))
        .filter((text) => /# Brief\\nSession (outline|plan|implement|polish)\./.test(text))
        .join("\n"),
    git: (...args) => execFileSync("git", args, { cwd: task.roots.implementation, encoding: "utf8" }).trim(),
  };
  return room;
}

export const call = (name, args = {}) => ({ name, arguments: args });

/** The turn that writes `files` and submits. */
export function handIn(files) {
  return [...Object.entries(files).map(([path, content]) => call("write_file", { path, content })), call("submit")];
}

/** A play that hands in each faulty version in turn, and then the good files. Six faults end a session. */
export function tries(...faults) {
  return (files) =>
    [...faults, () => {}].map((fault) => {
      const copy = structuredClone(files);
      fault(copy);
      return handIn(copy);
    });
}

/** A play that hands in the same faulty files until no tries are left. */
export const insists = (fault) => tries(...Array(6).fill(fault));

export function blocks(reason, summary = "It cannot be done.") {
  return () => [[call("block", { reason, summary })]];
}

/** A play, or a fault, that sets fields of `out/<name>.json`. */
export function sets(name, fields) {
  return (files) => void Object.assign(files[`out/${name}.json`], fields);
}

export function ticket(kind, summary = "Blank text is not handled.") {
  return { kind, summary, requested_clean_change: "Handle blank text." };
}

/** The text of each file below `folder`, by relative path. */
export function readTree(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}

/** The turns that `script` has for the session whose brief this is. */
export function turnsFor(brief, script = {}, units = [FOUNDATION]) {
  const [, id, step, unit, attempt] = /^Session (([a-z]+)(?:\.([a-z0-9-]+))?\.(\d+))\. /m.exec(brief);
  const seat = { id, step, unit, attempt: Number(attempt), brief };
  const files = goodFiles({ ...seat, units });
  const play = script[id] ?? script[`${step}.${unit}`] ?? script[step];
  return play?.(files, seat) ?? [handIn(files)];
}

function reply(script, units, messages) {
  const taken = messages.filter(({ role }) => role === "assistant").length;
  const summary = `The script ran out after: ${messages.at(-1).text}`.slice(0, 2000);
  const turn = turnsFor(messages[0].text, script, units)[taken] ?? [call("block", { reason: "unit-blocked", summary })];
  return Array.isArray(turn) ? { calls: turn } : turn;
}
