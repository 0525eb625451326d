import { HASH_SEED, hashStep } from "./characters.js";
import type { Codes, Tokens } from "./tokens.js";

/** Each line that is not blank is one token, whatever its indentation. */
export function lexLines(codes: Codes, from: number, to: number, tokens: Tokens): void {
  for (let next = from; next < to; ) {
    let start = next;
    next = Math.min(to, codes.indexOf(0x0a, start) + 1 || to);
    let end = next;
    while (start < end && (codes[start] ?? 0) <= 0x20) start++;
    while (start < end && (codes[end - 1] ?? 0) <= 0x20) end--;
    let hash = HASH_SEED;
    for (let at = start; at < end; at++) hash = hashStep(hash, codes[at] ?? 0);
    if (start < end) tokens.add((hash << 1) | 1, start, end);
  }
}
