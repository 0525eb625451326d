import { isSpecOnly } from "../artifacts/goal.js";
import type { LaneStep } from "../artifacts/progress.js";
import { fallsShort } from "../artifacts/reach.js";
import { reachRef } from "../task/layout.js";
import { isFoundation } from "./graph.js";
import { sightOf } from "./sight.js";
import { isThorough, type LaneTransaction, type Work, workflowOf } from "./snapshot.js";
import { openTickets } from "./tickets.js";

/** How a step turned out. With `again`, the lane stays where it is. */
export type StepResult =
  "done" | "again" | "back" | "failed" | "judged" | "merged" | "conflict" | "moved" | "changed" | "split";

/** Null ends the lane. */
type Target = LaneStep | null | ((work: Work) => LaneStep | null);

/** What follows each result of a step. Where `when` does not hold, the step is passed over, for `otherwise` or `done`. */
type Row = { when?(work: Work): boolean; otherwise?: LaneStep; done: Target } & Partial<Record<StepResult, Target>>;
type Table = Partial<Record<LaneStep, Row>>;

const uncrossed = (work: Work) => openTickets(work, work.unit.unit_id).filter((ticket) => !ticket.handed_off);
const hasCrossing = (work: Work) => work.lane.revises_spec || uncrossed(work).length > 0;
// No model wrote any part of a parity ticket, so the sanitizer has nothing to scrub in one.
const hasDrafts = (work: Work) => work.lane.revises_spec || uncrossed(work).some((ticket) => !ticket.parity);
const writesCases = ({ lane, config, unit }: Work) => lane.revises_spec && config.pipeline.cases && !isFoundation(unit);
const measuresReach = (work: Work) => isThorough(work.state) && writesCases(work);
const reachesTooLittle = (work: Work) => measuresReach(work) && fallsShort(work.find(reachRef(work.unit.unit_id)));
const hasCases = (work: Work) =>
  Boolean(work.covered.cases_version) || Object.values(sightOf(work).cases).some(Boolean);
const unlessUnfinished = (step: LaneStep, otherwise: LaneStep) => (work: Work) =>
  work.lane.unfinished ? otherwise : step;

/** A unit that is built. `back` follows a call of `windBack`, whose facts decide which steps are taken again. */
const UNIT: Table = {
  begin: { done: "analyse" },

  analyse: { when: ({ lane }) => lane.revises_spec, done: "sanitize", split: "settle" },
  sanitize: { when: hasDrafts, done: "cases", back: "analyse", split: "settle" },
  cases: { when: writesCases, done: "reach", back: "analyse", split: "settle" },
  reach: { when: measuresReach, done: "widen" },
  widen: { when: reachesTooLittle, done: "review-handoff", split: "settle" },
  "review-handoff": { when: hasCrossing, done: "hand-off" },
  "hand-off": { when: hasCrossing, done: "branch", back: "analyse" },

  branch: { done: "plan" },
  plan: { when: ({ lane }) => lane.replans, done: "check-paths", back: "analyse", split: "settle" },
  "check-paths": { done: "implement", moved: "branch" },
  implement: { done: "screen", split: "settle" },
  screen: { done: "review-implementation", failed: "settle" },
  "review-implementation": { done: unlessUnfinished("polish", "settle") },
  polish: { when: ({ lane }) => lane.polishes, otherwise: "score", done: "screen-polish", split: "settle" },
  "screen-polish": { done: "review-polish", failed: "settle" },
  "review-polish": { done: unlessUnfinished("score", "settle") },
  score: { when: hasCases, done: "weigh" },
  weigh: { when: ({ state }) => workflowOf(state) > 1, done: "verify", judged: "merge" },
  verify: { done: "merge", split: "settle" },

  merge: { done: "commit", merged: "screen-merge", conflict: "implement", moved: "merge", changed: "screen" },
  "screen-merge": { done: "score-merge", failed: "settle", changed: "screen" },
  "score-merge": { when: hasCases, done: "commit", changed: "screen" },
  commit: { done: "settle", moved: "merge", changed: "screen" },
  settle: { done: ({ unit, lane }) => (unit.status === "complete" && !lane.hold ? null : "begin") },
};

/** A unit of a task that ends with specs. */
const SPEC_ONLY: Table = {
  ...UNIT,
  "hand-off": { when: hasCrossing, done: "outline", back: "analyse" },
  outline: { done: "appraise", split: "settle" },
  appraise: { done: "settle", split: "settle" },
};

/** The one polish of the whole package. What does not pass is set aside at `close`. */
const WHOLE: Table = {
  begin: { done: "branch" },
  branch: { done: "polish" },
  polish: { done: "screen-polish", split: "close" },
  "screen-polish": { done: "review-polish", failed: "close" },
  "review-polish": { done: unlessUnfinished("score-whole", "close") },
  "score-whole": { done: "commit", failed: "close" },
  commit: { done: "close", moved: "close", changed: "screen-polish" },
  close: { done: null },
};

/** Moves the lane on by the result of its step, and returns where to. */
export function advance(tx: LaneTransaction, result: StepResult): LaneStep | null {
  const { step } = tx.lane;
  if (result === "again") return step;
  const target = rowOf(tx, step)[result];
  if (target === undefined) throw new Error(`Nothing follows ${step} when it is ${result}.`);
  return enter(tx, target);
}

/** For a person's decision, which comes from outside the steps. Each step whose work still stands is passed over. */
export function restart(tx: LaneTransaction): void {
  if (tx.lane.step !== "begin") enter(tx, rowOf(tx, "begin").done);
}

/** For code that was changed from outside the steps. A lane that was about to land takes its checks again. */
export function returnToChecks(tx: LaneTransaction): void {
  if (rowOf(tx, tx.lane.step).changed) advance(tx, "changed");
}

/** The steps that the lane will take if each is done. */
export function stepsAhead(work: Work): LaneStep[] {
  const steps: LaneStep[] = [];
  for (let step = firstNeeded(work, work.lane.step); step; step = firstNeeded(work, rowOf(work, step).done)) {
    steps.push(step);
    if (step === "settle") break;
  }
  return steps;
}

function enter(tx: LaneTransaction, target: Target): LaneStep | null {
  const { lane, state } = tx;
  const step = firstNeeded(tx, target);
  if (step) lane.step = step;
  else state.progress.lanes = state.progress.lanes.filter((other) => other !== lane);
  return step;
}

function firstNeeded(work: Work, target: Target): LaneStep | null {
  const step = typeof target === "function" ? target(work) : target;
  const row = step && rowOf(work, step);
  return row?.when?.(work) === false ? firstNeeded(work, row.otherwise ?? row.done) : step;
}

function rowOf({ lane, goal }: Work, step: LaneStep): Row {
  const row = (lane.whole ? WHOLE : isSpecOnly(goal) ? SPEC_ONLY : UNIT)[step];
  if (!row) throw new Error(`${lane.unit_id} takes no step ${step}.`);
  return row;
}
