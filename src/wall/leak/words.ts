import { escapesSpace, HASH_SEED, hashStep, isDigit, isInvisible, isUnspaced, isWordPart } from "./characters.js";
import type { Codes, Tokens } from "./tokens.js";

/** The low bit of a word's id: only spaces or emphasis part it from the word before, as in a sentence. */
export const FOLLOWS_ON = 1;

const ENDS_URL = new Set([..."\"'`)>"].map((character) => character.charCodeAt(0)));

/** The words of any text, whatever their case, without numbers, URLs and doc tags. */
export function lexWords(codes: Codes, from: number, to: number, tokens: Tokens): void {
  let followsOn = 0;
  let at = from;
  while (at < to) {
    const first = codes[at] ?? 0;
    if (!isWordPart(first)) {
      if (first > 0x20 && first !== 0x2a && first !== 0x60 && first !== 0xa0) followsOn = 0;
      at += first === 0x5c && at + 1 < to && escapesSpace(codes[at + 1] ?? 0) ? 2 : 1;
      continue;
    }
    const start = at++;
    let hash = hashStep(HASH_SEED, first < 0x80 ? first | 0x20 : lowerCase(first));
    const limit = isUnspaced(first) ? at : to;
    for (; at < limit; at++) {
      const code = codes[at] ?? 0;
      if (code < 0x80) {
        if (!isWordPart(code)) break;
        hash = hashStep(hash, code | 0x20);
      } else if (isWordPart(code) && !isUnspaced(code)) hash = hashStep(hash, lowerCase(code));
      else if (!isInvisible(code)) break;
    }
    if (at + 2 < to && codes[at] === 0x3a && codes[at + 1] === 0x2f && codes[at + 2] === 0x2f)
      at = urlEnd(codes, at, to);
    else if (!isDigit(first) && (start === from || codes[start - 1] !== 0x40)) {
      tokens.add((hash << 2) | 2 | followsOn, start, at);
      followsOn = FOLLOWS_ON;
    }
  }
}

/** The ids by which words are compared. */
export function wordIds(ids: Int32Array): Int32Array {
  const plain = ids.slice();
  for (let at = 0; at < plain.length; at++) plain[at] = (plain[at] ?? 0) & ~FOLLOWS_ON;
  return plain;
}

function lowerCase(code: number): number {
  return code < 0x2000 ? String.fromCharCode(code).toLowerCase().charCodeAt(0) : code;
}

function urlEnd(codes: Codes, from: number, to: number): number {
  let end = from;
  while (end < to && (codes[end] ?? 0) > 0x20 && !ENDS_URL.has(codes[end] ?? 0)) end++;
  return end;
}
