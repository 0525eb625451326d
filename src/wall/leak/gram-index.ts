/** `length` ids from `start` in the query equal those from `sourceStart` in the index. */
export type Run = { start: number; length: number; sourceStart: number };

/** Parts files in an index. No token has this id. */
export const BOUNDARY = 0;

const BASE = 0x01000193;
/**
 * These two keep a search of repetitive text linear. A run that opens with a gram too common to follow up is still
 * found from a rarer gram further on, and extended backwards.
 */
const MAX_CANDIDATES = 48;
const MAX_BACKWARDS = 256;

/** Every k-gram of a stream of ids, in a chained hash table of about 6 bytes a gram. */
export class GramIndex {
  readonly #ids: Int32Array;
  readonly #k: number;
  readonly #shift: number;
  /** Positions plus one, so that 0 ends a chain. Chains run from early to late. */
  readonly #heads: Int32Array;
  readonly #next: Int32Array;

  constructor(ids: Int32Array, k: number) {
    const shift = Math.min(24, Math.clz32(ids.length) + 1);
    const heads = new Int32Array(2 ** (32 - shift));
    const next = new Int32Array(ids.length);
    let leavingWeight = 1;
    for (let step = 0; step < k; step++) leavingWeight = Math.imul(leavingWeight, BASE);
    let hash = 0;
    for (let at = ids.length - 1; at >= 0; at--) {
      const leaving = at + k < ids.length ? (ids[at + k] ?? 0) : 0;
      hash = (Math.imul(hash, BASE) + (ids[at] ?? 0) - Math.imul(leaving, leavingWeight)) | 0;
      const bucket = bucketOf(hash, shift);
      next[at] = heads[bucket] ?? 0;
      heads[bucket] = at + 1;
    }
    this.#ids = ids;
    this.#k = k;
    this.#shift = shift;
    this.#heads = heads;
    this.#next = next;
  }

  /**
   * The longest shared runs of at least `least` ids, in order. They may overlap. A run of that length holds several
   * grams in a row, so a larger `least` needs fewer look-ups.
   */
  runs(query: Int32Array, least = this.#k): Run[] {
    const runs: Run[] = [];
    for (let at = 0; at + this.#k <= query.length; ) {
      const run = this.#longestThrough(query, at);
      if (run && run.length >= least) {
        runs.push(run);
        at = run.start + run.length - this.#k + 1;
      } else at += least - this.#k + 1;
    }
    return runs;
  }

  /** Where the index has the gram that starts at `at` in the query: the first few places, if it has many. */
  places(query: Int32Array, at: number): number[] {
    const places: number[] = [];
    let link = this.#firstLink(query, at);
    for (let tried = 0; link && tried < MAX_CANDIDATES; link = this.#next[link - 1], tried++) {
      let same = 0;
      while (same < this.#k && query[at + same] === this.#ids[link - 1 + same]) same++;
      if (same === this.#k) places.push(link - 1);
    }
    return places;
  }

  #firstLink(query: Int32Array, at: number): number | undefined {
    let hash = 0;
    for (let step = this.#k - 1; step >= 0; step--) hash = (Math.imul(hash, BASE) + (query[at + step] ?? 0)) | 0;
    return this.#heads[bucketOf(hash, this.#shift)];
  }

  #longestThrough(query: Int32Array, at: number): Run | undefined {
    const ids = this.#ids;
    let longest: Run | undefined;
    let link = this.#firstLink(query, at);
    for (let tried = 0; link && tried < MAX_CANDIDATES; link = this.#next[link - 1]) {
      const from = link - 1;
      if (query[at] !== ids[from]) continue;
      let ahead = 0;
      while (at + ahead < query.length && query[at + ahead] === ids[from + ahead]) ahead++;
      if (ahead < this.#k) continue;
      tried++;
      const room = Math.min(at, from, MAX_BACKWARDS);
      let back = 0;
      while (back < room && query[at - back - 1] === ids[from - back - 1]) back++;
      if (back + ahead > (longest?.length ?? 0)) {
        longest = { start: at - back, length: back + ahead, sourceStart: from - back };
      }
    }
    return longest;
  }
}

function bucketOf(hash: number, shift: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> shift;
}
