import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { RunRecord } from "../artifacts/evaluation.js";
import { Transcript } from "../session/transcript.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { expandPath } from "../support/paths.js";
import { shellLine } from "../support/text.js";
import type { Chained, SessionEvent } from "../task/events.js";
import { Journal } from "../task/journal.js";
import { acquire } from "../task/lock.js";
import { baseFolder } from "../task/task.js";

/** One simple command that ran, and the files that it wrote or removed. */
export interface Action {
  command: string;
  /** Null when a limit or a signal ended it. */
  exit_code: number | null;
  changed: string[];
  removed: string[];
}

export interface Requirement {
  id: string;
  text: string;
}

export interface Leak {
  by: "method" | "evaluator";
  requirement: string;
  place: string;
}

export type TrialEvent =
  | SessionEvent
  | { type: "evaluation.created"; record_sha256: string }
  | { type: "command.started" }
  | { type: "command.ended"; actions: Action[]; lost?: true }
  | { type: "person.intervened"; kind: "message" | "edit" | "turns"; user: string; detail: string; paths?: string[] }
  | { type: "change.sent"; change_id: string; requirements: Requirement[]; leaks: Leak[]; user: string }
  | { type: "stage.ended"; outcome: string };

export type TrialEntry = Chained<TrialEvent>;

/** `--eval` and `--base`. */
export interface TrialSelector {
  eval?: string;
  base?: string;
}

export const RECORD_FILE = "run-record.json";

/** One evaluation's folder. Of all that it holds, only `workspace` is ever in the model's sandbox. */
export class Trial {
  readonly dir: string;
  readonly record: RunRecord;
  readonly workspace: string;
  /** The project as the model received it, kept for controls and for the search for leaks. */
  readonly received: string;
  readonly transcriptFile: string;
  private journal: Journal<TrialEvent>;
  private readonly listeners: ((entry: TrialEntry) => void)[] = [];

  constructor(dir: string) {
    this.dir = dir;
    this.workspace = join(dir, "workspace");
    this.received = join(dir, "received");
    this.transcriptFile = join(dir, "transcript.jsonl");
    this.journal = new Journal(dir);
    const text = readFileSync(join(dir, RECORD_FILE), "utf8");
    const [first] = this.journal.entries();
    if (first?.type !== "evaluation.created" || first.record_sha256 !== sha256(text)) {
      throw new UserError("EVALUATION_DAMAGED", `${join(dir, RECORD_FILE)} is not as the journal has it.`, {
        remedy: "Restore it, or begin again with `cleanroom eval run`.",
        exit: EXIT.refused,
      });
    }
    this.record = RunRecord.parse(JSON.parse(text));
  }

  entries(): Generator<TrialEntry> {
    return this.journal.entries();
  }

  transcript(): Transcript {
    if (existsSync(this.transcriptFile)) return new Transcript(this.transcriptFile);
    throw new UserError("TRANSCRIPT_DAMAGED", `The transcript ${this.transcriptFile} is gone.`, {
      remedy: "`cleanroom eval report` shows what can still be said. To go on, begin again with `cleanroom eval run`.",
      exit: EXIT.refused,
    });
  }

  emit(event: TrialEvent): void {
    for (const entry of this.journal.append([event])) for (const listener of this.listeners) listener(entry);
  }

  subscribe(listener: (entry: TrialEntry) => void): void {
    this.listeners.push(listener);
  }

  async locked<T>(work: () => Promise<T>, waitSeconds = 0): Promise<T> {
    const release = await acquire(join(this.dir, "lock"), `Evaluation ${this.record.evaluation_id}`, waitSeconds);
    try {
      // Another process may have written since this one last looked.
      this.journal = new Journal(this.dir);
      return await work();
    } finally {
      await release();
    }
  }

  /** A `cleanroom eval` command line for this evaluation, ready to paste. */
  command(...words: string[]): string {
    const name = dirname(this.dir) === trialsFolder() ? this.record.evaluation_id : this.dir;
    return shellLine(["cleanroom", "eval", ...words, "--eval", name]);
  }
}

export function trialsFolder(base?: string): string {
  return join(baseFolder(base), "evaluations");
}

/** Oldest first. */
export function trialFolders(base?: string): string[] {
  const folder = trialsFolder(base);
  const createdMs = (dir: string) => statSync(join(dir, RECORD_FILE)).mtimeMs;
  const dirs = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return dirs.filter(isTrial).sort((a, b) => createdMs(a) - createdMs(b));
}

/** The evaluation with that id or in that folder; without one, the latest. */
export function findTrial({ eval: name, base }: TrialSelector): Trial {
  const dir =
    name === undefined ? trialFolders(base).at(-1) : [join(trialsFolder(base), name), expandPath(name)].find(isTrial);
  if (dir) return new Trial(dir);
  throw new UserError(
    "NO_EVALUATION",
    `There is no evaluation ${name ? `"${name}" ` : ""}under ${trialsFolder(base)}.`,
    {
      remedy: "Start one with `cleanroom eval run`, or point at one with --eval or --base.",
    },
  );
}

function isTrial(dir: string): boolean {
  return existsSync(join(dir, RECORD_FILE));
}
