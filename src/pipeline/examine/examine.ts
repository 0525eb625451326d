import { MOST_SLOWDOWN } from "../../artifacts/examination.js";
import type { TicketDraft } from "../../artifacts/ticket.js";
import { examinePackage, faultsIn, recordExamination } from "../../checks/examination.js";
import { recordingOf } from "../../engine/recorded.js";
import type { Snapshot, Transaction } from "../../engine/snapshot.js";
import { raiseTicket } from "../../engine/tickets.js";
import { markUnit } from "../../engine/units.js";
import { REFS } from "../../task/layout.js";
import type { Step } from "../step.js";

/** How often the whole package's faults may send work back. */
const MOST_REPAIRS = 4;

const TOO_SLOW: TicketDraft = {
  kind: "implementation-gap",
  summary: `On this unit's visible cases, the code takes more than ${MOST_SLOWDOWN} times as long as it should.`,
  requested_clean_change:
    "Find the work that is repeated or that grows faster than its input, and remove it. Keep every result.",
};

/** Checks the whole package as it ships. Its faults go back as work for as long as they grow fewer. */
export const examine: Step<Snapshot> = async (view) => {
  const findings = await examinePackage(view, "repair");
  const earlier = view.find(REFS.examination)?.rounds ?? [];
  const repairs = earlier.slice(view.state.progress.examined_before ?? 0);
  const faults = faultsIn(findings.examination);
  // Work on speed or on a polisher's ticket may bring faults where there were none.
  const faulty = repairs.filter((round) => round.faults > 0);
  const isWorthRepair = faults > 0 && faulty.length < MOST_REPAIRS && faults < (faulty.at(-1)?.faults ?? Infinity);
  const ticketed = repairs.flatMap(({ slow }) => slow);
  const measured = [...findings.byUnit].flatMap(([id, { ratio }]) =>
    ratio > MOST_SLOWDOWN && !ticketed.includes(id) ? id : [],
  );
  // No two machines give the same times, so a replay takes the recorded run's.
  const slow = recordingOf(view)?.slow?.[earlier.length] ?? measured;

  return (tx) => {
    recordExamination(tx, findings, { faults, slow });
    tx.state.progress.examination = isWorthRepair ? "faulty" : "settled";
    if (!isWorthRepair) sendBackSlowUnits(tx);
    return "done";
  };
};

/** Examines the finished code, with the held-out part of the exam. Nothing is fed back. */
export const grade: Step<Snapshot> = async (view) => {
  const findings = await examinePackage(view, "end");
  return (tx) => {
    recordExamination(tx, findings);
    tx.state.progress.examination = "graded";
    tx.state.progress.examined_before = tx.read(REFS.examination).rounds.length;
    return "done";
  };
};

/** No model wrote these tickets, and none need judge them: the next examination does. */
export function sendBackSlowUnits(tx: Transaction): void {
  for (const unitId of tx.read(REFS.examination).rounds.at(-1)?.slow ?? []) {
    raiseTicket(tx, unitId, TOO_SLOW, "controller").parity = true;
    markUnit(tx, unitId, "gap");
  }
}
