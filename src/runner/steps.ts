import type { SeatStepName } from "../artifacts/progress.js";
import { implement } from "../pipeline/build/implement.js";
import { plan } from "../pipeline/build/plan.js";
import { polish } from "../pipeline/build/polish.js";
import { appraise, outline } from "../pipeline/build/spec-only.js";
import { verify } from "../pipeline/build/verify.js";
import { decompose } from "../pipeline/scope/decompose.js";
import { analyse } from "../pipeline/specify/analyse.js";
import { sanitize } from "../pipeline/specify/sanitize.js";
import { writeCases } from "../pipeline/specify/write-cases.js";
import type { SeatStep } from "../seats/seat-step.js";

export const SEAT_STEPS: Record<SeatStepName, SeatStep<unknown, unknown>> = {
  decompose,
  analyse,
  sanitize,
  cases: writeCases,
  plan,
  implement,
  polish,
  verify,
  outline,
  appraise,
};
