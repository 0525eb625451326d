import { RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { Manifest, Unit } from "../artifacts/manifest.js";
import { freshLane, type Hold, type Lane, type LaneStep } from "../artifacts/progress.js";
import type { StopId } from "../artifacts/stops.js";
import { plural, someOf } from "../support/text.js";
import { chainsOf, firstUnitOf, needsOf, sliceOf } from "./graph.js";
import { isThorough, type State, workflowOf } from "./snapshot.js";

export type TaskStep =
  "survey" | "decompose" | "review-scope" | "examine" | "diagnose" | "grade" | "holdout" | "review-coverage";

/** Something that may start. It belongs to a unit's lane, or with null to the whole task. */
export type Action =
  | { unit_id: null; step: TaskStep; hold?: undefined }
  | { unit_id: string; step: LaneStep; hold?: undefined }
  | { unit_id: string | null; step?: undefined; hold: Hold };

export interface Schedule {
  /** The most urgent first. Each may start now, though not all together: ask again after starting one. */
  actions: Action[];
  /** By unit, the units that it waits for. */
  waits: Map<string, string[]>;
  /** Where the task stands if nothing is under way, nothing is parked and nothing may start. */
  stop: { id: StopId; message: string };
}

/** What one invocation knows beyond the stored state. Its keys are an action's `unit_id`. */
export interface Situation {
  busy?: ReadonlyMap<string | null, Action>;
  parked?: ReadonlyMap<string | null, { id: StopId }>;
  /** Counts from the task's start. */
  maxIterations?: number;
  /** A recording's order, which takes the place of the rules by which lanes give way to each other. */
  order?: string[];
}

/** The steps at which a lane learns of another, or another of it. With their order, a run repeats itself. */
const ORDERED = ["decompose", "begin", "analyse", "hand-off", "branch", "outline", "merge", "commit", "settle"];
/** Few enough for the rate limits of a new account. */
const DEFAULT_JOBS = 4;
const CHANGES_CASES = ["cases", "reach", "widen"];
const LANDING = ["merge", "screen-merge", "score-merge", "commit", "settle", "outline"];

/** The action's entry in a recording's order, if it has one. */
export function placeOf({ step = "", unit_id }: { step?: string; unit_id: string | null }): string | undefined {
  return ORDERED.includes(step) ? `${step} ${unit_id ?? ""}`.trim() : undefined;
}

export function maxIterationsOf({ controller_policy, units }: Manifest, count = units.length): number {
  return controller_policy.max_iterations ?? Math.max(20, 5 * count);
}

/** The whole lifecycle: every action that the stored artifacts allow. */
export function ready(state: State, situation: Situation = {}): Schedule {
  const { busy = new Map(), parked = new Map(), order } = situation;
  const next = order?.[state.progress.ordered];
  const { actions, ...rest } = allowed(state, { busy, parked, ...situation }, next);
  const inOrder = (action: Action) => !next || (placeOf(action) ?? next) === next;
  const free = actions.filter((action) => !busy.has(action.unit_id) && !parked.has(action.unit_id) && inOrder(action));
  // A replay in which a person played a role may go another way. Its sessions then say where it diverged.
  if (next && free.length + busy.size + parked.size === 0) return ready(state, { ...situation, order: undefined });
  return { actions: free, ...rest };
}

type Known = Situation & Required<Pick<Situation, "busy" | "parked">>;

function allowed(state: State, known: Known, next: string | undefined): Schedule {
  const { manifest, progress } = state;
  const { lanes } = progress;
  const unapproved = (pause: string) => manifest.controller_policy.mode === "attended" && !progress.approvals[pause];
  const slice = sliceOf(manifest);
  const stop = stopAt(manifest, slice);
  const only = (...actions: Action[]): Schedule => ({ actions, waits: new Map(), stop });

  if (progress.hold) return only({ unit_id: null, hold: progress.hold });
  if (!progress.surveyed) return only({ unit_id: null, step: "survey" });
  if (progress.session?.step === "diagnose") return only({ unit_id: null, step: "diagnose" });
  const splits = manifest.units.length === 0 || progress.rescope || progress.session !== null;
  if (splits ? !next || next === "decompose" : unapproved("review-scope")) {
    // The scope holds the whole task, once the sessions that are open have ended.
    const open = lanes.filter(({ session, hold }) => session || hold);
    const isDrained = open.length === 0 && [...known.busy.keys()].every((key) => key === null);
    return isDrained
      ? only({ unit_id: null, step: splits ? "decompose" : "review-scope" })
      : only(...open.map(actionOf));
  }

  const unfinished = slice.filter(({ status }) => status !== "complete");
  if (unfinished.length > 0 || lanes.some(({ step }) => step !== "begin"))
    return laneActions(state, slice, known, next);
  if (stop.id !== "coverage-complete") return only();
  const first = firstUnitOf(manifest)?.unit_id;
  const examination = isThorough(state) && isBuilt(state) ? progress.examination : "graded";
  if (!examination) return only({ unit_id: null, step: "examine" });
  if (examination === "faulty") return only({ unit_id: null, step: "diagnose" });
  if (first && isPolishDue(state)) return only({ unit_id: first, step: "begin" });
  if (examination === "settled") return only({ unit_id: null, step: "grade" });
  if (progress.holdout_due) return only({ unit_id: null, step: "holdout" });
  return unapproved("review-coverage") ? only({ unit_id: null, step: "review-coverage" }) : only();
}

/** Whether the package's faults may yet send work back. */
export function mayNeedRepair(state: State): boolean {
  return isThorough(state) && isBuilt(state) && (state.progress.examination ?? "faulty") === "faulty";
}

function isBuilt({ coverage }: State): boolean {
  return coverage.source_units.some(({ report_ref }) => report_ref);
}

function isPolishDue(state: State): boolean {
  const { manifest, progress } = state;
  return (
    workflowOf({ manifest }) > 1 &&
    manifest.initialization_snapshot.pipeline.polish === true &&
    isBuilt(state) &&
    !progress.polished
  );
}

function laneActions(state: State, slice: Unit[], known: Known, next: string | undefined): Schedule {
  const { manifest, progress } = state;
  const lanes = new Map(progress.lanes.map((lane) => [lane.unit_id, lane]));
  const isUnderWay = ({ unit_id }: Unit) => (lanes.get(unit_id)?.step ?? "begin") !== "begin";
  const chosen = new Set(slice);
  const chains = chainsOf(manifest, slice);
  const rank = ({ unit_id }: Unit) => {
    const lane = lanes.get(unit_id);
    return lane?.landing ? Number.MAX_SAFE_INTEGER : (chains.get(unit_id) ?? 0) + (lane?.session ? slice.length : 0);
  };
  const units = [...slice, ...manifest.units.filter((unit) => !chosen.has(unit) && isUnderWay(unit))]
    .filter((unit) => isUnderWay(unit) || (unit.status !== "complete" && unit.status !== "blocked"))
    .sort((a, b) => (workflowOf(state) === 1 ? Number(isUnderWay(b)) - Number(isUnderWay(a)) : rank(b) - rank(a)));

  const obstacles = obstaclesIn(state, known, next !== undefined);
  const waits = new Map<string, string[]>();
  const candidates = units.flatMap((unit) => {
    const lane = lanes.get(unit.unit_id) ?? freshLane(unit.unit_id);
    const before = lane.hold || lane.session ? [] : obstacles(unit, lane);
    if (before.length > 0) waits.set(unit.unit_id, before);
    return before.length > 0 ? [] : actionOf(lane);
  });
  const offered = workflowOf(state) === 1 ? candidates.slice(0, 1) : candidates;
  const isAtLimit = progress.iterations >= (known.maxIterations ?? maxIterationsOf(manifest));
  const mayBegin = !isAtLimit && ![...known.busy.values()].some(({ step }) => step === "begin");
  const left = someOf(slice.filter(({ status }) => status !== "complete").map(({ unit_id }) => unit_id));
  const limit = {
    id: "iteration-limit-reached",
    message: `The limit on iterations is reached, with ${left} unfinished.`,
  } as const;
  return {
    actions: offered.filter(({ step }) => step !== "begin" || mayBegin),
    waits,
    stop: isAtLimit && offered.length > 0 ? limit : stopAt(manifest, slice),
  };
}

export function actionOf({ unit_id, step, hold, stalled }: Lane): Action {
  if (hold || !stalled) return hold ? { unit_id, hold } : { unit_id, step };
  const message = `${unit_id} comes up again, after an iteration on it that changed nothing.`;
  return { unit_id, hold: { id: "repeated-unit-selection", question: "blocked", unit_id, message } };
}

/** For a lane's next step, the units that it must wait for. */
function obstaclesIn(state: State, { busy, parked }: Known, followsOrder: boolean) {
  const { manifest, coverage, progress } = state;
  const rows = new Map(coverage.source_units.map((row) => [row.unit_id, row]));
  const lanes = new Map(progress.lanes.map((lane) => [lane.unit_id, lane]));
  const isUnbuilt = (id: string) => rows.get(id)?.coverage_state !== "covered";
  const isUnspecified = (id: string) => {
    const row = rows.get(id);
    return (
      !row?.spec_ref ||
      row.stale_spec === true ||
      row.coverage_state === "blocked" ||
      lanes.get(id)?.revises_spec === true
    );
  };
  const busyAt = (steps: string[]) =>
    [...busy.values()].flatMap(({ unit_id, step = "" }) => (steps.includes(step) && unit_id) || []);
  // A lane that waits for a person lets the others land first, and merges again.
  const lander = progress.lanes.find(
    ({ unit_id, landing, hold, step, session }) =>
      (landing || (step === "outline" && session)) &&
      !hold &&
      !(step.startsWith("review-") && manifest.controller_policy.mode === "attended") &&
      (parked.get(unit_id)?.id ?? "seat-waiting") === "seat-waiting",
  );

  return (unit: Unit, { step, sight, whole }: Lane): string[] => {
    const needs = needsOf(manifest, unit);
    const before: string[] = [];
    // A recording knows better: a lane may be sent back to its spec by a step that has no place in the order.
    if (step === "begin" && !followsOrder)
      before.push(...needs.filter(workflowOf(state) === 1 ? isUnbuilt : isUnspecified));
    if (step === "branch" || step === "outline") before.push(...needs.filter(isUnbuilt));
    // Git is ahead of the implementation's files while a commit is made.
    if (step === "branch") before.push(...busyAt(["commit"]));
    if (step === "commit") before.push(...busyAt(["branch"]));
    if (LANDING.includes(step) && !whole)
      before.push(...busyAt(LANDING), ...(lander && !followsOrder ? [lander.unit_id] : []));
    // It may unseal cases of the units whose code it has.
    if (step === "settle")
      before.push(...Object.keys(sight?.cases ?? {}).filter((id) => CHANGES_CASES.includes(lanes.get(id)?.step ?? "")));
    return [...new Set(before)].filter((id) => id !== unit.unit_id);
  };
}

function stopAt({ units }: Manifest, slice: Unit[]): Schedule["stop"] {
  const named = (some: Unit[]) => someOf(some.map(({ unit_id }) => unit_id));
  const unfinished = slice.filter(({ status }) => status !== "complete");
  if (unfinished.length > 0) {
    const waiting = unfinished.filter(({ status }) => status !== "blocked");
    const behind = waiting.length > 0 ? ` Waiting on that: ${named(waiting)}.` : "";
    const aside = named(unfinished.filter(({ status }) => status === "blocked"));
    return { id: "spec-slice-blocked", message: `Set aside: ${aside}.${behind} Parity is of the covered units alone.` };
  }
  const outside = units.filter(({ status }) => status !== "complete");
  return outside.length > 0
    ? { id: "spec-slice-complete", message: `The chosen units are covered. Still to do: ${named(outside)}.` }
    : { id: "coverage-complete", message: `Coverage is complete: ${plural(units.length, "unit")}.` };
}

/** How many steps may be under way at once. A server of one's own seldom serves several requests together. */
export function jobsOf(manifest: Manifest): number {
  if (workflowOf({ manifest }) === 1) return 1;
  const isLocal = RoleId.options.some((role) =>
    modelFor(manifest.initialization_snapshot, role).startsWith("compatible:"),
  );
  return manifest.controller_policy.jobs ?? (isLocal ? 1 : DEFAULT_JOBS);
}
