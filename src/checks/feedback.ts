import type { Case, CaseSet } from "../artifacts/cases.js";
import type { Mismatch, ParityCheck, Tally } from "../artifacts/parity.js";
import type { CoverageVerdict } from "../artifacts/reviews.js";
import { gateOf } from "../engine/sight.js";
import type { LaneTransaction, Work } from "../engine/snapshot.js";
import { openTickets, raiseTicket } from "../engine/tickets.js";
import { scoresOf, shareOf, tallyWords } from "../parity/tally.js";
import { plural, someOf } from "../support/text.js";
import { caseSetRef, iterationRef } from "../task/layout.js";
import { caseSetOf, nextCaseId } from "./case-sets.js";
import { replaceCases } from "./variants.js";

export function parityCheckOf(work: Work): ParityCheck | undefined {
  return work.find(iterationRef("contaminated", work.lane.round, "parity-check"));
}

/** The mismatches that the manager did not put outside the unit's goal. */
function counted(work: Work, { mismatches }: ParityCheck): Mismatch[] {
  const verdict = verdictOfRound(work);
  return mismatches.filter(({ case_id }) => !verdict?.excluded_mismatches.some((entry) => entry.case_id === case_id));
}

/** What in a scoring keeps the unit from being covered. Each unit's cases must reach the threshold by themselves. */
export function parityGaps(work: Work, check: ParityCheck): string[] {
  const { threshold } = work.goal.parity_policy;
  const kept = counted(work, check);
  const units = [...new Set(check.runs.map(({ unit_id }) => unit_id))];
  const shortfalls = units.flatMap((unit) =>
    Object.entries(scoresOf(check.runs.filter(({ unit_id }) => unit_id === unit))).flatMap(([trial, tally]) => {
      const among = (mismatches: Mismatch[]) =>
        mismatches.filter((m) => m.unit_id === unit && m.trial === trial).length;
      const share = shareOf(discounted(tally, among(kept), among(check.mismatches)));
      return share < (trial === "visible" ? 1 : threshold)
        ? `The ${trial} score of ${unit} is ${tallyWords(tally)}.`
        : [];
    }),
  );
  const shown = kept.filter(({ trial }) => trial === "manager").length;
  if (shown > 0) shortfalls.push(`The manager showed ${plural(shown, "input")} on which the programs differ.`);
  return [...shortfalls, ...check.shortcuts.map(({ path, line, detail }) => `${path}:${line}: ${detail}`)];
}

/** The listed mismatches are a sample of the failures, so an excluded one takes its part of them along. */
function discounted({ passed, total }: Tally, kept: number, listed: number): Tally {
  return listed === 0 ? { passed, total } : { passed, total: passed + ((total - passed) * kept) / listed };
}

/** The next scoring has been made, so the tickets from the last are done with. */
export function closeParityTickets(tx: LaneTransaction): void {
  for (const ticket of openTickets(tx, tx.unit.unit_id)) if (ticket.parity) ticket.status = "resolved";
}

/**
 * Turns mismatches into visible cases and one ticket. Each sealed case among them is replaced, so that the next scoring
 * again measures what no builder has seen. One that the gate stops is never shown, and never scored again.
 */
export function feedBack(tx: LaneTransaction, check: ParityCheck, unsealed: Unsealing[]): void {
  const { unit_id } = tx.unit;
  const mismatches = counted(tx, check);
  for (const { unitId, after } of unsealed) tx.put(caseSetRef(unitId), after);

  const set = caseSetOf(tx, unit_id);
  const gate = gateOf(tx);
  const shown = mismatches
    .filter((mismatch) => mismatch.trial !== "visible" && gate.admitsCase(mismatch))
    .map(({ case_id, unit_id: owner, trial, covers, input, expected }): Case => {
      const sealed = trial === "sealed" && tx.read(caseSetRef(owner)).cases.find((entry) => entry.case_id === case_id);
      const { origin = trial === "manager" ? "written" : "mutated", standing = "confirmed", judged } = sealed || {};
      return {
        case_id: nextCaseId(set, unit_id),
        input,
        expected,
        covers,
        tier: "visible",
        origin,
        standing,
        ...(judged && { judged }),
      };
    });
  const case_ids = shown.map(({ case_id }) => case_id);
  if (shown.length > 0) {
    tx.put(caseSetRef(unit_id), { ...set, cases: [...set.cases, ...shown] });
    tx.emit({ type: "cases.revealed", unit_id, case_ids });
  }
  const faults = [
    ...(shown.length > 0 ? [`The code fails on inputs that are now visible cases: ${someOf(case_ids, 40)}.`] : []),
    ...check.shortcuts.map(({ path, line, detail }) => `${path}:${line}: ${detail}`),
  ];
  if (faults.length === 0) return;
  const requested_clean_change = "Find the rule behind each fault, and mend it for all inputs of that kind.";
  const draft = { kind: "implementation-gap", summary: faults.join(" "), requested_clean_change } as const;
  raiseTicket(tx, unit_id, draft, "controller").parity = true;
}

/** A unit's cases as they were read, and as they will be. */
export interface Unsealing {
  unitId: string;
  before: CaseSet;
  after: CaseSet;
}

/** The manager has seen each failed sealed case, and may have described it in a ticket, so none stays sealed. */
export async function unsealings(work: Work, check: ParityCheck): Promise<Unsealing[]> {
  const isAmong = (mismatches: Mismatch[]) => (entry: Case) =>
    mismatches.some(({ case_id, trial }) => trial === "sealed" && case_id === entry.case_id);
  const found: Unsealing[] = [];
  for (const unitId of new Set(check.mismatches.flatMap(({ unit_id, trial }) => (trial === "sealed" ? unit_id : [])))) {
    const [before, set] = [work.read(caseSetRef(unitId)), caseSetOf(work, unitId)];
    const lost = set.cases.filter(isAmong(check.mismatches));
    await replaceCases(work, {
      unitId,
      set,
      lost: lost.filter(isAmong(counted(work, check))),
      tier: "sealed",
    });
    for (const entry of lost) entry.tier = "spent";
    found.push({ unitId, before, after: set });
  }
  return found;
}

export function verdictOfRound({ lane, find }: Work): CoverageVerdict | undefined {
  return find(iterationRef("contaminated", lane.round, "coverage-verdict"));
}
