import type { Outcome } from "../artifacts/cases.js";
import type { TreeCase } from "./cases.js";
import type { Pair } from "./pair.js";
import { sidesOf } from "./sides.js";

/** What the original gives for each case, and how long it took over all. */
export interface Standard {
  cases: TreeCase[];
  expected: Outcome[];
  ms: number;
}

export async function standardOf(pair: Pair, cases: TreeCase[]): Promise<Standard> {
  const start = performance.now();
  const expected = await sidesOf(pair).original(cases.map(({ input }) => input));
  return { cases, expected, ms: performance.now() - start };
}
