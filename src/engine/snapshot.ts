import type { Mode } from "../artifacts/common.js";
import type { Config } from "../artifacts/config.js";
import type { Goal } from "../artifacts/goal.js";
import type { CoverageLedger, UnitCoverage } from "../artifacts/ledgers.js";
import type { Manifest, Unit, Workflow } from "../artifacts/manifest.js";
import type { Lane, Progress, Station } from "../artifacts/progress.js";
import type { Artifact, ArtifactInput, Kind } from "../artifacts/registry.js";
import type { Backoff, Clock } from "../models/backoff.js";
import type { Original } from "../original/original.js";
import type { TaskEvent } from "../task/events.js";
import type { Ref } from "../task/layout.js";
import type { Roots, Task } from "../task/task.js";
import type { Confinement } from "../wall/confinement.js";
import type { FileHashes } from "../wall/file-hashes.js";
import type { Machine } from "../wall/machine.js";
import type { Wall } from "../wall/task-wall.js";
import type { Answer, Question } from "./question.js";

export interface RunOptions {
  /** Left out: the recorded mode. */
  mode?: Mode;
  /** How many steps may be under way at once. Left out: as it was last given, or else the models' default. */
  jobs?: number;
  /** Bounds on this invocation alone. Left out: the goal's bounds on the whole task. */
  maxIterations?: number;
  maxCostUsd?: number;
  units?: string[];
  unsafeNoSandbox?: boolean;
  signal?: AbortSignal;
  /** For waits and for `max_minutes`. */
  clock?: Clock;
  /** Left out: the sandbox, the test runner and the system's copies of the original are all looked into afresh. */
  machine?: Machine;
  /** Left out, or resolving to undefined, the lane is parked where it needs a person. One question comes at a time. */
  ask?(question: Question): Promise<Answer | undefined>;
  onIndexing?(progress: { done: number; total: number }): void;
}

/** All that decides which steps may start. */
export interface State {
  manifest: Manifest;
  coverage: CoverageLedger;
  progress: Progress;
}

/** What stays the same while a task is open. */
export interface Services {
  task: Task;
  options: RunOptions;
  goal: Goal;
  config: Config;
  roots: Roots;
  clock: Clock;
  wall: Wall;
  commands: Confinement;
  original: Original;
  /** By git's id of a blob: the SHA-256 of a file that was found to hold it. */
  blobHashes: Map<string, string>;
  codeHashes: FileHashes;
  /** All sessions of one model share it, so that lanes back off together. */
  backoffFor(model: string): Backoff;
}

/** A task to read. Its state is frozen, and so are its artifacts, which are the latest that were published. */
export interface Snapshot extends Services {
  state: State;
  /** Set when the task is seen from a lane. The code, the cases and the gate are then that lane's. */
  lane?: Lane;
  read<K extends Kind>(ref: Ref<K>): Artifact<K>;
  find<K extends Kind>(ref: Ref<K>): Artifact<K> | undefined;
}

/** A snapshot whose state may be changed. All of it is published together, or nothing if it throws. */
export interface Transaction extends Snapshot {
  /** Returns the hash that the file will have. */
  put<K extends Kind>(ref: Ref<K>, value: ArtifactInput<NoInfer<K>>): string;
  remove(ref: Ref): void;
  /** Moves an artifact below `folder` of the quarantine, where it keeps its ref as its path. */
  setAside(ref: Ref, folder: string): void;
  emit(event: TaskEvent): void;
}

/** A task seen from one lane. The three are parts of its state. */
export interface Work extends Snapshot {
  lane: Lane;
  unit: Unit;
  covered: UnitCoverage;
}

export type LaneTransaction = Transaction & Work;

export function inLane<View extends Snapshot>(view: View, unitId: string): View & Work {
  const lane = laneOf(view.state, unitId);
  if (!lane) throw new Error(`${unitId} has no lane.`);
  return { ...view, lane, ...unitOf(view, unitId) };
}

export function outsideLanes<View extends Snapshot>(view: View): Omit<View, keyof Work> & Snapshot {
  return { ...view, lane: undefined };
}

/** The task as that unit's lane sees it, or with null as a whole. */
export function seenFrom<View extends Snapshot>(view: View, unitId: string | null): View {
  return unitId ? inLane(view, unitId) : { ...view, lane: undefined };
}

export function isInLane<View extends Snapshot>(view: View): view is View & Work {
  return view.lane !== undefined;
}

export function laneOf({ progress }: State, unitId: string): Lane | undefined {
  return progress.lanes.find(({ unit_id }) => unit_id === unitId);
}

export function stationOf({ lane, state }: Snapshot): Station {
  return lane ?? state.progress;
}

export function unitOf({ state }: Pick<Snapshot, "state">, unitId: string): Pick<Work, "unit" | "covered"> {
  const unit = state.manifest.units.find(({ unit_id }) => unit_id === unitId);
  const covered = state.coverage.source_units.find(({ unit_id }) => unit_id === unitId);
  if (!unit || !covered) throw new Error(`The manifest and the ledger both list ${unitId}.`);
  return { unit, covered };
}

/** Whether the task measures reach, compares strictly and examines what ships. */
export function isThorough(state: Pick<State, "manifest">): boolean {
  return workflowOf(state) > 2;
}

/** Whether the task builds its original, sets its tables apart, and holds a port to its language's ways. */
export function takesAnyOriginal(state: Pick<State, "manifest">): boolean {
  return workflowOf(state) > 3;
}

export function workflowOf({ manifest }: Pick<State, "manifest">): Workflow {
  return manifest.controller_policy.workflow ?? 1;
}
