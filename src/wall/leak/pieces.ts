import type { TextOptions } from "./check.js";
import { countUpTo, lazy } from "./columns.js";
import type { Channel, Corpus } from "./corpus.js";
import { type Crossed, PIECE, type PieceKind, pieceAt, type Reading, readingsOf } from "./crossed.js";
import { GramIndex } from "./gram-index.js";
import type { JsonString } from "./json-strings.js";
import { type Stretch, weigher } from "./piece-rules.js";

/** A place in a value that helps to make up a passage of the source. */
export type Piece = JsonString & { start: number; end: number };

/** A passage of the source that pieces make up. It blocks at a `weight` of 1. For the contaminated side only. */
export type Assembly = { kind: PieceKind; weight: number; source: ReturnType<Channel["stream"]["locate"]> };

/** A cut may spoil this many tokens or words between two pieces. */
const SPOILT = { exact: 4, words: 1 };
/** A shorter stretch cannot weigh enough to be worth measuring. */
const LEAST = 8;

const indexes = new WeakMap<Channel, { ids: Int32Array; index: GramIndex }>();

/**
 * Lays the pieces of `value` and of what has crossed over the source, in any order, and looks for passages that they
 * cover without a break. Scattered phrases, however many, make none. Only passages that `value` adds to are found, and
 * `pieces` holds what it adds to those that block. The time depends on `value`, and not on how much has crossed.
 */
export function checkPieces(
  corpus: Corpus,
  crossed: Crossed,
  value: unknown,
  { publicNames, testCases }: TextOptions,
): { pieces: Piece[]; assemblies: Assembly[] } {
  const readings = [...readingsOf(value)];
  const weigh = lazy(() => weigher(corpus, publicNames));
  const guilty = new Set<number>();
  const assemblies: Assembly[] = [];
  for (const kind of ["exact", "words"] as const) {
    const fresh = freshPieces(kind, readings, crossed);
    if (fresh.size === 0) continue;
    for (const among of kind === "words" && !testCases ? [corpus.code, corpus.supporting] : [corpus.code]) {
      const channel = among[kind]();
      for (const stretch of stretchesOf(kind, channel, fresh, crossed)) {
        const added = addedTo(stretch, crossed);
        const weight = added.length > 0 ? weigh()(stretch) : 0;
        if (weight === 0) continue;
        const source = channel.stream.locate({ start: 0, sourceStart: stretch.start, length: stretch.ids.length });
        assemblies.push({ kind, weight, source });
        if (weight >= 1) for (const piece of added) guilty.add(piece);
      }
    }
  }
  return { pieces: guilty.size > 0 ? placesOf(guilty, readings) : [], assemblies };
}

/** By hash: the ids of each piece that has not crossed yet. */
function freshPieces(kind: PieceKind, readings: Reading[], crossed: Crossed): Map<number, [Int32Array, number]> {
  const fresh = new Map<number, [Int32Array, number]>();
  for (const { ids } of readings.filter((reading) => reading.kind === kind)) {
    for (let at = 0; at + PIECE[kind] <= ids.length; at++) {
      const piece = pieceAt(kind, ids, at);
      if (!fresh.has(piece) && !crossed.has(piece)) fresh.set(piece, [ids, at]);
    }
  }
  return fresh;
}

function* stretchesOf(
  kind: PieceKind,
  channel: Channel,
  fresh: Map<number, [Int32Array, number]>,
  crossed: Crossed,
): Iterable<Stretch> {
  const { ids, index } = indexOf(kind, channel);
  const seen = new Set<number>();
  /** The starts of the known pieces that follow one another from `from`, in one direction. */
  const follow = (from: number, step: 1 | -1) => {
    const starts: number[] = [];
    for (let at = from + step, last = from; Math.abs(at - last) <= PIECE[kind] + SPOILT[kind]; at += step) {
      if (!ids[at] || !ids[at + PIECE[kind] - 1]) break;
      const piece = pieceAt(kind, ids, at);
      if (!fresh.has(piece) && !crossed.has(piece)) continue;
      starts.push(at);
      last = at;
    }
    return starts;
  };
  for (const [query, at] of fresh.values()) {
    for (const place of index.places(query, at)) {
      if (seen.has(place)) continue;
      const starts = [...follow(place, -1).reverse(), place, ...follow(place, 1)];
      const [start, end] = [starts[0] ?? place, (starts.at(-1) ?? place) + PIECE[kind]];
      if (end - start < LEAST) continue;
      for (const known of starts) seen.add(known);
      const [compared, written] = [ids.subarray(start, end), channel.stream.ids.subarray(start, end)];
      yield { kind, start, ids: compared, sourceIds: written, pieces: starts.map((known) => known - start) };
    }
  }
}

function indexOf(kind: PieceKind, channel: Channel): { ids: Int32Array; index: GramIndex } {
  const known = indexes.get(channel);
  if (known) return known;
  const ids = channel.view?.(channel.stream.ids) ?? channel.stream.ids;
  const made = { ids, index: new GramIndex(ids, PIECE[kind]) };
  indexes.set(channel, made);
  return made;
}

/** The stretch's pieces that cover something which those that have crossed do not. */
function addedTo({ kind, ids, pieces }: Stretch, crossed: Crossed): number[] {
  const old = new Uint8Array(ids.length);
  for (const at of pieces) if (crossed.has(pieceAt(kind, ids, at))) old.fill(1, at, at + PIECE[kind]);
  return pieces.filter((at) => old.subarray(at, at + PIECE[kind]).includes(0)).map((at) => pieceAt(kind, ids, at));
}

/** Each place of these pieces, with those that touch in one string joined. */
function placesOf(guilty: ReadonlySet<number>, readings: Reading[]): Piece[] {
  const marks = new Map<JsonString, Uint8Array>();
  for (const { kind, ids, starts, ends, strings, offsets } of readings) {
    for (let at = 0; at + PIECE[kind] <= ids.length; at++) {
      if (!guilty.has(pieceAt(kind, ids, at))) continue;
      const [start, end] = [starts[at] ?? 0, ends[at + PIECE[kind] - 1] ?? 0];
      for (let next = countUpTo(offsets, start) - 1; (offsets[next] ?? end) < end; next++) {
        const [string, offset] = [strings[next], offsets[next] ?? 0];
        if (!string) break;
        const marked = marks.get(string) ?? new Uint8Array(string.text.length);
        marks.set(string, marked.fill(1, Math.max(0, start - offset), end - offset));
      }
    }
  }
  return [...marks].flatMap(([string, marked]) =>
    Array.from(marked.join("").matchAll(/1+/g), ({ 0: run, index }) => ({
      ...string,
      start: index,
      end: index + run.length,
    })),
  );
}
