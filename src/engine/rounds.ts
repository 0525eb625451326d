import { isSpecOnly } from "../artifacts/goal.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import { freshLane, type SeatStepName } from "../artifacts/progress.js";
import { obligationsOf } from "../artifacts/spec.js";
import type { Ticket } from "../artifacts/ticket.js";
import { digestOf } from "../support/hash.js";
import { caseSetRef, draftRef, iterationRef, laneRef, REFS, type Ref } from "../task/layout.js";
import { lookAgain } from "./sight.js";
import {
  inLane,
  type LaneTransaction,
  laneOf,
  type Snapshot,
  stationOf,
  type Transaction,
  type Work,
  workflowOf,
} from "./snapshot.js";
import { openTickets } from "./tickets.js";
import { restart, returnToChecks, stepsAhead } from "./transitions.js";
import { markUnit, planOf, specOf } from "./units.js";

/** Where an iteration's work begins. Each includes all that comes after it. */
export type Depth = "analyse" | "plan" | "implement";

/** How often a draft may be sent back to the analyst before a person is asked. */
export const MAX_REDRAFTS = 3;

const DEPTH_OF: Record<Ticket["kind"], Depth> = {
  "implementation-gap": "implement",
  "test-gap": "implement",
  "plan-gap": "plan",
  "split-required": "plan",
  "missing-acceptance-criterion": "analyse",
  "missing-equal-output-requirement": "analyse",
  ambiguity: "analyse",
  other: "analyse",
};

/** Opens the unit's next iteration, in the lane that it has or a new one. For a covered unit, that is the whole package's polish. */
export function beginIteration(outer: Transaction, unitId: string): LaneTransaction {
  const { progress, manifest } = outer.state;
  if (!laneOf(outer.state, unitId)) progress.lanes.push(freshLane(unitId));
  const tx = inLane(outer, unitId);
  const { lane, covered } = tx;
  delete progress.approvals["review-coverage"];
  lookAgain(tx);
  if (covered.coverage_state === "covered") {
    Object.assign(lane, { whole: true, round: "polish", number: progress.iterations });
    return tx;
  }

  delete progress.examination;
  lane.number = ++progress.iterations;
  covered.rounds = (covered.rounds ?? 0) + 1;
  lane.round = workflowOf(tx.state) === 1 ? String(lane.number) : `${unitId}.${covered.rounds}`;
  Object.assign(lane, { redrafts: 0, stalled: false, replans: false, fingerprint: fingerprintOf(tx) });
  manifest.loop_context.approved_scope_refs = progress.lanes.map(({ unit_id }) => unit_id);
  markUnit(tx, unitId, "in-progress");
  windBack(tx, "implement");
  const steps = stepsAhead(tx).filter((step) => step !== "begin");
  tx.emit({ type: "iteration.started", number: lane.number, unit_id: unitId, steps });
  return tx;
}

/** Notes what the iteration must do from `depth`, or from earlier where its tickets or missing artifacts need that. */
export function windBack(tx: LaneTransaction, depth: Depth): "back" {
  const { lane, covered, config } = tx;
  setReportsAside(tx, `superseded/${tx.task.store.journal.length}`);
  Object.assign(lane, { unfinished: false, landing: false });
  if (lane.whole) return "back";

  const tickets = openTickets(tx, lane.unit_id);
  const needs = new Set([depth, ...tickets.filter((ticket) => !ticket.handed_off).map(({ kind }) => DEPTH_OF[kind])]);
  const replanned = covered.plan_ref === iterationRef("clean", lane.round, "implementation-plan");
  const polishesUnits =
    config.pipeline.polish === "each-unit" || (config.pipeline.polish && workflowOf(tx.state) === 1);
  lane.ticket_ids = tickets.map(({ ticket_id }) => ticket_id);
  lane.revises_spec = isSpecOnly(tx.goal) || needs.has("analyse") || !covered.spec_ref || covered.stale_spec === true;
  lane.replans = lane.revises_spec || needs.has("plan") || !isPlanned(tx, covered);
  // A small repair of polished, committed code is not polished again.
  lane.polishes = polishesUnits && (lane.replans || replanned || covered.commits.length === 0);
  return "back";
}

/** As `windBack`, for a decision that is made outside the lane's steps. */
export function sendBack(tx: LaneTransaction, depth: Depth): void {
  windBack(tx, depth);
  restart(tx);
}

/** A verdict is of the code that the manager read, so it does not outlast an edit by hand. */
export function judgeAgain(tx: LaneTransaction): void {
  const verdict = iterationRef("contaminated", tx.lane.round, "coverage-verdict");
  tx.setAside(verdict, `superseded/${tx.task.store.journal.length}`);
  tx.lane.landing = false;
  returnToChecks(tx);
}

/** A spec that tickets revised, and that has the obligations of its committed plan, is only a repair: the plan stands. */
export function keepPlanIfItFits(tx: LaneTransaction): void {
  const { lane, covered } = tx;
  if (!covered.plan_ref || covered.commits.length === 0) return;
  const [plan, spec] = [planOf(tx, covered), specOf(tx, covered)];
  const planned = new Set(plan.work_items.flatMap((item) => item.public_contract_refs));
  const asked = openTickets(tx, lane.unit_id).some(({ kind }) => DEPTH_OF[kind] === "plan");
  const fits = obligationsOf(spec.spec_id, spec).every((ref) => planned.has(ref));
  const reachable = covered.cases_version !== undefined || !tx.find(caseSetRef(lane.unit_id));
  if (asked || !fits || !reachable || plan.work_items.some(({ status }) => status === "blocked")) return;

  const ref = iterationRef("clean", lane.round, "implementation-plan");
  tx.put(ref, { ...plan, source_artifacts: [REFS.context, covered.spec_ref ?? ""] });
  covered.plan_ref = ref;
  Object.assign(lane, { replans: false, polishes: false });
}

/** Whether the unit has a plan, made for the spec that it has now. */
function isPlanned(view: Snapshot, covered: UnitCoverage): boolean {
  return covered.plan_ref !== undefined && planOf(view, covered).source_artifacts.includes(covered.spec_ref ?? "");
}

/** Moves what the iteration has said about its code to the quarantine, and returns the refs. */
export function setReportsAside(tx: LaneTransaction, folder: string): Ref[] {
  const { lane, covered } = tx;
  const refs = [
    ...(["implementation-report", "qc-report", "polish-report"] as const).map((kind) =>
      iterationRef("clean", lane.round, kind),
    ),
    ...(["code-check", "parity-check", "coverage-verdict"] as const).map((kind) =>
      iterationRef("contaminated", lane.round, kind),
    ),
  ].filter((ref: Ref) => tx.find(ref));
  for (const ref of refs) tx.setAside(ref, folder);
  if (refs.some((ref) => ref === covered.report_ref)) delete covered.report_ref;
  return refs;
}

/** Adds to the next brief of a step. What a source-denied role gets here has never touched the source. */
export function giveFeedback(tx: Transaction, step: SeatStepName, ...lines: string[]): void {
  const { feedback } = step === "decompose" ? tx.state.progress : stationOf(tx);
  feedback[step] = [...(feedback[step] ?? []), ...lines];
}

/** Of what an iteration is meant to change. Times, statuses, tickets and the work of other lanes are no progress. */
export function fingerprintOf(work: Work): string {
  const { covered } = work;
  const { unit_id } = covered;
  const plan = covered.plan_ref ? planOf(work, covered) : undefined;
  const tree = work.find(laneRef("contaminated", unit_id, "code-tree"));
  return digestOf([
    work.find(draftRef(unit_id, "sanitized", "spec-draft")),
    plan && [plan.work_items, plan.verification_strategy],
    work.find(isSpecOnly(work.goal) ? REFS.skeleton : laneRef("clean", unit_id, "skeleton-manifest")),
    Object.keys(tree?.uncommitted ?? {}).map((path) => [path, tree?.files[path]]),
    covered.landings ?? 0,
    covered.cases_version && work.find(caseSetRef(unit_id))?.numbered,
  ]);
}
