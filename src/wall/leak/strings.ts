import { HASH_SEED, hashStep, isInvisible, isWordPart } from "./characters.js";
import { foldLookAlikes } from "./look-alikes.js";
import { digitOf } from "./numbers.js";
import { type Codes, codesOf } from "./tokens.js";

const [DOLLAR, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = [0x24, 0x5c, 0x7b, 0x7d];
const byCode = (entries: Record<string, number>) =>
  new Map(Object.entries(entries).map(([letter, value]) => [letter.charCodeAt(0), value]));
const CONTROLS = byCode({ a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 });
const HEX_DIGITS = byCode({ x: 2, u: 4, U: 8 });

/** Of the value that a string's inside spells. Names in `${…}` are left out, so that renaming them changes nothing. */
export function hashOfString(codes: Codes, from: number, to: number): number {
  let hash = HASH_SEED;
  let interpolating = false;
  for (let at = from; at < to; at++) {
    const code = codes[at] ?? 0;
    if (code === BACKSLASH) {
      const { point, end } = escapeAt(codes, at, to);
      hash = hashPoint(hash, point);
      at = end - 1;
      continue;
    }
    interpolating = interpolating ? code !== CLOSE_BRACE : code === OPEN_BRACE && codes[at - 1] === DOLLAR;
    if (!(interpolating && isWordPart(code)) && (code < 0x80 || !isInvisible(code))) hash = hashStep(hash, code);
  }
  return hash;
}

/**
 * The code point that the backslash at `start` writes, and the offset after it. `to` is the end of the string's inside.
 * Several backslashes count as one, since a lexer for all languages cannot tell which strings are raw.
 */
export function escapeAt(codes: Codes, start: number, to: number): { point: number; end: number } {
  let at = start;
  while (at < to && codes[at] === BACKSLASH) at++;
  if (at === to) return { point: BACKSLASH, end: to };
  const letter = codes[at] ?? 0;
  if (digitOf(letter) < 8) return digitsAt(codes, at, Math.min(to, at + 3), 8);
  const width = HEX_DIGITS.get(letter);
  if (width) {
    const braced = codes[at + 1] === OPEN_BRACE;
    const from = at + (braced ? 2 : 1);
    const { point, end } = digitsAt(codes, from, Math.min(to, from + (braced ? 6 : width)), 16);
    const closed = !braced || (end < to && codes[end] === CLOSE_BRACE);
    if (end > from && closed && point <= 0x10ffff) return { point, end: braced ? end + 1 : end };
  }
  return { point: CONTROLS.get(letter) ?? letter, end: at + 1 };
}

/** Hashes an escaped character as if the text had spelt it out. */
function hashPoint(hash: number, point: number): number {
  if (point < 0x80) return hashStep(hash, point);
  const units = codesOf(foldLookAlikes(String.fromCodePoint(point)));
  return units.reduce((sum, unit) => (isInvisible(unit) ? sum : hashStep(sum, unit)), hash);
}

function digitsAt(codes: Codes, from: number, to: number, base: number): { point: number; end: number } {
  let point = 0;
  let end = from;
  for (; end < to && digitOf(codes[end] ?? 0) < base; end++) point = point * base + digitOf(codes[end] ?? 0);
  return { point, end };
}
