import type { SeatStepName } from "../../artifacts/progress.js";
import { analyse } from "../steps/analyse.js";
import { decompose } from "../steps/decompose.js";
import { implement } from "../steps/implement.js";
import { plan } from "../steps/plan.js";
import { polish } from "../steps/polish.js";
import { sanitize } from "../steps/sanitize.js";
import { appraise, outline } from "../steps/spec-only.js";
import { verify } from "../steps/verify.js";
import { writeCases } from "../steps/write-cases.js";
import type { SeatStep } from "./seat-step.js";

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
