export const HASH_SEED = 0x811c9dc5 | 0;

/** One step of FNV-1a. Tokens are interned as their hashes, so no stream holds a string. */
export function hashStep(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

/** A letter, digit or underscore. Beyond ASCII, all that lies outside the blocks of punctuation and symbols. */
const WORD_PARTS = new Uint8Array(0x10000)
  .fill(1, 0x30, 0x3a)
  .fill(1, 0x41, 0x5b)
  .fill(1, 0x5f, 0x60)
  .fill(1, 0x61, 0x7b)
  .fill(1, 0xc0, 0x2000)
  .fill(1, 0x3040, 0xd800);

export function isWordPart(code: number): boolean {
  return WORD_PARTS[code] === 1;
}

/** Kana and Han, which are written without spaces. */
export function isUnspaced(code: number): boolean {
  return code >= 0x3040 && code < 0xa000;
}

/** Soft hyphens and zero-width characters, which must not split a word. */
export function isInvisible(code: number): boolean {
  return code === 0xad || (code >= 0x200b && code <= 0x200f) || code === 0x2060 || code === 0xfeff;
}

/** Whether this letter after a backslash writes white space: `\n`, `\r` or `\t`. */
export function escapesSpace(code: number): boolean {
  return code === 0x6e || code === 0x72 || code === 0x74;
}
