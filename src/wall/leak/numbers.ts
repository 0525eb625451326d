import { hashStep, isDigit, isInvisible, isWordPart } from "./characters.js";
import type { Codes } from "./tokens.js";

const [SINGLE, PLUS, MINUS, DOT, ZERO, LETTER_E, LETTER_P, LETTER_X] = [0x27, 0x2b, 0x2d, 0x2e, 0x30, 0x65, 0x70, 0x78];
const LONGEST = 400;
const SUFFIX = "(?:u?l{0,2}|l{1,2}u|[fdn]|[iuf](?:8|16|32|64|128|size))$";
const WHOLE = new RegExp(`^(0x[\\da-f]+|0b[01]+|0o[0-7]+)${SUFFIX}`);
const OLD_OCTAL = /^0([0-7]+)u?l{0,2}$/;
const DECIMAL = new RegExp(`^((?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d+)?)${SUFFIX}`);
const HEX_FLOAT = /^0x([\da-f]*)\.?([\da-f]*)p([+-]?\d+)[fdl]?$/;
const FLOAT = new Float64Array(1);
const FLOAT_HALVES = new Int32Array(FLOAT.buffer);

/** Where the word that starts with a digit, or with a point before one, ends. */
export function numberEnd(codes: Codes, start: number, to: number): number {
  const exponent = ((codes[start + 1] ?? 0) | 0x20) === LETTER_X ? LETTER_P : LETTER_E;
  let end = start + 1;
  for (; end < to; end++) {
    const code = codes[end] ?? 0;
    if (isWordPart(code)) continue;
    const next = end + 1 < to ? (codes[end + 1] ?? 0) : 0;
    if (code === DOT) {
      const inFloat = isDigit(next) || (exponent === LETTER_P && digitOf(next) < 16);
      const beforeExponent = (next | 0x20) === LETTER_E && end + 2 < to && isDigit(codes[end + 2] ?? 0);
      if (!inFloat && !beforeExponent) return next === DOT || isWordPart(next) ? end : end + 1;
    } else if (code === PLUS || code === MINUS) {
      if (((codes[end - 1] ?? 0) | 0x20) !== exponent || !isDigit(next)) break;
    } else if (code === SINGLE ? !isDigit(next) : !isInvisible(code)) break;
  }
  return end;
}

/** In any base, with any separators and type suffix. NaN for a word such as `10px` or `1.2.3`. */
export function numberValue(codes: Codes, start: number, end: number): number {
  const isHex = end - start > 2 && codes[start] === ZERO && codes[start + 1] === LETTER_X;
  if (end - start <= 14 && (isHex || codes[start] !== ZERO || end - start === 1)) {
    const base = isHex ? 16 : 10;
    let value = 0;
    let at = isHex ? start + 2 : start;
    for (; at < end && digitOf(codes[at] ?? 0) < base; at++) value = value * base + digitOf(codes[at] ?? 0);
    if (at === end) return value;
  }
  if (end - start > LONGEST) return Number.NaN;
  let bare = "";
  for (let at = start; at < end; at++) {
    const code = codes[at] ?? 0;
    if (code !== 0x5f && code !== SINGLE && !isInvisible(code)) bare += String.fromCharCode(code);
  }
  return valueOfBare(bare.toLowerCase());
}

/** Past 2^53 only the leading bits count, so that a negative 64-bit number can be wrapped without exact arithmetic. */
export function hashOfNumber(value: number): number {
  const whole = value | 0;
  if (whole === value) return hashStep(0x5bd1e995, whole);
  FLOAT[0] = value > 2 ** 53 && value <= 2 ** 64 ? Math.fround(value) : value;
  const high = hashStep(0x2545f491, FLOAT_HALVES[1] ?? 0);
  const mixed = hashStep(high ^ (high >>> 15), FLOAT_HALVES[0] ?? 0);
  return mixed ^ (mixed >>> 15);
}

/** The value of a digit of any base up to 16, and 16 for anything else. */
export function digitOf(code: number): number {
  if (isDigit(code)) return code - ZERO;
  const letter = code | 0x20;
  return letter >= 0x61 && letter <= 0x66 ? letter - 0x57 : 16;
}

function valueOfBare(bare: string): number {
  const octal = OLD_OCTAL.exec(bare)?.[1];
  if (octal) return Number(`0o${octal}`);
  const digits = (DECIMAL.exec(bare) ?? WHOLE.exec(bare))?.[1];
  if (digits) return Number(digits);
  const [, whole, fraction = "", power] = HEX_FLOAT.exec(bare) ?? [];
  return Number(`0x${whole}${fraction}`) * 2 ** (Number(power) - 4 * fraction.length);
}
