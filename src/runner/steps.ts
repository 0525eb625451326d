import type { LaneStep, SeatStepName } from "../artifacts/progress.js";
import { branch, checkPaths } from "../pipeline/build/branch.js";
import { implement } from "../pipeline/build/implement.js";
import { plan } from "../pipeline/build/plan.js";
import { polish } from "../pipeline/build/polish.js";
import { score } from "../pipeline/build/score.js";
import { screen } from "../pipeline/build/screen.js";
import { appraise, outline } from "../pipeline/build/spec-only.js";
import { verify } from "../pipeline/build/verify.js";
import { weigh } from "../pipeline/build/weigh.js";
import { diagnose } from "../pipeline/examine/diagnose.js";
import { examine, grade } from "../pipeline/examine/examine.js";
import { commit } from "../pipeline/land/commit.js";
import { merge } from "../pipeline/land/merge.js";
import { settle } from "../pipeline/land/settle.js";
import { close, scoreWhole } from "../pipeline/land/whole.js";
import { decompose } from "../pipeline/scope/decompose.js";
import { survey } from "../pipeline/scope/survey.js";
import { analyse } from "../pipeline/specify/analyse.js";
import { handOff } from "../pipeline/specify/hand-off.js";
import { reach } from "../pipeline/specify/reach.js";
import { sanitize } from "../pipeline/specify/sanitize.js";
import { widen } from "../pipeline/specify/widen.js";
import { writeCases } from "../pipeline/specify/write-cases.js";
import { atOnce, type Step } from "../pipeline/step.js";
import type { AnySeatStep } from "../seats/seat-step.js";

/** The steps that need a model's judgement. */
export const SEAT_STEPS = {
  decompose,
  analyse,
  sanitize,
  cases: writeCases,
  widen,
  plan,
  implement,
  polish,
  verify,
  outline,
  appraise,
  diagnose,
} as Record<SeatStepName, unknown> as Record<SeatStepName, AnySeatStep>;

/** The steps of the whole task that the controller takes by itself. */
export const TASK_STEPS = { survey, examine, grade };

/** The steps of a lane that the controller takes by itself. A review is a pause, and `begin` makes the lane. */
export const LANE_STEPS: Record<Exclude<LaneStep, SeatStepName | `review-${string}` | "begin">, Step> = {
  reach,
  "hand-off": atOnce(handOff),
  branch,
  "check-paths": atOnce(checkPaths),
  screen,
  "screen-polish": screen,
  score,
  weigh: atOnce(weigh),
  merge,
  "screen-merge": screen,
  "score-merge": score,
  "score-whole": scoreWhole,
  commit,
  settle,
  close: atOnce(close),
};

export function isSeatStep(step: string | undefined): step is SeatStepName {
  return Object.hasOwn(SEAT_STEPS, step ?? "");
}

export function isTaskStep(step: string): step is keyof typeof TASK_STEPS {
  return Object.hasOwn(TASK_STEPS, step);
}
