import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { listProblems } from "../artifacts/problems.js";
import { SeatStepName } from "../artifacts/progress.js";
import type { RecordedSession, Recording } from "../artifacts/recording.js";
import { placeOf, ready } from "../engine/schedule.js";
import { gateOf } from "../engine/sight.js";
import { type Snapshot, workflowOf } from "../engine/snapshot.js";
import { approvalOf, membersOf, originsOf } from "../engine/tables.js";
import { snapshotOf } from "../engine/transaction.js";
import { recordedSessionFile } from "../models/replay.js";
import { tableRef } from "../source/tables/tables.js";
import { EXIT, UserError } from "../support/errors.js";
import { expandPath } from "../support/paths.js";
import { someOf } from "../support/text.js";
import type { JournalEntry } from "../task/events.js";
import { REFS } from "../task/layout.js";
import { serialize } from "../task/store.js";
import { type Task, withTaskLock } from "../task/task.js";
import { callsOf, quotationsIn } from "./recorded-calls.js";
import { type Redone, redoneIn } from "./redone.js";

/** Which part of a task to save, finished or not: the sessions `before` one, or all that have ended `soFar`. */
export interface Part {
  before?: string;
  soFar?: boolean;
}

interface Saved {
  folder: string;
  sessions: number;
  calls: number;
  left_out: string[];
}

/** Writes the models' side of a task to a new folder, which `--model replay:<folder>` plays again. */
export async function exportRecording(task: Task, to: string, part: Part = {}): Promise<Saved> {
  // What has ended never changes, so a run and its seats may go on meanwhile.
  return part.soFar ? save(task, to, part) : withTaskLock(task, async () => save(task, to, part));
}

function save(task: Task, to: string, part: Part): Saved {
  const whole = [...task.store.journal.entries()];
  const view = snapshotOf(task);
  const folder = expandPath(to);
  checkExportable(view, folder, part);

  const entries = entriesBefore(whole, part.before);
  const redone = redoneIn(whole);
  const sessions = recordedSessions(view, entries, redone, part);
  for (const [id, session] of sessions) refuseQuotations(view, id, session);
  const among = (ids: Set<string>) => [...sessions.keys()].filter((id) => ids.has(id));
  const [left_out, rebuilt_after] = [among(redone.leftOut), among(redone.rebuiltAfter)];
  const { artifact_base_root: _base, implementation_root: _root, ...output_policy } = view.goal.output_policy;
  const { dependencies: _folders, fetch_command: _command, exam, corpus, service, ...original } = view.config.original;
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
    ...(left_out.length > 0 && {
      redone: left_out.length,
      left_out: left_out.filter((id) => !redone.splitting.has(id)),
    }),
    ...(rebuilt_after.length > 0 && { rebuilt_after }),
    slow: view.find(REFS.examination)?.rounds.map(({ slow }) => slow),
    ...(workflowOf(view.state) > 1 && {
      order: entries.flatMap((entry) => (entry.type === "step.taken" && placeOf(entry)) || []),
    }),
  };
  for (const [id, session] of sessions) write(recordedSessionFile(folder, id), session);
  write(join(folder, "recording.json"), recording);
  const calls = [...sessions.values()].flatMap((session) => session.calls).length;
  return { folder, sessions: sessions.size, calls, left_out };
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

function checkExportable(view: Snapshot, folder: string, { before, soFar }: Part): void {
  const { actions, stop } = ready(view.state);
  if (!before && !soFar && (actions.length > 0 || stop.id !== "coverage-complete")) {
    throw new UserError("TASK_UNFINISHED", "Only a task whose coverage is complete has a recording.", {
      remedy: "Finish it with `cleanroom resume`, or save the sessions that have ended with --so-far.",
    });
  }
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new UserError("FOLDER_NOT_EMPTY", `${folder} is not empty.`, { remedy: "Name a new folder." });
  }
}

function entriesBefore(entries: JournalEntry[], before: string | undefined): JournalEntry[] {
  if (!before) return entries;
  const starts = entries.filter((entry) => entry.type === "session.started");
  const start = starts.find(({ session_id }) => session_id === before);
  if (start) return entries.slice(0, entries.indexOf(start));
  throw new UserError("UNKNOWN_SESSION", `This task has no session ${JSON.stringify(before)}.`, {
    remedy: `Its sessions are ${someOf(
      starts.map(({ session_id }) => session_id),
      40,
    )}.`,
  });
}

function recordedSessions(
  view: Snapshot,
  entries: JournalEntry[],
  redone: Redone,
  { soFar }: Part,
): Map<string, RecordedSession> {
  const ended = new Set(entries.flatMap((entry) => (entry.type === "session.ended" ? entry.session_id : [])));
  if (soFar && ended.size === 0) {
    throw new UserError("TASK_UNFINISHED", "No session of this task has ended yet.", {
      remedy: "Go on with `cleanroom resume`.",
    });
  }
  const sessions = new Map<string, RecordedSession>();
  for (const entry of entries) {
    if (entry.type !== "session.started" || (soFar && !ended.has(entry.session_id))) continue;
    const { session_id: id, role, unit_id, attempt } = entry;
    const step = SeatStepName.parse(entry.step);
    const asked = redone.splitting.has(id) ? callsOf(view, id, step).filter(({ tool }) => tool === "block") : [];
    sessions.set(id, { role, step, unit_id, attempt, calls: redone.leftOut.has(id) ? asked : callsOf(view, id, step) });
  }
  return sessions;
}

function refuseQuotations(view: Snapshot, sessionId: string, { step, calls }: RecordedSession): void {
  const gate = gateOf(view);
  const problems = calls.flatMap((call) => quotationsIn(gate, step, call));
  if (problems.length === 0) return;
  throw new UserError("RECORDING_LEAKS", `Text of the original remains in ${sessionId}:\n${listProblems(problems)}`, {
    remedy:
      "Nothing was written. If the leak check has yet to see that code, export again after it has. Otherwise only the sessions --before that one can be shared.",
    exit: EXIT.refused,
  });
}

function write(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, serialize(value));
}
