import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf } from "../artifacts/stops.js";
import { EXIT } from "../support/errors.js";
import type { JournalEntry } from "./events.js";
import type { Task } from "./task.js";

/** What a task says of its result. Most are ids of the report's claims. */
export type Topic = "coverage" | "specs" | "tests" | "no-copy" | "parity" | "packages" | "no-hand-edits" | "statements";

/** Something that has happened since the checks, with the claims that it bears on. */
export interface Drift {
  /** Ends "Not checked since …". It holds no name from the original, so it may be shared. */
  what: string;
  paths: string[];
  topics: Topic[];
}

export const OF_CODE: Topic[] = ["coverage", "tests", "no-copy", "parity", "statements"];
export const OF_ORIGINAL: Topic[] = ["coverage", "specs", "no-copy", "parity", "statements"];

/** A field that is not here, such as a model or a budget, bears on no claim. */
const BEARING: [field: RegExp, topics: Topic[]][] = [
  [
    /^goal\.(end_goal|target_stack|compatibility_policy|feature_policy)\b/,
    ["coverage", "specs", "tests", "no-copy", "parity"],
  ],
  [/^source files|^config\.(root_preferences\.source_roots|source\.|original\.(exam|corpus)$)/, OF_ORIGINAL],
  [/^goal\.parity_policy|^config\.original\./, ["coverage", "parity"]],
  [/^goal\.public_names|^reference files/, ["no-copy"]],
  [/^goal\.(license_policy\.(?!source_license_notes)|dependency_policy\.|blocklist)/, ["packages"]],
  [/^(goal|config)\.execution_policy|^config\.sandbox\.(mounts|caches)/, ["tests", "parity"]],
];

/** What the journal says of the checks, and of what came after them. */
export interface CheckHistory {
  /** Whether any result has been claimed yet. */
  claimed: boolean;
  /** The implementation's tree as it was last checked. */
  tree: string | undefined;
  /** The tree whose tests ran last, which may have been a lane's. */
  tried?: string;
  drift: Drift[];
  recheck: Extract<JournalEntry, { type: "task.rechecked" }> | undefined;
  /** Each run begins by comparing the source with its index. */
  lastRun: Extract<JournalEntry, { type: "run.started" }> | undefined;
  /** By path, as it was checked. Null: not on record. A file that is not listed is a builder's, and so is not. */
  executable: Map<string, boolean | null>;
}

export function checkHistory(entries: Iterable<JournalEntry>): CheckHistory {
  const history: CheckHistory = {
    claimed: false,
    tree: undefined,
    drift: [],
    recheck: undefined,
    lastRun: undefined,
    executable: new Map(),
  };
  for (const entry of entries) {
    if (entry.type === "run.started") history.lastRun = entry;
    if (entry.type === "iteration.ended") history.claimed ||= entry.covered;
    if (entry.type === "code.verified") history.tried = entry.tree_sha256;
    if (entry.type === "code.landed" || (entry.type === "code.verified" && !entry.unlanded))
      Object.assign(history, { claimed: true, tree: entry.tree_sha256 });
    if (entry.type === "task.amended" && history.claimed) history.drift.push(...entry.changes.flatMap(driftOf));
    if (entry.type === "code.adopted") {
      const marked = entry.executable && new Set(entry.executable);
      for (const path of entry.paths) history.executable.set(path, marked?.has(path) ?? null);
      if (history.tree)
        history.drift.push({ what: "edits by hand were taken in", paths: entry.paths, topics: OF_CODE });
    }
    if (entry.type === "task.rechecked") {
      const executable = new Map(entry.executable.map((path) => [path, true]));
      Object.assign(history, { drift: [], recheck: entry, executable });
    }
    // A task without code has nothing to check again but its specs, and the run has revised those.
    if (entry.type === "run.stopped" && !history.tree && exitCodeOf(entry.stop) === EXIT.done) history.drift = [];
  }
  if (!history.tree) history.drift = history.drift.filter(({ topics }) => topics.includes("specs"));
  return history;
}

/** Of one line of an amendment's changes. */
export function driftOf(change: string): Drift[] {
  const [field = ""] = change.split(": ", 1);
  const topics = BEARING.find(([pattern]) => pattern.test(field))?.[1];
  return topics ? [{ what: `an amendment changed ${field.replace(/^(goal|config)\./, "")}`, paths: [], topics }] : [];
}

/** The commit whose code was checked last, if there is one. */
export function checkedCommit(entries: JournalEntry[]): string | null {
  return (
    entries.findLast((entry) => entry.type === "code.committed" || entry.type === "task.rechecked")?.commit ?? null
  );
}

const TYPES =
  /"type":"(run\.(started|stopped)|iteration\.ended|code\.(verified|landed|adopted)|task\.(amended|rechecked))"/g;

/** The entries that `checkHistory` reads. Their chain is not checked, so that a look at a long journal is quick. */
export function* peekCheckEntries({ roots }: Task): Generator<JournalEntry> {
  const file = join(roots.contaminated, "journal.jsonl");
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.of();
  for (const { index } of bytes.toString("latin1").matchAll(TYPES)) {
    try {
      yield JSON.parse(bytes.toString("utf8", bytes.lastIndexOf(10, index) + 1, bytes.indexOf(10, index)));
    } catch {
      // A run is writing this line, or it is damaged, which `audit verify` reports.
    }
  }
}
