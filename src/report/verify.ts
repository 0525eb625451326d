import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Predicate } from "../artifacts/package.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { checkHistory } from "../task/check-history.js";
import { REFS } from "../task/layout.js";
import { Store } from "../task/store.js";
import { rootsOf, type Task } from "../task/task.js";
import { freshnessOf } from "../views/freshness.js";
import { Tampered } from "./package/archive.js";
import { bindingsOf, ENVELOPE, SIGNER } from "./package/make.js";
import { type Unpacked, unpack } from "./package/unpack.js";
import { type Original, type Recheck, recheckShared, recheckTask } from "./recheck.js";
import { type Fault, type TaskVerdict, verifyTask } from "./verify-task.js";

export interface Verification {
  ok: boolean;
  faults: Fault[];
  task_id: string | null;
  /** Null for a task, and for a package whose signature or parts fail. */
  package: (Predicate & { parts: number; key_id: string; key_pinned: boolean }) | null;
  /** Null where there is no journal to check. */
  record: Omit<TaskVerdict, "faults"> | null;
  leak_check: Recheck | null;
  /** What has changed since the checks: by now for a task, and by its signing for a package. */
  not_checked_since: string[];
  /** For a task: the command that checks again. */
  next_command?: string;
}

const NOTHING = { task_id: null, package: null, record: null, leak_check: null, not_checked_since: [] };

/** `audit verify` on a live task. */
export async function verifyLiveTask(task: Task, original?: Original): Promise<Verification> {
  const { faults, ...record } = verifyTask(task);
  if (faults.length > 0) return verdict({ task_id: task.id, record }, faults);
  const stale = freshnessOf(task).not_checked;
  const found = { task_id: task.id, record, not_checked_since: wordsOf(stale?.since), next_command: stale?.command };
  if (!original) return verdict(found, []);
  const references = [...rootsOf(task, task.store.read(REFS.config)).references, ...original.references];
  const leak_check = await recheckTask(task, { ...original, references });
  const digest = task.store.peek(REFS.index)?.source_digest;
  return verdict({ ...found, leak_check }, leaksIn(leak_check, digest));
}

/** `audit verify PACKAGE`. It needs no task, and reads nothing but the package and the original. */
export async function verifyPackage(file: string, keyId?: string, original?: Original): Promise<Verification> {
  const folder = mkdtempSync(join(tmpdir(), "cleanroom-package-"));
  try {
    const unpacked = unpack(file, folder);
    if (keyId && keyId !== unpacked.keyId)
      throw new Tampered(SIGNER, `The package is signed by the key ${unpacked.keyId}, and not by ${keyId}.`);
    const { predicate, names } = unpacked;
    const sealed = { ...predicate, parts: names.length, key_id: unpacked.keyId, key_pinned: keyId !== undefined };
    const { faults, ...found } = await checkContents(taskIn(folder, predicate), unpacked, original);
    return verdict(
      { task_id: predicate.task_id, package: sealed, not_checked_since: predicate.not_checked_since ?? [], ...found },
      faults,
    );
  } catch (error) {
    if (error instanceof Tampered) return verdict({}, [{ place: error.place, fault: error.message }]);
    if (!(error instanceof UserError && error.code === "ARTIFACT_DAMAGED")) throw error;
    return verdict({}, [{ place: "the package's artifacts", fault: error.message }]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The signature shows that the parts are the signer's. This shows that they agree with each other. */
async function checkContents(task: Task, { predicate, names }: Unpacked, original?: Original) {
  const { form, journal, stop, source, implementation } = predicate;
  if (form === "shareable") {
    const leak_check = original ? await recheckShared(task, names, original, source?.sha256) : null;
    return { leak_check, faults: leaksIn(leak_check, source?.filtered ? undefined : source?.sha256) };
  }
  const { faults, ...record } = verifyTask(task);
  if (faults.length > 0) return { record, faults };
  const entries = [...task.store.journal.entries()];
  const actual = { journal: record.head, ...bindingsOf(task, entries) };
  if (digestOf(actual) !== digestOf({ journal, stop, source, implementation }))
    throw new Tampered(ENVELOPE, "What it says of the journal, the source or the code is not what the journal says.");
  const leak_check = original ? await recheckTask(task, original) : null;
  // An earlier release signed no such list, but its journal shows amendments, and edits that were taken in.
  const not_checked_since = predicate.not_checked_since ?? wordsOf(checkHistory(entries).drift);
  return { record, leak_check, not_checked_since, faults: leaksIn(leak_check, source?.sha256) };
}

function wordsOf(since: { what: string }[] = []): string[] {
  return [...new Set(since.map(({ what }) => what))];
}

/** The roots are set here. Those that a package states could point anywhere on this machine. */
function taskIn(dir: string, { task_id, created_at }: Predicate): Task {
  const roots = {
    contaminated: join(dir, "contaminated"),
    clean: join(dir, "clean"),
    implementation: join(dir, "implementation"),
    quarantine: join(dir, "quarantine"),
  };
  return { id: task_id, dir, createdAt: created_at, roots, store: new Store(roots) };
}

function leaksIn(recheck: Recheck | null, digest: string | undefined): Fault[] {
  if (!recheck) return [];
  const other = digest !== undefined && digest !== recheck.source_digest;
  return [
    ...(other ? [{ place: "--source", fault: `It is not the original on record, whose digest is ${digest}.` }] : []),
    ...recheck.findings.map(({ place, kind, source }) => ({
      place,
      fault: `It fails the leak check (${kind})${source ? `, against ${source}` : ""}.`,
    })),
  ];
}

function verdict(found: Partial<Verification>, faults: Fault[]): Verification {
  return { ok: faults.length === 0, faults, ...NOTHING, ...found };
}
