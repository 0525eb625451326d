import type { Case, CaseInput } from "../../artifacts/cases.js";
import type { Reach } from "../../artifacts/reach.js";
import { caseSetOf } from "../../checks/case-sets.js";
import { foundationsOf } from "../../engine/graph.js";
import { type LaneTransaction, takesAnyOriginal, type Work } from "../../engine/snapshot.js";
import { throughDriver } from "../../parity/drivers.js";
import { meterOf } from "../../parity/reach/measure.js";
import { type CodeFile, type Meter, unmeasured } from "../../parity/reach/meter.js";
import { withSharedLines } from "../../parity/reach/overall.js";
import { hostPath, mountPath, readSourceText } from "../../source/files.js";
import { filesOfRefs, segmentsOfRefs } from "../../source/refs.js";
import { caseSetRef, REFS, reachRef } from "../../task/layout.js";
import type { Step } from "../step.js";
import { addCorpusCases } from "./corpus-cases.js";

/** Adds the corpus to the unit's cases, and measures how much of its own code they run. Where that is too little, `widen` follows. */
export const reach: Step = async (work) => {
  const { unit_id } = work.unit;
  const set = caseSetOf(work, unit_id);
  const added = (await addCorpusCases(work, set)) || undefined;
  const measured = await withMeter(work, (measure) => measure(scoredInputs(set.cases)));
  const earlier = work.find(reachRef(unit_id));
  const explained = earlier?.explained.filter(({ path }) => isMuchTheSame(path, earlier, measured)) ?? [];
  return (tx) => {
    if (added) tx.put(caseSetRef(unit_id), set);
    keepReach(tx, { ...measured, explained }, added);
    return "done";
  };
};

/** Lends `use` a meter of the unit's own lines. */
export async function withMeter<T>(work: Work, use: (measure: Meter) => Promise<T>): Promise<T> {
  if (work.config.original.service) return use(async () => unmeasured("That of a service cannot be."));
  const obstacle =
    work.config.original.evidence === "source" ? await work.original.obstacle() : "The original's code is not read.";
  if (obstacle) return use(async () => unmeasured(obstacle));
  return work.original.withSubject(async (subject) => {
    const measure = await meterOf(subject, codeFilesOf(work));
    const below = reachBelow(work);
    return use(async (inputs) =>
      withSharedLines(await measure(inputs.map((input) => throughDriver(subject.drivers, input))), below),
    );
  });
}

/** That of the units that this one builds on, whose cases its code is scored on too. */
function reachBelow({ state, unit, find }: Work): Reach[] {
  const below = takesAnyOriginal(state) ? [...foundationsOf(state.manifest, unit)] : [];
  return below.flatMap((unitId) => find(reachRef(unitId)) ?? []);
}

/** The inputs on which each iteration's code is compared with the original. */
export function scoredInputs(cases: Case[]): CaseInput[] {
  return cases
    .filter(({ tier, standing }) => standing === "confirmed" && tier !== "holdout" && tier !== "spent")
    .map(({ input }) => input);
}

/** `added`: how many cases were written to get there. An explanation of lines that are now reached is dropped. */
export function keepReach(tx: LaneTransaction, measured: Reach, added?: number): void {
  const { unit_id } = tx.unit;
  const { lines, obstacle, files } = measured;
  const explained = measured.explained.filter(({ path, from, to }) =>
    files.some((file) => file.path === path && file.unreached.some((line) => from <= line && line <= to)),
  );
  tx.put(reachRef(unit_id), { ...measured, explained });
  tx.emit({ type: "reach.measured", unit_id, lines, obstacle, added });
}

function codeFilesOf({ read, unit }: Work): CodeFile[] {
  const index = read(REFS.index);
  const segments = segmentsOfRefs(index, unit.source_index_refs);
  return filesOfRefs(index, unit.source_index_refs)
    .filter(({ category }) => category === "code")
    .map((file) => {
      // It throws if the lines are no longer those that were indexed.
      readSourceText(index, file);
      const own = segments.filter(({ file_id }) => file_id === file.file_id);
      const spans = own.map(({ start_line, end_line }) => ({ from: start_line, to: end_line }));
      return { path: mountPath(index, file), host: hostPath(index, file), ...(spans.length > 0 && { spans }) };
    });
}

/** An explanation names lines by number, so it does not outlast an amended source that has moved them. */
function isMuchTheSame(path: string, earlier: Reach, now: Reach): boolean {
  const [before, after] = [earlier, now].map(({ files }) => files.find((file) => file.path === path));
  if (!before || before.total !== after?.total) return false;
  return after.unreached.every((line) => before.unreached.includes(line));
}
