import type { CaseInput, LibraryInput } from "../artifacts/cases.js";
import type { Speed } from "../artifacts/examination.js";
import { canTimeScripts, timesOf } from "./languages/c/timing.js";
import { runAdapter } from "./library.js";
import { Random } from "./random.js";
import type { Subject } from "./subject.js";

const MOST_CASES = 1000;
/** Each is compiled for both sides. */
const MOST_SCRIPTS = 30;
/** Where even the slower side takes less over all cases, the ratio says more of the clock than of the code. */
const LEAST_MS = 1;
/** A compiled script is timed over many rounds, by a finer clock. */
const LEAST_SCRIPT_MS = 0.001;

/** How a case ended, and how long it took in each round. */
type Laps = Map<number, { raised: boolean; ms: number[] }>;

/**
 * Times scripts in C or C++, or else the calls alone, inside the shipped adapters, and adds up each case's best round. Only cases count that both
 * sides had time for, and that both or neither answered with an error. Null: too quick to tell, or no such cases.
 */
export async function speedOf(original: Subject, candidate: Subject, inputs: CaseInput[]): Promise<Speed | null> {
  if ([original, candidate].every(canTimeScripts)) return speedOfScripts(original, candidate, inputs);
  const sample = sampleOf(
    inputs.filter((input) => "calls" in input),
    MOST_CASES,
  );
  const canTime = [original, candidate].every(({ library }) => typeof library?.adapter === "string");
  if (!canTime || sample.length === 0) return null;
  const [theirs, ours] = await Promise.all([lapsOf(original, sample), lapsOf(candidate, sample)]);
  const speed = { cases: 0, original_ms: 0, new_ms: 0 };
  for (const [id, first] of theirs) {
    const second = ours.get(id);
    // Code gets quicker as it warms up, so neither side may have more rounds.
    const rounds = Math.min(first.ms.length, second?.ms.length ?? 0);
    if (!second || rounds === 0 || first.raised !== second.raised) continue;
    speed.cases++;
    speed.original_ms += Math.min(...first.ms.slice(0, rounds));
    speed.new_ms += Math.min(...second.ms.slice(0, rounds));
  }
  const { original_ms, new_ms } = speed;
  return original_ms > 0 && Math.max(original_ms, new_ms) >= LEAST_MS
    ? { ...speed, ratio: new_ms / original_ms }
    : null;
}

/** One side after the other, so that neither slows the other down. */
async function speedOfScripts(original: Subject, candidate: Subject, inputs: CaseInput[]): Promise<Speed | null> {
  const sample = sampleOf(
    inputs.filter((input) => "script" in input),
    MOST_SCRIPTS,
  );
  const theirs = sample.length > 0 ? await timesOf(original, sample) : [];
  const ours = theirs.length > 0 ? await timesOf(candidate, sample) : [];
  const speed = { cases: 0, original_ms: 0, new_ms: 0 };
  for (const [at, first] of theirs.entries()) {
    const second = ours[at];
    if (first === undefined || second === undefined) continue;
    speed.cases++;
    speed.original_ms += first;
    speed.new_ms += second;
  }
  return speed.original_ms >= LEAST_SCRIPT_MS ? { ...speed, ratio: speed.new_ms / speed.original_ms } : null;
}

/** Shuffled, since a side stops when its time is up. */
function sampleOf<T>(inputs: T[], most: number): T[] {
  const random = new Random("speed");
  return inputs
    .map((input) => ({ input, rank: random.below(2 ** 30) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, most)
    .map(({ input }) => input);
}

async function lapsOf(subject: Subject, inputs: LibraryInput[]): Promise<Laps> {
  const laps: Laps = new Map();
  if (!subject.library) return laps;
  const requests = inputs.map(({ calls }, id) => ({ id, calls }));
  const { lines } = await runAdapter(subject, { ...subject.library, timed: true }, requests);
  for (const { id, ms, raises } of lines) {
    if (typeof id !== "number" || typeof ms !== "number" || !(ms >= 0 && Number.isFinite(ms))) continue;
    const lap = laps.get(id) ?? { raised: raises !== undefined, ms: [] };
    lap.ms.push(ms);
    laps.set(id, lap);
  }
  return laps;
}
