import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { listProblems } from "../artifacts/problems.js";
import { SeatStepName } from "../artifacts/progress.js";
import type { RecordedSession, Recording } from "../artifacts/recording.js";
import { placeOf, ready } from "../engine/schedule.js";
import { gateOf } from "../engine/sight.js";
import { type Snapshot, workflowOf } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { approvalOf, membersOf, originsOf } from "../engine/tables.js";
import { snapshotOf } from "../engine/transaction.js";
import { recordedSessionFile } from "../models/replay.js";
import { decodeArguments } from "../session/tool.js";
import { tableRef } from "../source/tables/tables.js";
import { EXIT, UserError } from "../support/errors.js";
import { expandPath } from "../support/paths.js";
import { someOf } from "../support/text.js";
import { REFS, sessionFolder } from "../task/layout.js";
import { serialize } from "../task/store.js";
import { type Task, withTaskLock } from "../task/task.js";
import { isBlocking, isSharedRun } from "../wall/gate.js";
import { hashFolder } from "../wall/safe-files.js";
import { type Redone, redoneIn } from "./redone.js";

type Call = RecordedSession["calls"][number];

/**
 * Writes the models' side of a finished task to a new folder, which `--model replay:<folder>` plays again. With `before`,
 * it writes only the sessions before that one, finished or not, so that the rest can be recorded again.
 */
export function exportRecording(
  task: Task,
  to: string,
  before?: string,
): Promise<{ folder: string; sessions: number; calls: number; left_out: string[] }> {
  return withTaskLock(task, async () => {
    const view = snapshotOf(task);
    const folder = expandPath(to);
    checkExportable(view, folder, before);

    const redone = redoneIn(task);
    const left_out = [...redone.sessions];
    const sessions = recordedSessions(view, before, redone);
    for (const [id, session] of sessions) refuseQuotations(view, id, session);
    const { artifact_base_root: _base, implementation_root: _root, ...output_policy } = view.goal.output_policy;
    const {
      dependencies: _folders,
      fetch_command: _command,
      exam,
      corpus,
      service,
      ...original
    } = view.config.original;
    const recording: Recording = {
      format_version: workflowOf(view.state),
      seed: view.state.manifest.seed,
      source_digest: view.read(REFS.index).source_digest,
      models: [...new Set(view.read(REFS.costs).rows.map(({ model }) => model))],
      goal: { ...view.goal, output_policy, ...approvedTables(view) },
      pipeline: view.config.pipeline,
      original: {
        ...original,
        service: service && { headers: service.headers, masks: service.masks },
        exam: exam?.map(portable),
        corpus: corpus && portable(corpus),
      },
      source: view.config.source,
      references: view.roots.references.length || undefined,
      clean_safe_rules: view.config.user_rules.clean_safe,
      sessions: [...sessions.keys()],
      ...(left_out.length > 0 && { redone: left_out.length }),
      slow: view.find(REFS.examination)?.rounds.map(({ slow }) => slow),
      ...(workflowOf(view.state) > 1 && { order: orderOfSteps(view, before, redone) }),
    };
    for (const [id, session] of sessions) write(recordedSessionFile(folder, id), session);
    write(join(folder, "recording.json"), recording);
    const calls = [...sessions.values()].flatMap((session) => session.calls).length;
    return { folder, sessions: sessions.size, calls, left_out };
  });
}

/** What a person approved at a stop, a replay's goal approves up front. */
function approvedTables(view: Snapshot): { exact_tables?: string[] } {
  const refs = originsOf(view)
    .filter((entry) => approvalOf(view, entry) === "person")
    .flatMap((entry) => membersOf(view, entry).map((table) => tableRef(view.read(REFS.index), table)));
  return refs.length > 0 ? { exact_tables: [...(view.goal.exact_tables ?? []), ...refs] } : {};
}

/** Of a path outside the source, only the last name is kept. A replay asks for it again. */
function portable(path: string): string {
  return isAbsolute(path) ? `/${basename(path)}` : path;
}

function checkExportable(view: Snapshot, folder: string, before: string | undefined): void {
  const { actions, stop } = ready(view.state);
  if (!before && (actions.length > 0 || stop.id !== "coverage-complete")) {
    throw new UserError("TASK_UNFINISHED", "Only a task whose coverage is complete has a recording.", {
      remedy: "Finish it with `cleanroom resume`.",
    });
  }
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new UserError("FOLDER_NOT_EMPTY", `${folder} is not empty.`, { remedy: "Name a new folder." });
  }
}

function orderOfSteps({ task }: Snapshot, before: string | undefined, redone: Redone): string[] {
  const order: string[] = [];
  for (const entry of task.store.journal.entries()) {
    if (entry.type === "session.started" && entry.session_id === before) break;
    if (entry.type === "step.taken" && !redone.steps.has(entry.seq)) order.push(...[placeOf(entry) ?? []].flat());
  }
  return order;
}

function recordedSessions(view: Snapshot, before: string | undefined, redone: Redone): Map<string, RecordedSession> {
  const sessions = new Map<string, RecordedSession>();
  const skipped: string[] = [];
  for (const entry of view.task.store.journal.entries()) {
    if (entry.type !== "session.started") continue;
    const { session_id, role, unit_id } = entry;
    if (session_id === before) return sessions;
    const key = session_id.slice(0, session_id.lastIndexOf("."));
    if (redone.sessions.has(session_id)) {
      skipped.push(key);
      continue;
    }
    const attempt = entry.attempt - skipped.filter((other) => other === key).length;
    const step = SeatStepName.parse(entry.step);
    sessions.set(`${key}.${attempt}`, { role, step, unit_id, attempt, calls: callsOf(view, session_id) });
  }
  if (!before) return sessions;
  throw new UserError("UNKNOWN_SESSION", `This task has no session ${JSON.stringify(before)}.`, {
    remedy: `Its sessions are ${someOf([...sessions.keys()], 40)}.`,
  });
}

/**
 * Keeps the calls that had an effect, and the checks. Where a draft was rejected, each file of `out/` is written once,
 * as it was finally accepted; a session that ended with none accepted keeps only the calls that ended it.
 */
function callsOf(view: Snapshot, sessionId: string): Call[] {
  const { task } = view;
  // A name that was earned by a probe must be earned again.
  const earnsNames = view.read(REFS.publicNames).names.some(({ basis }) => basis === "observed");
  const needed = ["run_check", ...(earnsNames && sessionId.startsWith("analyse.") ? ["probe"] : [])];
  const transcript = transcriptOf(task, sessionId);
  const accepted = transcript.end?.kind === "submitted";
  const exchanges = transcript.exchanges;
  // A driver is edited between probes, and only its last form is checked.
  const redrafted =
    exchanges.some(({ call, result }) => call.name === "submit" && result.outcome !== "ok") ||
    exchanges.filter(({ result }) => isDriver(result.write?.path)).length > 1;
  const calls = exchanges.flatMap(({ call, result }): Call[] => {
    const isDraft = result.write?.path.startsWith("out/") === true;
    const kept = result.write
      ? !isDraft || (accepted && !redrafted)
      : needed.includes(call.name) || result.generated || result.end || (call.name === "submit" && !accepted);
    if (!kept) return [];
    const args = decodeArguments(call.arguments) as Call["arguments"];
    return [{ tool: call.name, arguments: args, outcome: result.outcome === "ok" ? "ok" : "error" }];
  });
  if (!accepted || !redrafted) return calls;

  const out = join(task.store.pathOf(sessionFolder(sessionId)), "out");
  const finals = [...hashFolder(out).keys()].map((file): Call => {
    const content = readFileSync(join(out, file), "utf8");
    return { tool: "write_file", arguments: { path: `out/${file}`, content }, outcome: "ok" };
  });
  return calls.toSpliced(-1, 0, ...finals);
}

function refuseQuotations(view: Snapshot, sessionId: string, { step, calls }: RecordedSession): void {
  const gate = gateOf(view);
  const problems = calls.flatMap(({ tool, arguments: { path, ...texts } }, at) => {
    const reading = { testCases: step === "cases" || step === "widen" || tool === "probe" };
    const isCode = String(path).startsWith("code/") || isDriver(path);
    if (!isCode) return gate.quotations(Object.values(texts).map(decoded), reading);
    return gate
      .code(String(path), Object.values(texts).join("\n"))
      .filter((finding) => isBlocking(finding) && isSharedRun(finding))
      .map(({ line }) => ({ path: `call ${at + 1}`, message: `line ${line} of ${path} matches the original` }));
  });
  if (problems.length === 0) return;
  throw new UserError("RECORDING_LEAKS", `Text of the original remains in ${sessionId}:\n${listProblems(problems)}`, {
    remedy: "Nothing was written. A recording is never edited, so this task cannot be shared as one.",
    exit: EXIT.refused,
  });
}

function isDriver(path: unknown): boolean {
  return String(path).startsWith("out/driver.");
}

/** JSON is checked by its values, not by its punctuation. */
function decoded(text: unknown): unknown {
  try {
    return typeof text === "string" ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function write(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, serialize(value));
}
