import { z } from "zod";
import { EXIT, type ExitCode } from "../support/errors.js";
import { RoleId, Slug, Text } from "./common.js";

export const StopId = z.enum([
  "authorization-missing",
  "preflight-invalid",
  "config-drift",
  "roots-overlap",
  "scope-change",
  "scope-too-large",
  "contamination-suspected",
  "role-violation",
  "schema-validation-failed",
  "leakage-scan-failed",
  "unit-blocked",
  "spec-slice-blocked",
  "spec-delta-required",
  "counsel-needed",
  "iteration-limit-reached",
  "budget-exhausted",
  "no-progress-detected",
  "repeated-unit-selection",
  "approval-needed",
  "seat-waiting",
  "provider-unavailable",
  "sandbox-unavailable",
  "dependency-needed",
  "replay-diverged",
  "interrupted",
  "not-checked",
  "checks-failed",
  "spec-slice-complete",
  "coverage-complete",
]);
export type StopId = z.infer<typeof StopId>;

const WaitingSeat = z.strictObject({ role: RoleId, unit_id: Slug.nullable(), session_id: Text, token: Text });
export type WaitingSeat = z.infer<typeof WaitingSeat>;

export const Stop = z.strictObject({
  id: StopId,
  message: z.string(),
  next_command: z.string().nullable(),
  token: z.string().optional().describe("That of the first waiting seat."),
  seats: z
    .array(WaitingSeat)
    .optional()
    .describe("Every seat that waits. A token admits its holder to that one session."),
});
export type Stop = z.infer<typeof Stop>;

const EXITS: Partial<Record<StopId, ExitCode>> = {
  "spec-slice-complete": EXIT.done,
  "coverage-complete": EXIT.done,
  "contamination-suspected": EXIT.refused,
  "role-violation": EXIT.refused,
  "leakage-scan-failed": EXIT.refused,
  interrupted: EXIT.interrupted,
};

export function exitCodeOf(stop: StopId): ExitCode {
  return EXITS[stop] ?? EXIT.stopped;
}

export function isLegalQuestion(id: StopId): boolean {
  return id === "counsel-needed" || id === "authorization-missing";
}
