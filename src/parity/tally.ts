import { type Parity, type ParityCheck, type Scores, type Tally, Trial } from "../artifacts/parity.js";

/** Beyond this, the code has learnt the visible cases rather than the behaviour. */
const TELLING_GAP = 0.15;

export function sum(tallies: Tally[]): Tally {
  return {
    passed: tallies.reduce((count, { passed }) => count + passed, 0),
    total: tallies.reduce((count, { total }) => count + total, 0),
  };
}

export function tallyOf(results: { passed: boolean }[]): Tally {
  return { passed: results.filter(({ passed }) => passed).length, total: results.length };
}

/** Nothing fails in an empty set. */
export function shareOf({ passed, total }: Tally): number {
  return total === 0 ? 1 : passed / total;
}

export function scoresOf(runs: ParityCheck["runs"]): Scores {
  const of = (trial: Trial) => sum(runs.filter((run) => run.trial === trial));
  return { visible: of("visible"), sealed: of("sealed"), fuzz: of("fuzz") };
}

export function hasTellingGap({ visible, sealed }: Scores): boolean {
  return shareOf(visible) - shareOf(sealed) > TELLING_GAP + Number.EPSILON;
}

/** "97 of 98 (98.9%)". It rounds down, so that only a flawless result reads 100%. */
export function tallyWords(tally: Tally): string {
  const [passed, total] = [tally.passed, tally.total].map((count) => count.toLocaleString("en-US"));
  return `${passed} of ${total} (${tally.total ? Math.floor((tally.passed * 1000) / tally.total) / 10 : 100}%)`;
}

export function scoreWords(scores: Scores): string {
  const scored = Trial.options.filter((trial) => scores[trial].total > 0);
  return scored.map((trial) => `${trial} ${tallyWords(scores[trial])}`).join(" · ");
}

export function parityLines(parity: Omit<Parity, "obligations" | "history"> | null | undefined): string[] {
  if (!parity) return [];
  const { holdout, excluded, tree_sha256 } = parity;
  const stale =
    holdout?.tree_sha256 === tree_sha256 ? (holdout.again ? ", scored again" : "") : ", scored on earlier code";
  return [
    scoreWords(parity),
    ...(holdout ? [`holdout ${tallyWords(holdout)}${stale}`] : []),
    ...(excluded.length > 0 ? [`mismatches that the manager put outside the goal or a unit: ${excluded.length}`] : []),
    ...(parity.gap_flagged ? ["Visible cases pass over 15 points more often than sealed ones."] : []),
    ...(parity.confirmed ? [] : ["No case was confirmed on the original."]),
  ];
}
