import type { LaneTransaction, Snapshot, Transaction, Work } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import type { StepResult } from "../engine/transitions.js";

/** How a step turned out, and why its lane is parked if it is. */
export type Ending = StepResult | { result: StepResult; halt: Halt };

/**
 * A step that needs no model. It reads a snapshot for as long as it takes, and returns its second half, which makes
 * every change at once. `engine/transitions.ts` says what follows the result.
 */
export type Step<View extends Snapshot = Work> = (view: View) => Promise<(tx: View & Transaction) => Ending>;

/** A step that has nothing to prepare. */
export function atOnce(apply: (tx: LaneTransaction) => Ending): Step {
  return async () => apply;
}
