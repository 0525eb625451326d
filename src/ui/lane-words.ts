import type { LaneStep, SeatStepName } from "../artifacts/progress.js";
import { someOf } from "../support/text.js";
import type { LaneSummary } from "../views/lanes.js";

export const WORK: Record<string, [doing: string, done: string]> = {
  decompose: ["splitting the work into units", "split the work into units"],
  analyse: ["describing the original", "described the original"],
  sanitize: ["reviewing what may cross", "reviewed what may cross"],
  cases: ["writing cases", "wrote cases"],
  widen: ["widening the cases", "widened the cases"],
  plan: ["planning the code", "planned the code"],
  implement: ["writing code and tests", "wrote code and tests"],
  polish: ["reviewing the code", "reviewed the code"],
  verify: ["checking coverage", "checked coverage"],
  outline: ["mapping the destination", "mapped the destination"],
  appraise: ["checking the spec's coverage", "checked the spec's coverage"],
  diagnose: ["turning the package's faults into tickets", "turned the package's faults into tickets"],
} satisfies Record<SeatStepName, [string, string]>;

const CHORES: Partial<Record<LaneStep, string>> = {
  begin: "starting",
  reach: "measuring what its cases reach",
  "hand-off": "crossing the wall",
  branch: "starting its build",
  "check-paths": "checking its plan",
  screen: "checking its code",
  "screen-polish": "checking its code",
  score: "scoring its code",
  "score-whole": "scoring its code",
  merge: "landing",
  "screen-merge": "checking the merged code",
  "score-merge": "scoring the merged code",
  commit: "landing",
  settle: "ending its iteration",
};

export function laneName({ whole, unit_id }: LaneSummary): string {
  return whole ? "the whole package" : unit_id;
}

/** What a lane waits for, or else the work that it is at. */
export function laneWords({ step, waits_for, units }: LaneSummary): string {
  if (waits_for === "person") return "waits for a decision";
  if (waits_for === "seat") return "waits for an outside seat";
  if (waits_for === "units") return `waits for ${someOf(units)}`;
  return WORK[step]?.[0] ?? CHORES[step as LaneStep] ?? "going on";
}
