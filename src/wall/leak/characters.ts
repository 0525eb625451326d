export const HASH_SEED = 0x811c9dc5 | 0;

/** One step of FNV-1a. Tokens are interned as their hashes, so no stream holds a string. */
export function hashStep(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** A letter, digit or underscore. Beyond ASCII, all that lies outside the blocks of punctuation and symbols. */
export function isWordPart(code: number): boolean {
  if (code < 0x80) return ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || isDigit(code) || code === 0x5f;
  return (code >= 0xc0 && code < 0x2000) || (code >= 0x3040 && code < 0xd800);
}

/** Kana and Han, which are written without spaces. */
export function isUnspaced(code: number): boolean {
  return code >= 0x3040 && code < 0xa000;
}

/** Soft hyphens and zero-width characters, which must not split a word. */
export function isInvisible(code: number): boolean {
  return code === 0xad || (code >= 0x200b && code <= 0x200f) || code === 0x2060 || code === 0xfeff;
}

/** Whether a written `\n`, `\r` or `\t` starts here. */
export function isEscapedSpace(text: string, at: number): boolean {
  if (text.charCodeAt(at) !== 0x5c) return false;
  const next = text[at + 1];
  return next === "n" || next === "r" || next === "t";
}
