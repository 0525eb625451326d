import { requireIntact } from "../engine/intact.js";
import type { Run } from "../engine/snapshot.js";
import { caseSetRef, REFS } from "../task/layout.js";
import { removeScratch } from "../workspace/scratch.js";
import { type Marker, prepareCandidate } from "./candidate.js";
import { testPlanRefOf, unitsWithCases } from "./case-sets.js";

/** Lends `work` a fresh copy of the new code, which is destroyed after it: the code could note down what it was asked. */
export async function withMarker<T>(run: Run, work: (mark: Marker) => Promise<T>): Promise<T> {
  const yardstick = unitsWithCases(run).flatMap((row) =>
    [row.spec_ref ?? [], caseSetRef(row.unit_id), testPlanRefOf(row)].flat(),
  );
  requireIntact(run, [REFS.goal, REFS.skeleton, ...yardstick], "Nothing was scored.");
  removeScratch(run);
  try {
    return await work(await prepareCandidate(run));
  } finally {
    removeScratch(run);
  }
}
