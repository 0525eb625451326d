import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { convertProgress } from "../artifacts/format-1.js";
import { listProblems, parseWith } from "../artifacts/problems.js";
import { type Artifact, type Kind, schemaOf } from "../artifacts/registry.js";
import { EXIT, messageOf, systemCode, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { replaceFile } from "../support/replace-file.js";
import type { JournalEntry, TaskEvent } from "./events.js";
import { PENDING_FILE } from "./inbox.js";
import { Journal, type Position, START } from "./journal.js";
import { kindOf, REFS, type Ref, type Side } from "./layout.js";

/** A case holds whatever the original returned, such as a deep tree. */
const MAX_STORED_DEPTH = 1100;

/** What one step changes. Null removes a file. */
interface Transaction {
  after: number;
  files: Record<string, string | null>;
  events: TaskEvent[];
}

/**
 * The task's artifacts. A step's files and events are published together or not at all: the transaction is written
 * down first, and done again after a crash. The journal holds each file's hash, so an edit by hand shows.
 */
export class Store {
  journal: Journal;
  private readonly roots: Record<Side, string>;
  private readonly pendingFile: string;
  private readonly listeners: ((entry: JournalEntry) => void)[] = [];
  private published: Map<string, string> | undefined;
  /** How far `published` has followed the journal. */
  private seen = START;

  constructor(roots: Record<Side, string>) {
    this.roots = roots;
    this.journal = new Journal(roots.contaminated);
    this.pendingFile = join(roots.contaminated, PENDING_FILE);
  }

  pathOf(ref: string): string {
    const [side, ...rest] = ref.split("/");
    return join(this.roots[side as Side], ...rest);
  }

  /** The hash of each published file, by ref. The first call verifies the whole journal. */
  get inventory(): ReadonlyMap<string, string> {
    if (!this.published) {
      const published = new Map<string, string>();
      for (const { entry, position } of this.journal.entriesAfter(START)) {
        register(published, entry);
        this.seen = position;
      }
      this.published = published;
    }
    return this.published;
  }

  has(ref: Ref): boolean {
    return this.inventory.has(ref);
  }

  /** A published artifact, checked against its hash and its schema. */
  read<K extends Kind>(ref: Ref<K>): Artifact<K> {
    const intact = () => this.intactAt(this.pathOf(ref), ref);
    // A run may have published it anew, beside the seat that this process serves.
    const text = intact() ?? (this.isBehind ? this.writing(intact) : undefined);
    if (text === undefined) throw damaged(ref, "was changed or removed");
    return parseStored(ref, text);
  }

  /** An artifact checked against its schema alone: for a quick look that takes no lock and changes nothing. */
  peek<K extends Kind>(ref: Ref<K>): Artifact<K> | undefined {
    const text = textAt(this.pathOf(ref));
    return text === undefined ? undefined : parseStored(ref, text);
  }

  /** The published files that are no longer as they were published. */
  edited(among: Iterable<string> = this.inventory.keys()): string[] {
    return [...among].filter((ref) => this.intactAt(this.pathOf(ref), ref) === undefined);
  }

  /** The text that was last published at `ref`, from the spare copy. */
  original(ref: string): string | undefined {
    return this.intactAt(this.sparePath(ref), ref);
  }

  subscribe(listener: (entry: JournalEntry) => void): void {
    this.listeners.push(listener);
  }

  record(...events: TaskEvent[]): void {
    this.writing(() => this.journal.append(events));
  }

  /** The caller holds the task's lock. */
  publish(files: Transaction["files"], events: TaskEvent[]): void {
    const hashes = Object.entries(files).map(([ref, text]) => [ref, text === null ? null : sha256(text)]);
    const listing: TaskEvent = { type: "artifacts.published", files: Object.fromEntries(hashes) };
    this.writing(() => {
      const transaction = { after: this.journal.length, files, events: [listing, ...events] };
      replaceFile(this.pendingFile, JSON.stringify(transaction));
      return this.finish(transaction);
    });
  }

  /** Finishes the step that a crash cut short, if there is one, and forgets what it knew of the journal. */
  recover(): void {
    this.journal = new Journal(this.roots.contaminated);
    this.published = undefined;
    this.writing(() => removeTemporaries(this.pendingFile));
  }

  private get isBehind(): boolean {
    return this.journal.isBeingWritten || this.journal.size > this.seen.bytes;
  }

  /** A step that is written down and not yet done comes first, or its events could not be counted. */
  private writing<T>(work: () => T): T {
    const news: JournalEntry[] = [];
    const follow = (from: Position) => {
      for (const { entry, position } of from.seq < this.journal.length ? this.journal.entriesAfter(from) : []) {
        if (this.published) register(this.published, entry);
        this.seen = position;
        news.push(entry);
      }
    };
    const result = this.journal.writing(() => {
      if (!this.published) this.seen = this.journal.position;
      const pending = readTransaction(this.pendingFile);
      for (const ref of Object.keys(pending?.files ?? {})) removeTemporaries(this.pathOf(ref));
      if (pending) this.finish(pending);
      follow(this.seen);
      const value = work();
      follow(this.seen);
      return value;
    });
    for (const entry of news) for (const listener of this.listeners) listener(entry);
    return result;
  }

  private finish({ after, files, events }: Transaction): void {
    for (const [ref, text] of Object.entries(files)) {
      const [path, spare] = [this.pathOf(ref), this.sparePath(ref)];
      if (text === null) {
        for (const file of [path, spare]) rmSync(file, { force: true });
        continue;
      }
      for (const file of [path, spare]) mkdirSync(dirname(file), { recursive: true });
      const bytes = Buffer.from(text);
      replaceFile(path, bytes);
      writeFileSync(spare, bytes);
    }
    const unrecorded = events.slice(this.journal.length - after);
    if (unrecorded.length > 0) this.journal.append(unrecorded);
    rmSync(this.pendingFile);
  }

  private sparePath(ref: string): string {
    return join(this.roots.contaminated, "spare", ref);
  }

  private intactAt(path: string, ref: string): string | undefined {
    const text = textAt(path);
    return text !== undefined && sha256(text) === this.inventory.get(ref) ? text : undefined;
  }
}

export function serialize(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Undefined where there is no file. */
function textAt(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

function readTransaction(file: string): Transaction | undefined {
  const text = textAt(file);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (cause) {
    throw new UserError("TASK_DAMAGED", `${file}, the record of a step that was cut short, is damaged.`, {
      remedy: "Remove it, then run `cleanroom refocus` to restore what was last published.",
      exit: EXIT.refused,
      cause,
    });
  }
}

function register(published: Map<string, string>, entry: JournalEntry): void {
  if (entry.type !== "artifacts.published") return;
  for (const [ref, hash] of Object.entries(entry.files)) {
    if (hash === null) published.delete(ref);
    else published.set(ref, hash);
  }
}

function parseStored<K extends Kind>(ref: Ref<K>, text: string): Artifact<K> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw damaged(ref, `is not JSON (${messageOf(error)})`);
  }
  const current = ref === (REFS.progress as string) ? convertProgress(value) : value;
  const parsed = parseWith(schemaOf(kindOf(ref)), current, MAX_STORED_DEPTH);
  if (!parsed.ok) throw damaged(ref, `does not fit its schema:\n${listProblems(parsed.problems)}\n`);
  return parsed.value;
}

function damaged(ref: string, how: string): UserError {
  return new UserError("ARTIFACT_DAMAGED", `The stored artifact ${ref} ${how}.`, {
    remedy: "`cleanroom refocus` sets the changed file aside and restores what was published.",
    exit: EXIT.stopped,
  });
}

/** `replaceFile` leaves `<name>.<digits>` behind when its process is killed. */
function removeTemporaries(path: string): void {
  const folder = dirname(path);
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    if (/\.\d+$/.test(name) && name.replace(/\.\d+$/, "") === basename(path)) rmSync(join(folder, name));
  }
}
