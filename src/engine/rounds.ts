import { isSpecOnly } from "../artifacts/goal.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Unit } from "../artifacts/manifest.js";
import type { IterationStep, SeatStepName } from "../artifacts/progress.js";
import { obligationsOf } from "../artifacts/spec.js";
import type { Ticket } from "../artifacts/ticket.js";
import { unitsWithCases } from "../checks/case-sets.js";
import { digestOf } from "../support/hash.js";
import { caseSetRef, draftRef, iterationRef, REFS, type Ref } from "../task/layout.js";
import { isFoundation } from "./schedule.js";
import type { Run } from "./snapshot.js";
import { markUnit, openTickets, planOf, specOf, unitOf, workOf } from "./units.js";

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

export function beginIteration(run: Run, { unit_id }: Unit): void {
  const { progress, manifest } = run.state;
  const number = ++progress.iterations;
  const fingerprint = fingerprintOf(run, unit_id);
  progress.iteration = { number, unit_id, todo: [], revises_spec: false, ticket_ids: [], redrafts: 0, fingerprint };
  progress.stalled_unit = null;
  delete progress.approvals["review-coverage"];
  manifest.loop_context.approved_scope_refs = [unit_id];
  markUnit(run, unit_id, "in-progress");
  windBack(run, "implement");
  run.emit({ type: "iteration.started", number, unit_id, steps: [...progress.iteration.todo] });
}

/** Lays out the iteration's steps from `depth`, or from earlier where its tickets or missing artifacts need that. */
export function windBack(run: Run, depth: Depth): void {
  const { iteration, unit, covered } = workOf(run);
  const tickets = openTickets(run, iteration.unit_id);
  const uncrossed = tickets.filter((ticket) => !ticket.handed_off);
  const needs = new Set([depth, ...uncrossed.map(({ kind }) => DEPTH_OF[kind])]);
  const specOnly = isSpecOnly(run.goal);
  const analyses = specOnly || needs.has("analyse") || !covered.spec_ref || covered.stale_spec === true;
  const writesCases = analyses && run.config.pipeline.cases && !isFoundation(unit);
  const plans = analyses || needs.has("plan") || !isPlanned(run, covered);
  const replanned = covered.plan_ref === iterationRef("clean", iteration.number, "implementation-plan");
  // A small repair of polished, committed code is not polished again.
  const polishes = run.config.pipeline.polish && (plans || replanned || covered.commits.length === 0);
  const when = (needed: boolean, ...steps: IterationStep[]) => (needed ? steps : []);

  setReportsAside(run, `superseded/${run.task.store.journal.length}`);
  iteration.revises_spec = analyses;
  iteration.ticket_ids = tickets.map(({ ticket_id }) => ticket_id);
  const building = [
    ...when(plans, "plan"),
    ...when(true, "implement", "screen", "review-implementation"),
    ...when(polishes, "polish", "screen", "review-polish"),
    ...(writesCases ? when(true, "score") : scoringSteps(run)),
    ...when(true, "verify", "commit"),
  ];
  iteration.todo = [
    ...when(analyses, "analyse"),
    // No model wrote any part of a parity ticket, so the sanitizer has nothing to scrub in one.
    ...when(analyses || uncrossed.some((ticket) => !ticket.parity), "sanitize"),
    ...when(writesCases, "cases"),
    ...when(analyses || uncrossed.length > 0, "review-handoff", "hand-off"),
    ...(specOnly ? when(true, "outline", "appraise") : building),
    "settle",
  ];
}

const REPLANNING: IterationStep[] = ["plan", "polish", "review-polish"];

/** A spec that tickets revised, and that has the obligations of its committed plan, is only a repair: the plan stands. */
export function keepPlanIfItFits(run: Run): void {
  const { iteration, covered } = workOf(run);
  if (!covered.plan_ref || covered.commits.length === 0) return;
  const [plan, spec] = [planOf(run, covered), specOf(run, covered)];
  const planned = new Set(plan.work_items.flatMap((item) => item.public_contract_refs));
  const asked = openTickets(run, iteration.unit_id).some(({ kind }) => DEPTH_OF[kind] === "plan");
  const fits = obligationsOf(spec.spec_id, spec).every((ref) => planned.has(ref));
  const reachable = covered.cases_version !== undefined || !run.find(caseSetRef(iteration.unit_id));
  if (asked || !fits || !reachable || plan.work_items.some(({ status }) => status === "blocked")) return;

  const ref = iterationRef("clean", iteration.number, "implementation-plan");
  run.put(ref, { ...plan, source_artifacts: [REFS.context, covered.spec_ref ?? ""] });
  covered.plan_ref = ref;
  iteration.todo = [...new Set(iteration.todo.filter((step) => !REPLANNING.includes(step)))];
}

/** Any change to the code is scored, once some unit has cases. */
export function scoringSteps(run: Run): IterationStep[] {
  return unitsWithCases(run).length > 0 ? ["score"] : [];
}

/** Whether the unit has a plan, made for the spec that it has now. */
function isPlanned(run: Run, covered: UnitCoverage): boolean {
  return covered.plan_ref !== undefined && planOf(run, covered).source_artifacts.includes(covered.spec_ref ?? "");
}

/** Moves what the iteration has said about its code to the quarantine, and returns the refs. */
export function setReportsAside(run: Run, folder: string): Ref[] {
  const { iteration, covered } = workOf(run);
  const refs = [
    ...(["implementation-report", "qc-report", "polish-report"] as const).map((kind) =>
      iterationRef("clean", iteration.number, kind),
    ),
    ...(["code-check", "parity-check", "coverage-verdict"] as const).map((kind) =>
      iterationRef("contaminated", iteration.number, kind),
    ),
  ].filter((ref: Ref) => run.find(ref));
  for (const ref of refs) run.setAside(ref, folder);
  if (refs.some((ref) => ref === covered.report_ref)) delete covered.report_ref;
  return refs;
}

/** Marks the step at hand as done. */
export function advance(run: Run): void {
  workOf(run).iteration.todo.shift();
}

/** Adds to the next brief of a step. What a source-denied role gets here has never touched the source. */
export function giveFeedback({ state: { progress } }: Run, step: SeatStepName, ...lines: string[]): void {
  progress.feedback[step] = [...(progress.feedback[step] ?? []), ...lines];
}

/** Of what an iteration is meant to change. Times, statuses and tickets are no progress. */
export function fingerprintOf(run: Run, unitId: string): string {
  const { covered } = unitOf(run, unitId);
  const plan = covered.plan_ref ? planOf(run, covered) : undefined;
  return digestOf([
    run.find(draftRef(unitId, "sanitized", "spec-draft")),
    plan && [plan.work_items, plan.verification_strategy],
    run.find(REFS.skeleton),
    run.find(REFS.codeTree)?.files ?? {},
    ...(covered.cases_version ? [run.find(caseSetRef(unitId))?.numbered] : []),
  ]);
}
