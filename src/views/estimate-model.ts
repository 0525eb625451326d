import type { RoleId } from "../artifacts/common.js";

/** Prompt tokens that a session sends for the first time, those that it sends again, and output with thinking. */
export type Load = readonly [fresh: number, repeated: number, output: number];

/** A unit that has `sourceTokens` of the original's code to rebuild. The foundation has none. */
export interface Work {
  sourceTokens: number;
}

/** The figures below are fitted to the recorded runs: see docs/costs.md, and `bench/estimates.js` for their error. */
const TYPICAL_SOURCE_TOKENS = 10_000;
/** A smaller unit, and so the foundation, takes no less than one of this size. */
const LEAST_SOURCE_TOKENS = 1000;

/** One planned session on a unit of the typical size, with its share of the role's repairs and revisions. */
const TYPICAL: Record<RoleId, Load> = {
  "contaminated-manager-verifier": [41_000, 127_000, 2400],
  "contaminated-source-analyst": [45_000, 146_000, 16_000],
  "contaminated-handoff-sanitizer": [18_000, 21_000, 700],
  "contaminated-case-writer": [53_000, 129_000, 26_000],
  "clean-architect": [38_000, 60_000, 9200],
  "clean-qa-editor": [100_000, 1_500_000, 58_000],
  "clean-polish-reviewer": [52_000, 445_000, 3800],
};

/** The manager's session that splits the work. */
export const SPLIT_LOAD: Load = [15_000, 23_000, 2600];

/** The sessions that repairs and revised specs add to a behaviour unit, less the planned ones that it does not need. */
export const EXTRA_SESSIONS = 0.6;

/** One planned session on each unit. Its load grows with the square root of the unit's source. */
export function loadOf(role: RoleId, units: Work[]): Load {
  const sizes = units.map(({ sourceTokens }) => Math.max(sourceTokens, LEAST_SOURCE_TOKENS));
  const times = sum(sizes.map((size) => Math.sqrt(size / TYPICAL_SOURCE_TOKENS)));
  const [fresh, repeated, output] = TYPICAL[role];
  return [fresh * times, repeated * times, output * times];
}

/** The range's ends as multiples of the expected figure: a half and three at first, then closer with each unit. */
export function spreadAfter(measuredUnits: number): { low: number; high: number } {
  const doubt = 1 / Math.sqrt(measuredUnits + 1);
  return { low: 1 / (1 + doubt), high: 1 + 2 * doubt };
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
