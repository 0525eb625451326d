import type { RoleId } from "../artifacts/common.js";

/** Prompt tokens that a session sends for the first time, those that it sends again, and output with thinking. */
export type Load = readonly [fresh: number, repeated: number, output: number];

/** A unit that has `sourceTokens` of the original to rebuild. The foundation has none. */
export interface Work {
  sourceTokens: number;
}

/** The figures below come from one run, whose one behaviour unit had this much source. See docs/costs.md. */
const SAMPLE_SOURCE_TOKENS = 3070;

const SAMPLE: Record<RoleId, { foundation: Load; behavior: Load }> = {
  "contaminated-manager-verifier": { foundation: [12_800, 43_300, 1200], behavior: [32_800, 100_800, 1800] },
  "contaminated-source-analyst": { foundation: [11_100, 17_700, 3600], behavior: [22_900, 22_500, 12_700] },
  "contaminated-handoff-sanitizer": { foundation: [4800, 6800, 200], behavior: [10_700, 12_600, 300] },
  "contaminated-case-writer": { foundation: [0, 0, 0], behavior: [20_000, 25_000, 9000] },
  "clean-architect": { foundation: [9700, 8300, 3700], behavior: [21_300, 44_000, 3700] },
  "clean-qa-editor": { foundation: [13_100, 53_600, 4300], behavior: [31_900, 164_200, 14_700] },
  "clean-polish-reviewer": { foundation: [11_100, 38_400, 800], behavior: [25_100, 141_100, 1600] },
};

/** The manager's session that splits the work. */
export const SPLIT_LOAD: Load = [7800, 13_900, 1200];

/** One iteration on each unit: the foundation's load for each, and more in proportion to its source. */
export function loadOf(role: RoleId, units: Work[]): Load {
  const { foundation, behavior } = SAMPLE[role];
  const samples = sum(units.map(({ sourceTokens }) => sourceTokens)) / SAMPLE_SOURCE_TOKENS;
  const part = (at: 0 | 1 | 2) => units.length * foundation[at] + samples * (behavior[at] - foundation[at]);
  return [part(0), part(1), part(2)];
}

/** The range's ends as multiples of the expected figure: a half and three at first, then closer with each unit. */
export function spreadAfter(measuredUnits: number): { low: number; high: number } {
  const doubt = 1 / Math.sqrt(measuredUnits + 1);
  return { low: 1 / (1 + doubt), high: 1 + 2 * doubt };
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
