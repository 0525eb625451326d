import { existsSync, readFileSync, renameSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { appendLines, readLines } from "../support/append-log.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import type { JournalEntry, TaskEvent } from "./events.js";

/** The last entry's number and hash, and the journal's length up to it. Kept apart, so that a cut tail shows. */
const Head = z.strictObject({ seq: z.int().min(0), hash: z.string(), bytes: z.int().min(0) });
type Head = z.infer<typeof Head>;

const START: Head = { seq: 0, hash: "0".repeat(64), bytes: 0 };
const HASH_SUFFIX_LENGTH = ',"hash":""}'.length + 64;

/** A hash chain in JSON Lines. Each line's `hash` is the SHA-256 of that line without its last field. */
export class Journal {
  private readonly file: string;
  private readonly headFile: string;
  private head: Head | undefined;

  constructor(folder: string) {
    this.file = join(folder, "journal.jsonl");
    this.headFile = join(folder, "journal-head.json");
  }

  get length(): number {
    this.head ??= this.recover();
    return this.head.seq;
  }

  /** Returns once the events are on disk. The caller holds the task's lock. */
  append(events: TaskEvent[]): JournalEntry[] {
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
  *entries(): Generator<JournalEntry> {
    const stored = this.storedHead();
    let last = 0;
    for (const { entry } of this.walk(START)) {
      if (entry.seq === stored.seq && entry.hash !== stored.hash) throw this.broken(entry.seq, "it is not the head");
      last = entry.seq;
      yield entry;
    }
    if (last < stored.seq) throw this.broken(last + 1, `it ends there, but once had ${stored.seq} lines`);
  }

  /** Takes in whole lines beyond the stored head and cuts off a torn one, both of which a crash can leave. */
  private recover(): Head {
    let head = this.storedHead();
    const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    if (size < head.bytes) throw this.broken(head.seq, "the file is shorter than its head says");
    for (const { entry, end } of this.walk(head)) head = { seq: entry.seq, hash: entry.hash, bytes: end };
    if (size > head.bytes) truncateSync(this.file, head.bytes);
    return head;
  }

  private *walk(from: Head): Generator<{ entry: JournalEntry; end: number }> {
    if (!existsSync(this.file)) return;
    let { seq, hash } = from;
    for (const { line, end } of readLines(this.file, from.bytes)) {
      seq += 1;
      const own = sha256(`${line.slice(0, -HASH_SUFFIX_LENGTH)}}`);
      if (!line.endsWith(`,"hash":"${own}"}`)) throw this.broken(seq, "the line was changed");
      const entry: JournalEntry = JSON.parse(line);
      if (entry.seq !== seq || entry.prev !== hash) throw this.broken(seq, "a line was removed, moved or replaced");
      hash = own;
      yield { entry, end };
    }
  }

  /** After a power cut the head may lag behind, which `recover` mends. The flush keeps it from being empty. */
  private storeHead(head: Head): void {
    writeFileSync(`${this.headFile}.new`, JSON.stringify(head), { flush: true });
    renameSync(`${this.headFile}.new`, this.headFile);
  }

  private storedHead(): Head {
    if (!existsSync(this.file) && !existsSync(this.headFile)) return START;
    try {
      return Head.parse(JSON.parse(readFileSync(this.headFile, "utf8")));
    } catch {
      throw this.broken(1, "journal-head.json is missing or damaged");
    }
  }

  private broken(line: number, why: string): UserError {
    return new UserError("JOURNAL_BROKEN", `The journal ${this.file} fails its check at line ${line}: ${why}.`, {
      remedy: "Restore the task's folder from a backup, or begin again with `cleanroom start-over`.",
      exit: EXIT.refused,
    });
  }
}
