import { isDigit, isWordPart } from "./characters.js";
import { KIND, kindOf, numberId } from "./lexer.js";
import { digitOf, numberEnd, numberValue } from "./numbers.js";
import { escapeAt } from "./strings.js";
import type { Codes, Tokens } from "./tokens.js";

/** Stands before and after a second reading. No token of an index has this id, so no run passes it. */
export const ASIDE = KIND.comment;

/** A table has this many literals, with at most `GAP` other tokens between one and the next. */
const LEAST = 12;
const GAP = 4;
/** A string of this many characters may be a table by itself. */
const PACKED = 24;
const GLANCE = 12;
/** A key that comes again within so many keys names a field of the rows, and is no value. */
const FIELDS = 8;
const [SPACE, COMMA, MINUS, COLON, BACKSLASH] = [0x20, 0x2c, 0x2d, 0x3a, 0x5c];

/** `number` is NaN for a string. */
type Value = { id: number; number: number; start: number; end: number };

/**
 * Adds a second reading of each table among the tokens from `first` on: its values alone, without brackets, casts and
 * field names. Characters and packed bytes are numbers there, and negative numbers are unsigned. So a table matches
 * itself as another language would write it, while the first reading still matches a short excerpt as it stands.
 */
export function addTables(codes: Codes, tokens: Tokens, first: number): void {
  const { ids, starts, ends, length } = tokens;
  let from = first;
  let last = first;
  let literals = 0;
  for (let at = first; at < length; at++) {
    const kind = kindOf(ids[at] ?? 0);
    if (kind !== KIND.number && kind !== KIND.string) continue;
    if (literals === 0 || at - last > GAP + 1) {
      if (literals >= LEAST) addTable(codes, tokens, Math.max(first, from - 2), last + 1);
      from = at;
      literals = 0;
    }
    last = at;
    const start = starts[at] ?? 0;
    literals += kind === KIND.string && (ends[at] ?? 0) - start > PACKED && mayBePacked(codes, start + 1) ? LEAST : 1;
  }
  if (literals >= LEAST) addTable(codes, tokens, Math.max(first, from - 2), last + 1);
}

function addTable(codes: Codes, tokens: Tokens, from: number, to: number): void {
  // Any two programs may count alike.
  const values = valuesOf(codes, tokens, from, to).filter(({ number }, at, all) => all[at - 1]?.number !== number - 1);
  const [first] = values;
  if (!first || values.length < LEAST) return;
  const offset = to - values.length;
  if (offset >= from && values.every(({ id }, at) => id === tokens.ids[offset + at])) return;
  tokens.add(ASIDE, first.start, first.end);
  for (const { id, start, end } of values) tokens.add(id, start, end);
  const last = values.at(-1) ?? first;
  tokens.add(ASIDE, last.start, last.end);
}

function valuesOf(codes: Codes, { ids, starts, ends }: Tokens, from: number, to: number): Value[] {
  const values: Value[] = [];
  const keys: number[] = [];
  let unpacking = false;
  for (let at = from; at < to; at++) {
    const id = ids[at] ?? 0;
    const start = starts[at] ?? 0;
    const end = ends[at] ?? 0;
    const kind = kindOf(id);
    if (kind === KIND.number) values.push(numberAt(codes, start, end, id));
    if (kind !== KIND.name && kind !== KIND.string) continue;
    const asString = id - kind + KIND.string;
    if (codes[end] === COLON && codes[end + 1] !== COLON) {
      const isField = keys.includes(asString);
      if (keys.push(asString) > FIELDS) keys.shift();
      if (isField) continue;
    } else if (kind === KIND.name) continue;
    const inside: Value[] = kind === KIND.string ? unpacked(codes, start + 1, end - 1, unpacking) : [];
    unpacking = inside.length > 1;
    if (inside.length === 0) values.push({ id: asString, number: Number.NaN, start, end });
    for (const value of inside) values.push(value);
  }
  return values;
}

/** A negative number is read as the narrowest unsigned type would hold it. */
function numberAt(codes: Codes, start: number, end: number, id: number): Value {
  const number = numberValue(codes, start, end);
  if (Number.isNaN(number)) return { id, number, start, end };
  const isNegative = codes[start - 1] === MINUS && !isWordPart(codes[start - 2] ?? 0) && number > 0;
  if (!isNegative) return numeric(number, start, end);
  const bits = Number.isInteger(number) && [8, 16, 32, 64].find((width) => number <= 2 ** (width - 1));
  return numeric((bits ? 2 ** bits : 0) - number, start, end);
}

function numeric(number: number, start: number, end: number): Value {
  return { id: numberId(number), number, start, end };
}

/** The numbers that the inside of a string stands for, or none if it is text. `continued`: the string before was packed. */
function unpacked(codes: Codes, from: number, to: number, continued: boolean): Value[] {
  const isEscaped = backslashIn(codes, from, to) >= 0;
  if (!isEscaped && to - from > 2) return hexBytes(codes, from, to) ?? listedNumbers(codes, from, to) ?? [];
  const points: Value[] = [];
  for (let at = from; at < to; ) {
    const { point, end } = codes[at] === BACKSLASH ? escapeAt(codes, at, to) : { point: codes[at] ?? 0, end: at + 1 };
    points.push(numeric(point, at, end));
    at = end;
  }
  const isBinary = ({ number }: Value) =>
    number < 7 || (number > 13 && number < 27) || (number >= 0x7f && number < 0xa0);
  const allEscaped = points.length >= 8 && to - from >= 4 * points.length;
  if (points.length === 1 || allEscaped || (continued && isEscaped) || points.some(isBinary)) return points;
  return listedNumbers(codes, from, to) ?? [];
}

function hexBytes(codes: Codes, from: number, to: number): Value[] | undefined {
  if (to - from < PACKED || (to - from) % 2 === 1) return undefined;
  const bytes: Value[] = [];
  for (let at = from; at < to; at += 2) {
    const high = digitOf(codes[at] ?? 0);
    const low = digitOf(codes[at + 1] ?? 0);
    if (high === 16 || low === 16) return undefined;
    bytes.push(numeric(16 * high + low, at, at + 2));
  }
  return bytes;
}

function listedNumbers(codes: Codes, from: number, to: number): Value[] | undefined {
  const numbers: Value[] = [];
  for (let at = from; at < to; ) {
    const code = codes[at] ?? 0;
    if (code === SPACE || code === COMMA || code === MINUS) at++;
    else if (isDigit(code)) {
      const value = numberAt(codes, at, numberEnd(codes, at, to), 0);
      if (Number.isNaN(value.number)) return undefined;
      numbers.push(value);
      at = value.end;
    } else return undefined;
  }
  return numbers;
}

/** A quick look at a string's first few characters: they are digits, or hold an escape by number. */
function mayBePacked(codes: Codes, from: number): boolean {
  const first = codes[from] ?? 0;
  if (isDigit(first) || first === MINUS) return true;
  let at = from;
  while (at < from + GLANCE && digitOf(codes[at] ?? 0) < 16) at++;
  if (at === from + GLANCE) return true;
  at = backslashIn(codes, at, from + GLANCE);
  const next = at < 0 ? 0 : (codes[at + 1] ?? 0);
  return next === 0x78 || next === 0x75 || isDigit(next);
}

function backslashIn(codes: Codes, from: number, to: number): number {
  for (let at = from; at < to; at++) if (codes[at] === BACKSLASH) return at;
  return -1;
}
