import type { Brief } from "../artifacts/status.js";
import { successorOf } from "../engine/archive.js";
import type { Snapshot } from "../engine/snapshot.js";
import { snapshotOf } from "../engine/transaction.js";
import type { JournalEntry } from "../task/events.js";
import { refTo, sessionFolder } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { summarize, type TaskSummary } from "../views/summary.js";
import { type Claim, claimsOf } from "./claims.js";
import { type EntryOf, entriesOf } from "./seating.js";
import { requireSound, type TaskVerdict } from "./verify-task.js";

export interface SessionRecord {
  start: EntryOf<"session.started">;
  end: EntryOf<"session.ended"> | undefined;
  calls: EntryOf<"tool.called">[];
  briefed: Brief["allowed_artifacts"];
}

/** What the report's sections draw on. */
export interface Dossier {
  /** Only read from. */
  run: Snapshot;
  summary: TaskSummary;
  verdict: TaskVerdict;
  entries: JournalEntry[];
  sessions: SessionRecord[];
  claims: Claim[];
  successor: string | undefined;
}

/** Refuses a task whose record fails its check, since nothing said of it could be trusted. */
export function dossierOf(task: Task): Dossier {
  const verdict = requireSound(task);
  const entries = [...task.store.journal.entries()].slice(0, verdict.head.seq);
  const run = snapshotOf(task);
  const sessions = new Map<string, SessionRecord>();
  for (const start of entriesOf(entries, "session.started")) {
    const briefed = run.find(refTo(sessionFolder(start.session_id), "role-session-brief"))?.allowed_artifacts ?? [];
    sessions.set(start.session_id, { start, end: undefined, calls: [], briefed });
  }
  for (const call of entriesOf(entries, "tool.called")) sessions.get(call.session_id)?.calls.push(call);
  for (const end of entriesOf(entries, "session.ended")) Object.assign(sessions.get(end.session_id) ?? {}, { end });
  const summary = summarize(task);
  return {
    run,
    summary,
    verdict,
    entries,
    sessions: [...sessions.values()],
    claims: claimsOf(entries, summary.not_checked),
    successor: successorOf(task),
  };
}
