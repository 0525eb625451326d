import { hashStep } from "./characters.js";
import { type JsonString, passagesOf } from "./json-strings.js";
import { foldLookAlikes } from "./look-alikes.js";
import { withoutStandardImports } from "./standard-imports.js";
import { lexCode, streamOf, streamsOf } from "./streams.js";
import type { Stream } from "./tokens.js";
import { lexWords, wordIds } from "./words.js";

/** The shortest piece that is remembered, in tokens or words. */
export const PIECE = { exact: 3, words: 3 };
export type PieceKind = keyof typeof PIECE;

/** Some strings of a value, read as one text. `offsets` says where each starts in it. */
export type Reading = Stream & { kind: PieceKind; strings: JsonString[]; offsets: number[] };

/**
 * The pieces of all that has crossed the wall. It holds hashes alone, and depends on neither the source nor the order of
 * crossing. To add a value costs time in that value's size.
 */
export class Crossed {
  /** Open addressing, at most half full. A `Set` takes several times the memory, and ends at 2^24 entries. */
  #slots = new Int32Array(1024);
  #size = 0;

  constructor(values: Iterable<unknown> = []) {
    for (const value of values) this.add(value);
  }

  add(value: unknown): void {
    for (const { kind, ids } of readingsOf(value)) {
      for (let at = 0; at + PIECE[kind] <= ids.length; at++) this.#put(pieceAt(kind, ids, at));
    }
  }

  has(piece: number): boolean {
    return this.#slots[this.#slotOf(piece)] !== 0;
  }

  #put(piece: number): void {
    const slot = this.#slotOf(piece);
    if (this.#slots[slot] !== 0) return;
    this.#slots[slot] = piece;
    if (++this.#size * 2 <= this.#slots.length) return;
    const old = this.#slots;
    this.#slots = new Int32Array(2 * old.length);
    for (const kept of old) if (kept !== 0) this.#slots[this.#slotOf(kept)] = kept;
  }

  #slotOf(piece: number): number {
    const mask = this.#slots.length - 1;
    let slot = piece & mask;
    while (this.#slots[slot] !== 0 && this.#slots[slot] !== piece) slot = (slot + 1) & mask;
    return slot;
  }
}

/** The hash of the piece that starts at `at`. It is never 0. */
export function pieceAt(kind: PieceKind, ids: Int32Array, at: number): number {
  let hash = PIECE[kind];
  for (let next = at; next < at + PIECE[kind]; next++) {
    hash = hashStep(hash, ids[next] ?? 0);
    hash ^= hash >>> 15;
  }
  return hash || 1;
}

/**
 * A value's strings in their order, and each field's down its list, and each object's keys. Each series is read with
 * and without a break between its strings, so that neighbours make a piece however short they are and wherever they are cut.
 */
export function* readingsOf(value: unknown): Iterable<Reading> {
  const all: JsonString[] = [];
  const columns = new Map<string, JsonString[]>();
  for (const { strings, isKey } of passagesOf(value)) {
    for (const string of strings) {
      const path = string.jsonPath.replace(/\[\d+\]/g, "[]");
      const name = isKey ? `keys of ${path.replace(/\.\w+$|\["(?:[^"\\]|\\.)*"\]$/, "")}` : path;
      const column = columns.get(name) ?? [];
      columns.set(name, column);
      column.push(string);
      if (!isKey) all.push(string);
    }
  }
  const series = [...columns].filter(
    ([name, { length }]) => name.startsWith("keys") || (length > 1 && length < all.length),
  );
  for (const strings of [all, ...series.map(([, column]) => column)]) {
    yield* readingsOfSeries(strings, "\n");
    if (strings.length > 1) yield* readingsOfSeries(strings, "");
  }
}

function readingsOfSeries(strings: JsonString[], between: string): Reading[] {
  const text = strings.map((string) => withoutStandardImports(foldLookAlikes(string.text))).join(between);
  let end = 0;
  const offsets = strings.map((string) => {
    const start = end;
    end += string.text.length + between.length;
    return start;
  });
  const words = streamOf(text, lexWords);
  return [
    { kind: "words", ...words, ids: wordIds(words.ids), strings, offsets },
    ...Object.values(streamsOf(text, lexCode)).map(
      (tokens): Reading => ({ kind: "exact", ...tokens, strings, offsets }),
    ),
  ];
}
