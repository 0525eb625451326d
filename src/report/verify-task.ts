import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { transcriptFile } from "../engine/spending.js";
import { EXIT, systemCode, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { plural, someOf } from "../support/text.js";
import type { JournalEntry } from "../task/events.js";
import { BrokenJournal, type Position, START } from "../task/journal.js";
import { sessionFolder } from "../task/layout.js";
import { isHeldElsewhere } from "../task/lock.js";
import type { Task } from "../task/task.js";

export interface Fault {
  place: string;
  fault: string;
}

export interface TaskVerdict {
  events: number;
  head: { seq: number; hash: string };
  files: number;
  transcripts: number;
  faults: Fault[];
}

/** Null stands for no file. */
type Digest = string | null;

interface Reading {
  position: Position;
  published: Map<string, string>;
  files: number;
  transcripts: number;
  faults: Fault[];
}

const JOURNAL = "contaminated/journal.jsonl";
const CRASH = "a crash can leave this, and `cleanroom resume` mends it";
const INSIDE_A_ROOT = /^(contaminated|clean|quarantine)(\/(?!\.\.(\/|$))[^/\\\0]+)+$/;

/**
 * Checks the journal, and the artifacts and transcripts that it vouches for. Takes no lock and changes nothing.
 * With a broken chain the counts end at the break, and no artifact is checked: its latest hash may lie beyond.
 */
export function verifyTask(task: Task): TaskVerdict {
  const reading: Reading = { position: START, published: new Map(), files: 0, transcripts: 0, faults: [] };
  try {
    for (const { entry, position } of task.store.journal.entriesAfter(START)) {
      reading.position = position;
      takeIn(task, reading, entry);
    }
    if (reading.position.seq === 0) reading.faults.push({ place: JOURNAL, fault: "it is missing or empty" });
    else checkPresentState(task, reading);
  } catch (error) {
    if (!(error instanceof BrokenJournal)) throw error;
    reading.faults.push(faultOf(error));
  }
  const { position, files, transcripts, faults } = reading;
  return { events: position.seq, head: { seq: position.seq, hash: position.hash }, files, transcripts, faults };
}

/** As `verifyTask`, but a fault is an error. */
export function requireSound(task: Task): TaskVerdict {
  const verdict = verifyTask(task);
  if (verdict.faults.length === 0) return verdict;
  const faults = someOf(verdict.faults.map(({ place, fault }) => `${place} (${fault})`));
  throw new UserError("RECORD_BROKEN", `The record of ${task.id} fails its check: ${faults}.`, {
    remedy: "`cleanroom refocus` restores a changed artifact. Restore a journal or a transcript from a backup.",
    exit: EXIT.refused,
  });
}

function takeIn(task: Task, reading: Reading, entry: JournalEntry): void {
  const stray = { place: `${JOURNAL} line ${entry.seq}`, fault: "it names a file outside the task" };
  for (const [ref, hash] of publishedBy(entry)) {
    if (!INSIDE_A_ROOT.test(ref)) reading.faults.push(stray);
    else if (hash === null) reading.published.delete(ref);
    else reading.published.set(ref, hash);
  }
  if (entry.type !== "session.ended") return;
  reading.transcripts += 1;
  const place = `${sessionFolder(entry.session_id)}/transcript.jsonl`;
  if (!INSIDE_A_ROOT.test(place)) return void reading.faults.push(stray);
  const found = digestAt(transcriptFile(task, entry.session_id));
  if (found !== entry.transcript_sha256) reading.faults.push({ place, fault: `${how(found)} after its session ended` });
}

/**
 * A writer takes the lock, then writes pending-step.json, the files, the journal and the head, and then removes
 * pending-step.json. So whatever it had put in a file when that was read shows in the pending step read next, or in
 * the journal read after that. And if the lock is free, all that was measured before is no work in progress.
 */
function checkPresentState(task: Task, reading: Reading): void {
  const { journal } = task.store;
  const differing = new Map<string, Digest>();
  for (const [ref, hash] of reading.published) {
    const found = digestAt(task.store.pathOf(ref));
    if (found !== hash) differing.set(ref, found);
  }
  reading.files = reading.published.size;
  const { size } = journal;
  // This process publishes a step without pausing, so it cannot be in the middle of one.
  const idle = !isHeldElsewhere(join(task.dir, "lock")) && !journal.isBeingWritten;
  const pending = pendingDigests(task);
  let last = reading.position;
  for (const { entry, position } of journal.entriesAfter(last)) {
    last = position;
    for (const [ref, hash] of publishedBy(entry)) if (differing.get(ref) === hash) differing.delete(ref);
  }

  const report = (place: string, fault: string) => reading.faults.push({ place, fault });
  for (const [ref, found] of differing) {
    if (pending.get(ref) !== found) report(ref, `${how(found)} after it was published`);
    else if (idle) report(ref, `${how(found)} by a step that is not in the journal; ${CRASH}`);
  }
  if (!idle) return;
  const head = journal.storedHead();
  if (head.seq < reading.position.seq)
    report("contaminated/journal-head.json", `it names line ${head.seq}, but the journal goes on; ${CRASH}`);
  if (size > last.bytes)
    report(`${JOURNAL} line ${last.seq + 1}`, `it is ${plural(size - last.bytes, "byte")} of no whole entry; ${CRASH}`);
}

function publishedBy(entry: JournalEntry): [string, Digest][] {
  return entry.type === "artifacts.published" ? Object.entries(entry.files ?? {}) : [];
}

/** A step that is absent or unreadable excuses nothing. */
function pendingDigests({ roots }: Task): Map<string, Digest> {
  try {
    const step = JSON.parse(readFileSync(join(roots.contaminated, "pending-step.json"), "utf8"));
    const files = Object.entries<string | null>(step.files);
    return new Map(files.map(([ref, text]) => [ref, text === null ? null : sha256(text)]));
  } catch {
    return new Map();
  }
}

function digestAt(path: string): Digest {
  try {
    return statSync(path).isFile() ? sha256(readFileSync(path)) : null;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(systemCode(error) ?? "")) return null;
    throw error;
  }
}

function faultOf({ file, line, why }: BrokenJournal): Fault {
  return { place: `contaminated/${basename(file)}${line ? ` line ${line}` : ""}`, fault: why };
}

const how = (found: Digest) => (found === null ? "it was removed" : "it was changed");
