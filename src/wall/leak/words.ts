import { HASH_SEED, hashStep, isDigit, isEscapedSpace, isInvisible, isUnspaced, isWordPart } from "./characters.js";
import type { Emit } from "./lexer.js";

/** The low bit of a word's id: only spaces or emphasis part it from the word before, as in a sentence. */
export const FOLLOWS_ON = 1;

/** Emits the words of any text, whatever their case, without numbers, URLs and doc tags. */
export function lexWords(text: string, emit: Emit): void {
  let followsOn = false;
  let at = 0;
  while (at < text.length) {
    const first = text.charCodeAt(at);
    if (first <= 0x20) {
      at++;
      continue;
    }
    if (!isWordPart(first)) {
      followsOn &&= first === 0x2a || first === 0x60 || first === 0xa0;
      at += first === 0x5c && isEscapedSpace(text, at) ? 2 : 1;
      continue;
    }
    const start = at++;
    let hash = hashStep(HASH_SEED, lowerCase(first));
    const limit = isUnspaced(first) ? at : text.length;
    for (; at < limit; at++) {
      const code = text.charCodeAt(at);
      if (code >= 0x61 && code <= 0x7a) hash = hashStep(hash, code);
      else if (isWordPart(code) && !isUnspaced(code)) hash = hashStep(hash, lowerCase(code));
      else if (!isInvisible(code)) break;
    }
    if (at < text.length && text.charCodeAt(at) === 0x3a && text.startsWith("://", at)) at = urlEnd(text, at);
    else if (!isDigit(first) && (start === 0 || text.charCodeAt(start - 1) !== 0x40)) {
      emit((hash << 2) | 2 | (followsOn ? FOLLOWS_ON : 0), start, at);
      followsOn = true;
    }
  }
}

/** The id by which words are compared. */
export function wordId(id: number): number {
  return id & ~FOLLOWS_ON;
}

function lowerCase(code: number): number {
  if (code < 0x80) return code | 0x20;
  return code < 0x2000 ? String.fromCharCode(code).toLowerCase().charCodeAt(0) : code;
}

function urlEnd(text: string, from: number): number {
  let end = from;
  while (text.charCodeAt(end) > 0x20 && !"\"'`)>".includes(text.charAt(end))) end++;
  return end;
}
