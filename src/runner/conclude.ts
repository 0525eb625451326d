import { beginIteration } from "../engine/rounds.js";
import { type Action, placeOf } from "../engine/schedule.js";
import { isInLane, seenFrom, type Transaction } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { advance } from "../engine/transitions.js";
import type { Ending } from "../pipeline/step.js";
import { finishWrites } from "../workspace/restore.js";
import { publishRenderings } from "./status.js";

/** The steps after which the clean root reads differently. */
const RENDERED = ["hand-off", "plan", "implement", "settle", "close"];

/** Applies a step's changes and moves its lane on, in one transaction. Returns why the lane is parked, if it is. */
export function conclude(
  engine: Engine,
  { unit_id, step = "survey" }: Action,
  apply: (tx: Transaction) => Ending,
): Halt | undefined {
  const halt = engine.transact((outer) => {
    const tx = step === "begin" && unit_id ? beginIteration(outer, unit_id) : seenFrom(outer, unit_id);
    const ending = apply(tx);
    const { result, halt } = typeof ending === "string" ? { result: ending, halt: undefined } : ending;
    const next = isInLane(tx) ? advance(tx, result) : null;
    if (result !== "again") {
      if (placeOf({ step, unit_id })) tx.state.progress.ordered += 1;
      tx.emit({ type: "step.taken", unit_id, step, result, next });
    }
    return halt;
  });
  finishWrites(engine);
  if (unit_id && RENDERED.includes(step)) publishRenderings(engine.snapshot, unit_id);
  return halt;
}
