import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { listProblems, parseWith } from "../artifacts/problems.js";
import { type Artifact, type Kind, schemaOf } from "../artifacts/registry.js";
import { EXIT, messageOf, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import type { JournalEntry, TaskEvent } from "./events.js";
import { Journal } from "./journal.js";
import { kindOf, type Ref, type Side } from "./layout.js";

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

  constructor(roots: Record<Side, string>) {
    this.roots = roots;
    this.journal = new Journal(roots.contaminated);
    this.pendingFile = join(roots.contaminated, "pending-step.json");
  }

  pathOf(ref: string): string {
    const [side, ...rest] = ref.split("/");
    return join(this.roots[side as Side], ...rest);
  }

  /** The hash of each published file, by ref. The first call verifies the whole journal. */
  get inventory(): ReadonlyMap<string, string> {
    if (!this.published) {
      const published = new Map<string, string>();
      for (const entry of this.journal.entries()) register(published, entry);
      this.published = published;
    }
    return this.published;
  }

  has(ref: Ref): boolean {
    return this.inventory.has(ref);
  }

  /** A published artifact, checked against its hash and its schema. */
  read<K extends Kind>(ref: Ref<K>): Artifact<K> {
    const text = this.textAt(this.pathOf(ref));
    if (text === undefined || sha256(text) !== this.inventory.get(ref)) throw damaged(ref, "was changed or removed");
    return parseStored(ref, text);
  }

  /** An artifact checked against its schema alone: for a quick look that takes no lock and changes nothing. */
  peek<K extends Kind>(ref: Ref<K>): Artifact<K> | undefined {
    const text = this.textAt(this.pathOf(ref));
    return text === undefined ? undefined : parseStored(ref, text);
  }

  /** The published files that are no longer as they were published. */
  edited(among: Iterable<string> = this.inventory.keys()): string[] {
    return [...among].filter((ref) => sha256(this.textAt(this.pathOf(ref)) ?? "") !== this.inventory.get(ref));
  }

  /** The text that was last published at `ref`, from the spare copy. */
  original(ref: string): string | undefined {
    const text = this.textAt(this.sparePath(ref));
    return text !== undefined && sha256(text) === this.inventory.get(ref) ? text : undefined;
  }

  subscribe(listener: (entry: JournalEntry) => void): void {
    this.listeners.push(listener);
  }

  record(...events: TaskEvent[]): void {
    for (const entry of this.journal.append(events)) {
      if (this.published) register(this.published, entry);
      for (const listener of this.listeners) listener(entry);
    }
  }

  publish(files: Transaction["files"], events: TaskEvent[]): void {
    const hashes = Object.entries(files).map(([ref, text]) => [ref, text === null ? null : sha256(text)]);
    const listing: TaskEvent = { type: "artifacts.published", files: Object.fromEntries(hashes) };
    const transaction = { after: this.journal.length, files, events: [listing, ...events] };
    writeFileAtomic.sync(this.pendingFile, JSON.stringify(transaction));
    this.apply(transaction);
  }

  /** Finishes the step that a crash cut short, if there is one. The caller holds the task's lock. */
  recover(): void {
    // Another process may have written since this one last held the lock.
    this.journal = new Journal(this.roots.contaminated);
    this.published = undefined;
    removeTemporaries(this.pendingFile);
    const text = this.textAt(this.pendingFile);
    if (text === undefined) return;
    const transaction: Transaction = JSON.parse(text);
    for (const ref of Object.keys(transaction.files)) removeTemporaries(this.pathOf(ref));
    this.apply(transaction);
  }

  private apply({ after, files, events }: Transaction): void {
    for (const [ref, text] of Object.entries(files)) {
      const [path, spare] = [this.pathOf(ref), this.sparePath(ref)];
      if (text === null) {
        for (const file of [path, spare]) rmSync(file, { force: true });
        continue;
      }
      for (const file of [path, spare]) mkdirSync(dirname(file), { recursive: true });
      writeFileAtomic.sync(path, text);
      writeFileSync(spare, text);
    }
    const unrecorded = events.slice(this.journal.length - after);
    if (unrecorded.length > 0) this.record(...unrecorded);
    rmSync(this.pendingFile);
  }

  private sparePath(ref: string): string {
    return join(this.roots.contaminated, "spare", ref);
  }

  private textAt(path: string): string | undefined {
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  }
}

export function serialize(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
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
  const parsed = parseWith(schemaOf(kindOf(ref)), value);
  if (!parsed.ok) throw damaged(ref, `does not fit its schema:\n${listProblems(parsed.problems)}\n`);
  return parsed.value;
}

function damaged(ref: string, how: string): UserError {
  return new UserError("ARTIFACT_DAMAGED", `The stored artifact ${ref} ${how}.`, {
    remedy: "`cleanroom refocus` sets the changed file aside and restores what was published.",
    exit: EXIT.stopped,
  });
}

/** write-file-atomic leaves `<name>.<digits>` behind when its process is killed. */
function removeTemporaries(path: string): void {
  const folder = dirname(path);
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    if (/\.\d+$/.test(name) && name.replace(/\.\d+$/, "") === basename(path)) rmSync(join(folder, name));
  }
}
