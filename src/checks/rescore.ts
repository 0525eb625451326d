import type { Case } from "../artifacts/cases.js";
import { type Parity, Trial } from "../artifacts/parity.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { hasTellingGap, shareOf, tallyOf, tallyWords } from "../parity/tally.js";
import { plural } from "../support/text.js";
import type { Failure } from "../task/events.js";
import { caseSetRef, iterationRef, REFS } from "../task/layout.js";
import { currentTree, treeHash } from "../workspace/tree.js";
import { isSealed, unitsWithCases } from "./case-sets.js";
import { stillTrue } from "./confirming.js";
import { withMarker } from "./marking.js";
import { fuzzCount, variantsOf } from "./variants.js";

type Scored = Pick<Case, "case_id" | "covers" | "input" | "expected"> & { unit_id: string; trial: Trial };
type Result = Scored & { passed: boolean };

export interface Rescoring {
  failures: Failure[];
  /** The ids of the cases that the original no longer bears out. */
  refuted: Set<string>;
  /** Brings `parity.json` up to it. */
  record(tx: Transaction, commit: string | null): void;
}

/** Scores the code on every unit's cases and variants again. */
export async function rescore(view: Snapshot): Promise<Rescoring> {
  const last = view.find(REFS.parity);
  if (!last) return { failures: [], refuted: new Set(), record: () => {} };
  const sets = unitsWithCases(view).map(({ unit_id }) => ({ unit_id, cases: view.read(caseSetRef(unit_id)).cases }));
  const obstacle = last.confirmed ? await view.original.obstacle() : undefined;
  const failures: Failure[] = obstacle
    ? [
        {
          check: "original",
          unit_id: null,
          message: `The original cannot be run, so no case is confirmed: ${obstacle}`,
        },
      ]
    : [];

  const scored: Scored[] = [];
  const refuted = new Set<string>();
  for (const { unit_id, cases } of sets) {
    const upheld = new Set(await stillTrue(view, cases));
    const lost = cases.filter((entry) => !upheld.has(entry));
    for (const { case_id } of lost) refuted.add(case_id);
    if (lost.length > 0) {
      const message = `The original no longer gives the result of ${plural(lost.length, "case")} of ${unit_id}.`;
      failures.push({ check: "original", unit_id, message });
    }
    scored.push(...storedCases(unit_id, cases), ...(obstacle ? [] : await fuzzCases(view, last, unit_id, cases)));
  }
  const results: Result[] = (await withMarker(view, (mark) => mark(scored))).map((result) => ({
    ...result,
    passed: result.passed && (result.trial === "fuzz" || !refuted.has(result.case_id)),
  }));

  const scores = scoresOf(results);
  const tree_sha256 = treeHash(currentTree(view));
  const record: Rescoring["record"] = (tx, commit) => {
    tx.put(REFS.parity, {
      ...last,
      ...scores,
      commit,
      tree_sha256,
      threshold: tx.goal.parity_policy.threshold,
      confirmed: last.confirmed && !obstacle,
      gap_flagged: hasTellingGap(scores),
      obligations: last.obligations.map((row) => ({
        ...row,
        ...scoresOf(results.filter(({ covers }) => covers.includes(row.ref))),
      })),
    });
    tx.emit({ type: "code.scored", unit_id: null, tree_sha256, ...scores });
  };
  failures.push(...sets.flatMap(({ unit_id }) => shortfalls(view, last, unit_id, results)));
  return { failures, refuted, record };
}

export function storedCases(unit_id: string, cases: Case[]): Scored[] {
  return cases
    .filter((entry) => entry.tier === "visible" || isSealed(entry))
    .map((entry) => ({ ...entry, unit_id, trial: isSealed(entry) ? "sealed" : "visible" }));
}

/** With the seed of the unit's last scoring, so that the same code gets the same result. */
export async function fuzzCases(view: Snapshot, last: Parity, unit_id: string, known: Case[]): Promise<Scored[]> {
  const held = new Set(heldOutBefore(view, known));
  const variants = await variantsOf(view, {
    parents: known.filter((entry) => entry.tier !== "holdout" && !held.has(entry)),
    known,
    purpose: `fuzz:${roundOf(lastRound(last, unit_id))}`,
    count: fuzzCount(view, known),
  });
  return variants.map(({ parent, ...variant }) => ({ ...parent, ...variant, unit_id, trial: "fuzz" }));
}

/** A spent case was held out, unless it was a sealed one that failed, and that builders were then shown. */
export function heldOutBefore(view: Snapshot, cases: Case[]): Case[] {
  const shown = new Set(
    view
      .read(REFS.parity)
      .history.flatMap(
        (entry) => view.find(iterationRef("contaminated", roundOf(entry), "parity-check"))?.mismatches ?? [],
      )
      .flatMap(({ trial, case_id }) => (trial === "sealed" ? case_id : [])),
  );
  return cases.filter(({ tier, case_id }) => tier === "spent" && !shown.has(case_id));
}

/** What the manager put outside the goal holds no unit back here either, but nothing new is excused. */
function shortfalls(view: Snapshot, last: Parity, unit_id: string, results: Result[]): Failure[] {
  const { threshold } = view.goal.parity_policy;
  const round = lastRound(last, unit_id);
  const excluded = new Set(last.excluded.map(({ case_id }) => case_id));
  const excused = round && last.excluded.some(({ iteration }) => iteration === round.iteration);
  const least = { visible: 1, sealed: threshold, fuzz: Math.min(threshold, excused ? shareOf(round.fuzz) : 1) };
  return Trial.options.flatMap((trial) => {
    const own = results.filter((result) => result.unit_id === unit_id && result.trial === trial);
    const counted = own.filter(({ case_id }) => trial === "fuzz" || !excluded.has(case_id));
    if (shareOf(tallyOf(counted)) >= least[trial]) return [];
    return { check: "cases", unit_id, message: `The ${trial} score of ${unit_id} is ${tallyWords(tallyOf(own))}.` };
  });
}

function lastRound({ history }: Parity, unitId: string) {
  return history.findLast(({ unit_id }) => unit_id === unitId);
}

function scoresOf(results: Result[]) {
  const of = (wanted: Trial) => tallyOf(results.filter(({ trial }) => trial === wanted));
  return { visible: of("visible"), sealed: of("sealed"), fuzz: of("fuzz") };
}

function roundOf(entry: Parity["history"][number] | undefined): string {
  return entry?.round ?? String(entry?.iteration);
}
