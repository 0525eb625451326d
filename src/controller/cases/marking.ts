import type { CaseInput, Outcome } from "../../artifacts/cases.js";
import { agrees } from "../../parity/outcomes.js";
import { UNANSWERED } from "../../parity/run-cases.js";
import { caseSetRef, REFS } from "../../task/layout.js";
import { removeScratch } from "../code/scratch.js";
import type { Run } from "../context.js";
import { requireIntact } from "../intact.js";
import { prepareCandidate } from "./candidate.js";
import { testPlanRefOf, unitsWithCases } from "./case-sets.js";

/** Runs the new code on each input, and compares here, outside its sandbox. A case that it skips has failed. */
export type Marker = <T extends { input: CaseInput; expected: Outcome }>(
  cases: T[],
) => Promise<(T & { actual: Outcome; passed: boolean })[]>;

/** Lends `work` a fresh copy of the new code, which is destroyed after it: the code could note down what it was asked. */
export async function withMarker<T>(run: Run, work: (mark: Marker) => Promise<T>): Promise<T> {
  const yardstick = unitsWithCases(run).flatMap((row) =>
    [row.spec_ref ?? [], caseSetRef(row.unit_id), testPlanRefOf(row)].flat(),
  );
  requireIntact(run, [REFS.goal, REFS.skeleton, ...yardstick], "Nothing was scored.");
  removeScratch(run);
  try {
    const answer = await prepareCandidate(run);
    return await work(async (cases) => {
      const outcomes = await answer(cases.map(({ input }) => input));
      return cases.map((entry, at) => {
        const actual = outcomes[at] ?? UNANSWERED;
        return { ...entry, actual, passed: agrees(entry.expected, actual, run.original.strictness) };
      });
    });
  } finally {
    removeScratch(run);
  }
}
