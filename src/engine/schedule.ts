import type { CoverageLedger } from "../artifacts/ledgers.js";
import type { Manifest, Unit } from "../artifacts/manifest.js";
import type { Hold, IterationStep, Progress } from "../artifacts/progress.js";
import type { StopId } from "../artifacts/stops.js";
import { plural, someOf } from "../support/text.js";

export interface State {
  manifest: Manifest;
  coverage: CoverageLedger;
  progress: Progress;
}

export type StepName = IterationStep | "survey" | "review-scope" | "holdout" | "review-coverage";

export type Next =
  | { kind: "step"; step: StepName }
  | { kind: "iteration"; unit: Unit }
  | { kind: "hold"; hold: Hold }
  | { kind: "stop"; id: StopId; message: string };

/** The whole lifecycle: what the stored artifacts call for next. `maxIterations` counts from the task's start. */
export function nextStep(state: State, maxIterations = state.manifest.controller_policy.max_iterations): Next {
  const { manifest, progress } = state;
  const unapproved = (pause: string) => manifest.controller_policy.mode === "attended" && !progress.approvals[pause];

  if (progress.hold) return { kind: "hold", hold: progress.hold };
  if (!progress.surveyed) return step("survey");
  if (manifest.units.length === 0 || progress.rescope) return step("decompose");
  if (unapproved("review-scope") && !progress.session) return step("review-scope");
  if (progress.iteration?.todo[0]) return step(progress.iteration.todo[0]);

  const unfinished = sliceOf(manifest).filter(({ status }) => status !== "complete");
  const unit = unfinished.find((candidate) => isReady(manifest, candidate));
  if (unit?.unit_id === progress.stalled_unit) return repeated(unit);
  if (unit && progress.iterations >= maxIterations) {
    return stop("iteration-limit-reached", `The limit on iterations is reached, with ${named(unfinished)} unfinished.`);
  }
  if (unit) return { kind: "iteration", unit };
  if (unfinished.length > 0) {
    const aside = unfinished.filter(({ status }) => status === "blocked");
    const waiting = unfinished.filter((other) => !aside.includes(other));
    const behind = waiting.length > 0 ? ` Waiting on that: ${named(waiting)}.` : "";
    return stop("spec-slice-blocked", `Set aside: ${named(aside)}.${behind} Parity is of the covered units alone.`);
  }

  const outside = manifest.units.filter(({ status }) => status !== "complete");
  if (outside.length > 0)
    return stop("spec-slice-complete", `The chosen units are covered. Still to do: ${named(outside)}.`);
  if (progress.holdout_due) return step("holdout");
  if (unapproved("review-coverage")) return step("review-coverage");
  return stop("coverage-complete", `Coverage is complete: ${plural(manifest.units.length, "unit")}.`);
}

/** The units that `--unit` chose, with the foundation and all that they depend on; foundation first. */
export function sliceOf({ units, loop_context }: Manifest): Unit[] {
  const chosen = new Set(loop_context.selected_units);
  for (const id of chosen) {
    for (const needed of units.find(({ unit_id }) => unit_id === id)?.depends_on ?? []) chosen.add(needed);
  }
  const behavior = units.filter((unit) => !isFoundation(unit) && (chosen.size === 0 || chosen.has(unit.unit_id)));
  return [...units.filter(isFoundation), ...behavior];
}

export function isFoundation(unit: Pick<Unit, "unit_kind">): boolean {
  return unit.unit_kind === "foundation";
}

function isReady({ units }: Manifest, unit: Unit): boolean {
  const comesFirst = (other: Unit) =>
    other !== unit && (isFoundation(other) || unit.depends_on.includes(other.unit_id));
  return unit.status !== "blocked" && units.filter(comesFirst).every(({ status }) => status === "complete");
}

function repeated({ unit_id }: Unit): Next {
  const message = `${unit_id} comes up again, after an iteration on it that changed nothing.`;
  return { kind: "hold", hold: { id: "repeated-unit-selection", question: "blocked", unit_id, message } };
}

const step = (name: StepName): Next => ({ kind: "step", step: name });
const stop = (id: StopId, message: string): Next => ({ kind: "stop", id, message });
const named = (units: Unit[]) => someOf(units.map(({ unit_id }) => unit_id));
