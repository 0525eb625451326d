import type { Mode } from "../artifacts/common.js";
import type { Config } from "../artifacts/config.js";
import type { Goal } from "../artifacts/goal.js";
import type { Artifact, ArtifactInput, Kind } from "../artifacts/registry.js";
import { schemaOf } from "../artifacts/registry.js";
import { Backoff, type Clock, SYSTEM_CLOCK } from "../models/backoff.js";
import { Original } from "../original/original.js";
import { sha256 } from "../support/hash.js";
import type { TaskEvent } from "../task/events.js";
import { kindOf, REFS, type Ref } from "../task/layout.js";
import { serialize } from "../task/store.js";
import { type Roots, rootsOf, type Task } from "../task/task.js";
import { renderings } from "../views/rendering/publish.js";
import { Confinement } from "../wall/confinement.js";
import { Wall } from "../wall/task-wall.js";
import { FileHashes } from "../workspace/file-hashes.js";
import type { Answer, Question } from "./question.js";
import type { State } from "./schedule.js";

export interface RunOptions {
  /** Left out: the recorded mode. */
  mode?: Mode;
  /** Bounds on this invocation alone. Left out: the goal's bounds on the whole task. */
  maxIterations?: number;
  maxCostUsd?: number;
  units?: string[];
  unsafeNoSandbox?: boolean;
  signal?: AbortSignal;
  /** For waits and for `max_minutes`. */
  clock?: Clock;
  /** Left out, or resolving to undefined, the run stops where it needs a person. */
  ask?(question: Question): Promise<Answer | undefined>;
  onIndexing?(progress: { done: number; total: number }): void;
}

/** A task opened for work. A step changes `state` and calls `put` and `emit`; `save` publishes it all at once. */
export class Run {
  readonly task: Task;
  readonly options: RunOptions;
  readonly goal: Goal;
  readonly config: Config;
  readonly roots: Roots;
  readonly state: State;
  readonly wall: Wall;
  readonly commands: Confinement;
  readonly original: Original;
  /** By git's id of a blob: the SHA-256 of a file that was found to hold it. */
  readonly blobHashes = new Map<string, string>();
  readonly codeHashes = new FileHashes();
  readonly clock: Clock;
  private readonly backoffs = new Map<string, Backoff>();
  private files: Record<string, string | null> = {};
  private events: TaskEvent[] = [];
  private readonly parsed = new Map<string, unknown>();
  /** Each part of `state` as last saved. To compare a text costs far less than to hash it. */
  private readonly saved = new Map<keyof State, { text: string; hash: string }>();

  constructor(task: Task, options: RunOptions = {}) {
    const { store } = task;
    this.task = task;
    this.options = options;
    this.clock = options.clock ?? SYSTEM_CLOCK;
    this.goal = store.read(REFS.goal);
    this.config = store.read(REFS.config);
    this.roots = rootsOf(task, this.config);
    this.state = {
      manifest: store.read(REFS.manifest),
      coverage: store.read(REFS.coverage),
      progress: store.read(REFS.progress),
    };
    this.wall = new Wall(this);
    this.commands = new Confinement(this);
    this.original = new Original(this);
  }

  /** All sessions of one model share it. */
  backoffFor(model: string): Backoff {
    const backoff = this.backoffs.get(model) ?? new Backoff(this.clock);
    this.backoffs.set(model, backoff);
    return backoff;
  }

  /** Callers treat the result as frozen: it is shared until the next `put`. */
  read<K extends Kind>(ref: Ref<K>): Artifact<K> {
    if (!this.parsed.has(ref)) this.parsed.set(ref, this.task.store.read(ref));
    return this.parsed.get(ref) as Artifact<K>;
  }

  find<K extends Kind>(ref: Ref<K>): Artifact<K> | undefined {
    const exists = ref in this.files ? this.files[ref] !== null : this.task.store.has(ref);
    return exists ? this.read(ref) : undefined;
  }

  /** Returns the hash that the file will have. */
  put<K extends Kind>(ref: Ref<K>, value: ArtifactInput<NoInfer<K>>): string {
    const valid = schemaOf(kindOf(ref)).parse(value);
    const text = serialize(valid);
    this.parsed.set(ref, valid);
    this.files[ref] = text;
    return sha256(text);
  }

  /** Moves an artifact below `folder` of the quarantine, where it keeps its ref as its path. */
  setAside(ref: Ref, folder: string): void {
    const value = this.find(ref);
    if (value === undefined) return;
    this.files[`quarantine/${folder}/${ref}`] = serialize(value);
    this.files[ref] = null;
    this.parsed.delete(ref);
  }

  emit(event: TaskEvent): void {
    this.events.push(event);
  }

  save(): void {
    const { store } = this.task;
    for (const part of ["manifest", "coverage", "progress"] as const) {
      const text = serialize(this.state[part]);
      const last = this.saved.get(part);
      const hash = last?.text === text ? last.hash : sha256(text);
      this.saved.set(part, { text, hash });
      if (hash !== store.inventory.get(REFS[part])) this.files[REFS[part]] = text;
    }
    Object.assign(this.files, renderings(this, Object.keys(this.files), this.events));
    if (Object.keys(this.files).length > 0) store.publish(this.files, this.events);
    else if (this.events.length > 0) store.record(...this.events);
    this.files = {};
    this.events = [];
  }
}
