import { requireIntact } from "../engine/intact.js";
import type { Snapshot } from "../engine/snapshot.js";
import { caseSetRef, REFS } from "../task/layout.js";
import { removeScratch } from "../workspace/scratch.js";
import { skeletonRefOf } from "../workspace/skeleton.js";
import { type Marker, prepareCandidate } from "./candidate.js";
import { testPlanRefOf, unitsWithCases } from "./case-sets.js";

/** Lends `work` a fresh copy of the new code, which is destroyed after it: the code could note down what it was asked. */
export async function withMarker<T>(view: Snapshot, work: (mark: Marker) => Promise<T>): Promise<T> {
  const yardstick = unitsWithCases(view).flatMap((row) =>
    [row.spec_ref ?? [], caseSetRef(row.unit_id), testPlanRefOf(row)].flat(),
  );
  requireIntact(view, [REFS.goal, skeletonRefOf(view), ...yardstick], "Nothing was scored.");
  return inFreshCopy(view, async () => work(await prepareCandidate(view)));
}

export async function inFreshCopy<T>(view: Snapshot, work: () => Promise<T>): Promise<T> {
  removeScratch(view);
  try {
    return await work();
  } finally {
    removeScratch(view);
  }
}
