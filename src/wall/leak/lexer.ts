import { escapesSpace, HASH_SEED, hashStep, isDigit, isInvisible, isWordPart } from "./characters.js";
import { hashOfNumber, numberEnd, numberValue } from "./numbers.js";
import { hashOfString } from "./strings.js";
import { type Codes, codesOf, type Tokens } from "./tokens.js";
import { CONTROL_WORDS, DECLARATION_WORDS, DECLARATIVE_OPERATORS, SAME_VALUES, VALUE_WORDS } from "./vocabulary.js";

/** `logic` is a control keyword or an operator that computes; `syntax` is one that a mere declaration may hold. */
export const KIND = { name: 1, number: 2, string: 3, logic: 4, syntax: 5, comment: 6 } as const;

const DROPPED = 0;
/** A word that has the id of another language's word for its value. */
const RESPELT = 7;
const RESERVED: ReadonlyMap<number, number> = new Map([
  ...reserve(CONTROL_WORDS, KIND.logic),
  ...reserve([...VALUE_WORDS, ...DECLARATIVE_OPERATORS], KIND.syntax),
  ...reserve(DECLARATION_WORDS, DROPPED),
  ...reserve(Object.keys(SAME_VALUES), RESPELT),
]);
const RESPELT_IDS: ReadonlyMap<number, number> = new Map(
  Object.entries(SAME_VALUES).map(([word, usual]) => [hashOfWord(word) >> 2, idOf(hashOfWord(usual), KIND.syntax)]),
);
/** By the low bits of a key: the one reserved key that has them, or `SEVERAL`. It spares most words the map. */
const SLOTS = 4096;
const SEVERAL = -1;
const SLOT_KEYS = new Int32Array(SLOTS);
const SLOT_KINDS = new Int8Array(SLOTS);
for (const [key, kind] of RESERVED) {
  const slot = key & (SLOTS - 1);
  SLOT_KINDS[slot] = SLOT_KEYS[slot] === 0 ? kind : SEVERAL;
  SLOT_KEYS[slot] = key;
}

const [NEWLINE, RETURN, SPACE, DOUBLE, HASH, SINGLE] = [0x0a, 0x0d, 0x20, 0x22, 0x23, 0x27];
const [STAR, MINUS, DOT, SLASH, COLON, EQUALS, GREATER] = [0x2a, 0x2d, 0x2e, 0x2f, 0x3a, 0x3d, 0x3e];
const [OPEN_SQUARE, BACKSLASH, CLOSE_SQUARE, BACKTICK, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5c, 0x5d, 0x60, 0x7b, 0x7d];
const STRING_PREFIX = /^(?:[bfruBFRUL]|[bfBF][rR]|[rR][bfBF]|u8)$/;
/** What may follow a value, and never follows a docstring. */
const AFTER_VALUE = new Set(codesOf(",;)]}"));
const MOST_HASHES = 3;

/**
 * Splits any text into tokens by rules that most languages share, in linear time. It need not be right about a
 * language, only consistent: an excerpt must lex as it does in its file. So a string ends on its line, and an opener
 * that nothing closes opens nothing. `; , ( ) { }` and declaration keywords are dropped, and a literal
 * has the id of its value, however it is spelt.
 */
export function lex(codes: Codes, from: number, to: number, tokens: Tokens): void {
  const cursor = new Cursor(codes, from, to, tokens);
  let at = from;
  while (at < to) {
    const code = codes[at] ?? 0;
    if (code <= SPACE) at += 1;
    else if (isWordPart(code)) at = isDigit(code) ? cursor.number(at) : cursor.word(at);
    else if (isSkipped(code)) at += 1;
    else at = cursor.symbol(at, code);
  }
}

export function kindOf(id: number): number {
  return id & 7;
}

export function numberId(value: number): number {
  return idOf(hashOfNumber(value), KIND.number);
}

/** The id in the renamed channel, where all names are one symbol. */
export function renamedId(id: number): number {
  return kindOf(id) === KIND.name ? KIND.name : id;
}

export function renamedIds(ids: Int32Array): Int32Array {
  const renamed = ids.slice();
  for (let at = 0; at < renamed.length; at++) renamed[at] = renamedId(renamed[at] ?? 0);
  return renamed;
}

/** Each method adds the token at an offset, if there is one, and returns the offset after it. */
class Cursor {
  private readonly codes: Codes;
  private readonly from: number;
  private readonly to: number;
  private readonly tokens: Tokens;
  /** For each closer, the offset up to which it is known to be missing. That keeps the time linear. */
  private readonly unclosed = new Map<number, number>();

  constructor(codes: Codes, from: number, to: number, tokens: Tokens) {
    this.codes = codes;
    this.from = from;
    this.to = to;
    this.tokens = tokens;
  }

  word(start: number): number {
    const { codes, to } = this;
    let hash = HASH_SEED;
    let end = start;
    for (; end < to; end++) {
      const code = codes[end] ?? 0;
      if (isWordPart(code)) hash = hashStep(hash, code);
      else if (code < 0x80 || !isInvisible(code)) break;
    }
    const next = this.at(end);
    if ((next === SINGLE || next === DOUBLE || next === HASH) && this.isStringPrefix(start, end)) {
      if (next !== HASH) return end;
      let quote = end;
      while (quote < end + MOST_HASHES && this.at(quote) === HASH) quote++;
      if (this.at(quote) === DOUBLE) return this.string(quote, DOUBLE, quote - end);
    }
    const kind = kindOfHash(hash, KIND.name);
    if (kind === RESPELT) this.tokens.add(RESPELT_IDS.get(hash >> 2) ?? KIND.syntax, start, end);
    else if (kind !== DROPPED) this.tokens.add(idOf(hash, kind), start, end);
    // An apostrophe after a name opens no string.
    return next === SINGLE && kind === KIND.name ? end + 1 : end;
  }

  number(start: number): number {
    const { codes } = this;
    const end = numberEnd(codes, start, this.to);
    const value = numberValue(codes, start, end);
    this.tokens.add(Number.isNaN(value) ? idOf(hashOf(codes, start, end), KIND.number) : numberId(value), start, end);
    return end;
  }

  symbol(start: number, first: number): number {
    if (first === BACKSLASH && escapesSpace(this.at(start + 1))) return start + 2;
    if (first === DOT && isDigit(this.at(start + 1)) && this.opensValue(start)) return this.number(start);
    const mayComment = first === SLASH || first === HASH || first === MINUS || first === DOUBLE || first === SINGLE;
    const end = mayComment ? this.commentEnd(start, first) : start;
    if (end > start) {
      if ((first === DOUBLE || first === SINGLE) && this.isValueOnOneLine(start, end))
        this.addString(start + 2, end - 2);
      else this.tokens.add(KIND.comment, start, end);
      return end;
    }
    return first === DOUBLE || first === SINGLE || first === BACKTICK
      ? this.string(start, first, 0)
      : this.operator(start, first);
  }

  /** Zero outside the text. */
  private at(offset: number): number {
    return offset >= this.from && offset < this.to ? (this.codes[offset] ?? 0) : 0;
  }

  private isStringPrefix(start: number, end: number): boolean {
    return end - start <= 2 && STRING_PREFIX.test(String.fromCharCode(...this.codes.subarray(start, end)));
  }

  /** Whether a point here starts a fraction, and is not that of `pair.0`. */
  private opensValue(start: number): boolean {
    const before = this.at(start - 1);
    return !isWordPart(before) && before !== 0x29 && before !== CLOSE_SQUARE;
  }

  private isValueOnOneLine(start: number, end: number): boolean {
    const isAssigned = this.at(start - (this.at(start - 1) === SPACE ? 2 : 1)) === EQUALS;
    return (isAssigned || AFTER_VALUE.has(this.at(end))) && !this.codes.subarray(start, end).includes(NEWLINE);
  }

  /** `hashes` is for Rust's raw strings, whose closing quote has as many `#` after it. */
  private string(start: number, quote: number, hashes: number): number {
    if (quote === BACKTICK && this.at(start + 1) === quote && this.at(start + 2) === quote) return start + 3;
    const closer = quote + (hashes << 8);
    if (start < (this.unclosed.get(closer) ?? 0)) return start + 1;
    const { codes, to } = this;
    let at = start + 1;
    for (; at < to; at++) {
      let code = codes[at] ?? 0;
      if (code === quote && (hashes === 0 || (this.at(at + 1) === HASH && this.at(at + hashes) === HASH))) {
        this.addString(start, at + 1);
        return at + 1 + hashes;
      }
      if (code === BACKSLASH && hashes === 0) code = this.at(++at);
      if (code === NEWLINE || code === RETURN) break;
    }
    this.unclosed.set(closer, at);
    return start + 1;
  }

  /** A string's token has one quote at each end. */
  private addString(start: number, end: number): void {
    this.tokens.add(idOf(hashOfString(this.codes, start + 1, end - 1), KIND.string), start, end);
  }

  /** Returns `start` where no comment begins. A docstring counts as a comment. */
  private commentEnd(start: number, first: number): number {
    const before = this.at(start - 1);
    const second = this.at(start + 1);
    const third = this.at(start + 2);
    if (first === SLASH && second === STAR) {
      const inGlob = isWordPart(before) || before === STAR || before === DOT;
      return inGlob ? start : this.blockEnd(start, STAR, SLASH, 2);
    }
    if ((first === DOUBLE || first === SINGLE) && second === first && third === first)
      return this.blockEnd(start, first, first, 3);
    const toLineEnd =
      (first === SLASH && second === SLASH && before !== COLON) ||
      (first === HASH && (second === HASH || (second <= SPACE && start + 1 < this.to))) ||
      (first === MINUS && second === MINUS && third === SPACE && before <= SPACE);
    const { codes, to } = this;
    let end = start;
    while (toLineEnd && end < to && codes[end] !== NEWLINE && codes[end] !== RETURN) end++;
    return end;
  }

  /** The closer is `lead`, then `rest` up to its length. */
  private blockEnd(start: number, lead: number, rest: number, length: number): number {
    const { codes, to } = this;
    const key = -lead;
    for (let at = this.unclosed.has(key) ? to : start + length; at + length <= to; at++) {
      if (codes[at] === lead && codes[at + 1] === rest && codes[at + length - 1] === rest) return at + length;
    }
    this.unclosed.set(key, to);
    return start;
  }

  /** A character or its double, with up to two `=`; an arrow; or an escape in a regular expression. */
  private operator(start: number, first: number): number {
    const second = this.at(start + 1);
    let end = start + 1;
    if (first === BACKSLASH) end += second > SPACE ? 1 : 0;
    else if (second === GREATER && (first === EQUALS || first === MINUS)) end += 1;
    else if (first !== OPEN_SQUARE && first !== CLOSE_SQUARE) {
      if (second === first) end += 1;
      while (end < start + 3 && this.at(end) === EQUALS) end += 1;
    }
    const hash = hashOf(this.codes, start, end);
    this.tokens.add(idOf(hash, kindOfHash(hash, KIND.logic)), start, end);
    return end;
  }
}

function isSkipped(code: number): boolean {
  if (code >= 0x7f) return true;
  return (
    code === 0x28 || code === 0x29 || code === 0x2c || code === 0x3b || code === OPEN_BRACE || code === CLOSE_BRACE
  );
}

function kindOfHash(hash: number, unreserved: number): number {
  const key = hash >> 2;
  const kind = SLOT_KINDS[key & (SLOTS - 1)] ?? SEVERAL;
  if (kind === SEVERAL) return RESERVED.get(key) ?? unreserved;
  return SLOT_KEYS[key & (SLOTS - 1)] === key ? kind : unreserved;
}

function idOf(hash: number, kind: number): number {
  return ((hash ^ (hash >>> 29)) << 3) | kind;
}

function hashOf(codes: Codes, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let at = start; at < end; at++) {
    const code = codes[at] ?? 0;
    if (code < 0x80 || !isInvisible(code)) hash = hashStep(hash, code);
  }
  return hash;
}

function hashOfWord(word: string): number {
  return hashOf(codesOf(word), 0, word.length);
}

/** Keys are cut to 30 bits, which V8 stores without allocating. */
function reserve(words: readonly string[], kind: number): [number, number][] {
  return words.map((word) => [hashOfWord(word) >> 2, kind]);
}
