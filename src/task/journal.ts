import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, renameSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { appendLines, readRawLines } from "../support/append-log.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import type { Chained, TaskEvent } from "./events.js";
import { holding, isHeldElsewhere } from "./lock.js";

/** An entry's number and hash, and the journal's length up to it. The last one is kept apart, so that a cut tail shows. */
export interface Position {
  seq: number;
  hash: string;
  bytes: number;
}

export const START: Position = { seq: 0, hash: "0".repeat(64), bytes: 0 };
const HEAD_FILE = "journal-head.json";
const HASH_SUFFIX_LENGTH = ',"hash":""}'.length + 64;

/** A hash chain in JSON Lines. Each line's `hash` is the SHA-256 of that line without its last field. */
export class Journal<Event extends { type: string } = TaskEvent> {
  private readonly file: string;
  private readonly headFile: string;
  private readonly lock: string;
  private head: Position | undefined;

  constructor(folder: string) {
    this.file = join(folder, "journal.jsonl");
    this.headFile = join(folder, HEAD_FILE);
    this.lock = join(folder, "journal.lock");
  }

  get position(): Position {
    return this.head ?? this.storedHead();
  }

  get length(): number {
    return this.position.seq;
  }

  /** Does `work` as the journal's only writer, at the head that others have brought it to. Seats write beside a run. */
  writing<T>(work: () => T): T {
    return holding(this.lock, "The journal", () => {
      if (this.head?.bytes !== this.size) this.head = this.recover();
      return work();
    });
  }

  get isBeingWritten(): boolean {
    return isHeldElsewhere(this.lock);
  }

  /** Returns once the events are on disk. The caller is inside `writing`. */
  append(events: Event[]): Chained<Event>[] {
    let head = this.head ?? this.recover();
    const lines = events.map((event) => {
      const body = JSON.stringify({ seq: head.seq + 1, time: new Date().toISOString(), ...event, prev: head.hash });
      const hash = sha256(body);
      const line = `${body.slice(0, -1)},"hash":"${hash}"}`;
      head = { seq: head.seq + 1, hash, bytes: head.bytes + Buffer.byteLength(line) + 1 };
      return line;
    });
    if (!existsSync(this.headFile)) this.storeHead(START);
    appendLines(this.file, lines);
    this.head = head;
    this.storeHead(head);
    return lines.map((line) => JSON.parse(line));
  }

  /** Every entry in order. Throws at the first place where the chain is broken. */
  *entries(): Generator<Chained<Event>> {
    for (const { entry } of this.entriesAfter(START)) yield entry;
  }

  /** As `entries`, from a position that an earlier reading gave. Safe beside a writer, which stores its head last. */
  *entriesAfter(from: Position): Generator<{ entry: Chained<Event>; position: Position }> {
    const stored = this.storedHead();
    const checkHead = ({ seq, hash, bytes }: Position) => {
      if (seq !== stored.seq) return;
      if (hash !== stored.hash) throw this.broken(Math.max(seq, 1), `it is not the head that ${HEAD_FILE} names`);
      if (bytes !== stored.bytes)
        throw new BrokenJournal(this.headFile, undefined, `it gives ${stored.bytes} bytes for ${bytes}`);
    };
    checkHead(from);
    let last = from;
    for (const step of this.walk(from)) {
      last = step.position;
      checkHead(last);
      yield step;
    }
    if (last.seq < stored.seq)
      throw this.broken(last.seq + 1, `it ends there, but once had ${stored.seq} lines, as ${HEAD_FILE} says`);
    if (this.size < last.bytes) throw this.broken(last.seq, "the file was cut while it was read");
  }

  /** The file's length in bytes, with any torn line. */
  get size(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  storedHead(): Position {
    if (!existsSync(this.file) && !existsSync(this.headFile)) return START;
    try {
      return positionIn(readFileSync(this.headFile, "utf8"));
    } catch {
      throw new BrokenJournal(this.headFile, undefined, "it is missing or damaged");
    }
  }

  /** Takes in whole lines beyond the stored head and cuts off a torn one, both of which a crash can leave. */
  private recover(): Position {
    const stored = this.storedHead();
    const { size } = this;
    if (size < stored.bytes) throw this.broken(stored.seq, "the file is shorter than its head says");
    let head = stored;
    for (const { position } of this.walk(stored)) head = position;
    if (size > head.bytes) truncateSync(this.file, head.bytes);
    if (head !== stored) this.storeHead(head);
    return head;
  }

  private *walk(from: Position): Generator<{ entry: Chained<Event>; position: Position }> {
    if (!statSync(this.file, { throwIfNoEntry: false })?.isFile()) return;
    let { seq, hash } = from;
    for (const { bytes, end } of readRawLines(this.file, from.bytes)) {
      seq += 1;
      if (!isUtf8(bytes)) throw this.broken(seq, "the line was changed, and is not UTF-8");
      const line = bytes.toString();
      const own = sha256(`${line.slice(0, -HASH_SUFFIX_LENGTH)}}`);
      const entry = line.endsWith(`,"hash":"${own}"}`) ? parseEntry<Event>(line) : undefined;
      if (!entry) throw this.broken(seq, changeIn(line));
      if (entry.seq !== seq || entry.prev !== hash) throw this.broken(seq, "a line was removed, moved or replaced");
      hash = own;
      yield { entry, position: { seq, hash, bytes: end } };
    }
  }

  /** After a power cut the head may lag behind, which `recover` mends. The flush keeps it from being empty. */
  private storeHead(head: Position): void {
    writeFileSync(`${this.headFile}.new`, JSON.stringify(head), { flush: true });
    renameSync(`${this.headFile}.new`, this.headFile);
  }

  private broken(line: number, why: string): BrokenJournal {
    return new BrokenJournal(this.file, line, why);
  }
}

/** `file` is the journal, or its head, which has no lines. */
export class BrokenJournal extends UserError {
  readonly file: string;
  readonly line: number | undefined;
  readonly why: string;

  constructor(file: string, line: number | undefined, why: string) {
    const what = line ? `journal ${file} fails its check at line ${line}` : `journal's head ${file} fails its check`;
    super("JOURNAL_BROKEN", `The ${what}: ${why}.`, {
      remedy: "Restore the task's folder from a backup, or begin again with `cleanroom start-over`.",
      exit: EXIT.refused,
    });
    this.file = file;
    this.line = line;
    this.why = why;
  }
}

/** Checked by hand, since the hook writes to the journal and has no time to load a schema library. */
function positionIn(text: string): Position {
  const { seq, hash, bytes, ...rest } = JSON.parse(text);
  const counts = [seq, bytes].every((count) => Number.isSafeInteger(count) && count >= 0);
  if (counts && typeof hash === "string" && Object.keys(rest).length === 0) return { seq, hash, bytes };
  throw new Error("It is no position.");
}

function parseEntry<Event>(line: string): Chained<Event> | undefined {
  try {
    const entry = JSON.parse(line);
    return typeof entry.type === "string" && typeof entry.time === "string" ? entry : undefined;
  } catch {
    return undefined;
  }
}

function changeIn(line: string): string {
  if (line.trim() === "") return "the line is blank";
  if (line.endsWith("\r")) return "the line was changed to end in CRLF";
  return parseEntry(line) ? "the line was changed" : "the line was changed or inserted, and is no journal entry";
}
