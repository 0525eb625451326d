import { HASH_SEED, hashStep, isDigit, isEscapedSpace, isInvisible, isWordPart } from "./characters.js";
import { CONTROL_WORDS, DECLARATION_WORDS, DECLARATIVE_OPERATORS, VALUE_WORDS } from "./vocabulary.js";

/** `logic` is a control keyword or an operator that computes; `syntax` is one that a mere declaration may hold. */
export const KIND = { name: 1, number: 2, string: 3, logic: 4, syntax: 5, comment: 6 } as const;

/** Equal tokens have equal ids. An id is never 0. */
export type Emit = (id: number, start: number, end: number) => void;

const DROPPED = 0;
const STRING_PREFIX = /^(?:[bfru]|[bf]r|r[bf])$/i;
const RESERVED: ReadonlyMap<number, number> = new Map([
  ...reserve(CONTROL_WORDS, KIND.logic),
  ...reserve([...VALUE_WORDS, ...DECLARATIVE_OPERATORS], KIND.syntax),
  ...reserve(DECLARATION_WORDS, DROPPED),
]);

/**
 * Splits any text into tokens by rules that most languages share, in linear time. It need not be right about a
 * language, only consistent: an excerpt must lex as it does in its file. So a string ends on its line, and an opener
 * that nothing closes opens nothing. `; , ( ) { }` and declaration keywords are dropped, and quote styles are unified.
 */
export function lex(text: string, emit: Emit): void {
  const unclosed = new Map<string, number>();
  let at = 0;
  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (code <= 0x20) at += 1;
    else if (isWordPart(code)) at = lexWord(text, at, emit);
    else if (isSkipped(code)) at += 1;
    else if (isEscapedSpace(text, at)) at += 2;
    else {
      const end = mayOpenComment(code) ? commentEnd(text, at, unclosed) : at;
      if (end > at) {
        emit(KIND.comment, at, end);
        at = end;
      } else if (code === 0x22 || code === 0x27 || code === 0x60) at = lexString(text, at, unclosed, emit);
      else at = lexOperator(text, at, emit);
    }
  }
}

export function kindOf(id: number): number {
  return id & 7;
}

/** The id in the renamed channel, where all names are one symbol. */
export function renamedId(id: number): number {
  return kindOf(id) === KIND.name ? KIND.name : id;
}

function isSkipped(code: number): boolean {
  if (code >= 0x7f) return true;
  return code === 0x28 || code === 0x29 || code === 0x2c || code === 0x3b || code === 0x7b || code === 0x7d;
}

function mayOpenComment(code: number): boolean {
  return code === 0x2f || code === 0x23 || code === 0x2d || code === 0x22 || code === 0x27;
}

function lexWord(text: string, start: number, emit: Emit): number {
  const numeric = isDigit(text.charCodeAt(start));
  let hash = HASH_SEED;
  let end = start;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    if (
      (code >= 0x61 && code <= 0x7a) ||
      isWordPart(code) ||
      (numeric && code === 0x2e && isDigit(text.charCodeAt(end + 1)))
    ) {
      hash = hashStep(hash, code);
    } else if (!isInvisible(code)) break;
  }
  const kind = numeric ? KIND.number : (RESERVED.get(hash >> 2) ?? KIND.name);
  if (kind !== DROPPED) emit(idOf(hash, kind), start, end);
  // An apostrophe after a word opens no string, unless the word is a prefix as in f'…'.
  return text.charCodeAt(end) === 0x27 && isApostrophe(text, start, end, kind) ? end + 1 : end;
}

function isApostrophe(text: string, start: number, end: number, kind: number): boolean {
  return kind === KIND.name && !STRING_PREFIX.test(text.slice(start, end));
}

/** `unclosed` holds, for each closer, the offset up to which it is known to be missing. That keeps the time linear. */
function lexString(text: string, start: number, unclosed: Map<string, number>, emit: Emit): number {
  const quote = text.charAt(start);
  if (text.startsWith("```", start)) return start + 3;
  if (start < (unclosed.get(quote) ?? 0)) return start + 1;
  const closer = text.charCodeAt(start);
  let hash = HASH_SEED;
  let interpolating = false;
  let at = start + 1;
  for (; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === closer) {
      emit(idOf(hash, KIND.string), start, at + 1);
      return at + 1;
    }
    if (code === 0x5c) code = text.charCodeAt(++at);
    if (code === 0x0a || code === 0x0d) break;
    // Names inside `${…}` are left out, so that renaming them does not make another string.
    interpolating = interpolating ? code !== 0x7d : code === 0x7b && text.charCodeAt(at - 1) === 0x24;
    if (!(interpolating && isWordPart(code)) && !isInvisible(code)) hash = hashStep(hash, code);
  }
  unclosed.set(quote, at);
  return start + 1;
}

/** Returns `start` where no comment begins. A docstring counts as a comment. */
function commentEnd(text: string, start: number, unclosed: Map<string, number>): number {
  const [first, second] = [text[start], text[start + 1]];
  if (first === "/" && second === "*") {
    const before = text.charCodeAt(start - 1);
    const inGlob = isWordPart(before) || before === 0x2a || before === 0x2e;
    return inGlob ? start : blockEnd(text, start, "*/", unclosed);
  }
  if ((first === '"' || first === "'") && second === first && text[start + 2] === first) {
    return blockEnd(text, start, first.repeat(3), unclosed);
  }
  const toLineEnd =
    (first === "/" && second === "/" && text[start - 1] !== ":") ||
    (first === "#" && (second === "#" || text.charCodeAt(start + 1) <= 0x20)) ||
    (first === "-" && second === "-" && text[start + 2] === " " && !(text.charCodeAt(start - 1) > 0x20));
  if (!toLineEnd) return start;
  let end = start;
  while (end < text.length && text[end] !== "\n" && text[end] !== "\r") end++;
  return end;
}

function blockEnd(text: string, start: number, closer: string, unclosed: Map<string, number>): number {
  const found = unclosed.has(closer) ? -1 : text.indexOf(closer, start + closer.length);
  if (found >= 0) return found + closer.length;
  unclosed.set(closer, text.length);
  return start;
}

/** A character or its double, with up to two `=`; an arrow; or an escape in a regular expression. */
function lexOperator(text: string, start: number, emit: Emit): number {
  const first = text.charAt(start);
  const second = text.charAt(start + 1);
  let end = start + 1;
  if (first === "\\") end += text.charCodeAt(end) > 0x20 ? 1 : 0;
  else if (second === ">" && (first === "=" || first === "-")) end += 1;
  else if (first !== "[" && first !== "]") {
    if (second === first) end += 1;
    while (end < start + 3 && text[end] === "=") end += 1;
  }
  const hash = hashOf(text, start, end);
  emit(idOf(hash, RESERVED.get(hash >> 2) ?? KIND.logic), start, end);
  return end;
}

function idOf(hash: number, kind: number): number {
  return ((hash ^ (hash >>> 29)) << 3) | kind;
}

function hashOf(text: string, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let at = start; at < end; at++) hash = hashStep(hash, text.charCodeAt(at));
  return hash;
}

/** Keys are cut to 30 bits, which V8 stores without allocating. */
function reserve(words: readonly string[], kind: number): [number, number][] {
  return words.map((word) => [hashOf(word, 0, word.length) >> 2, kind]);
}
