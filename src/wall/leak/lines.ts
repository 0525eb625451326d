import { HASH_SEED, hashStep } from "./characters.js";
import type { Emit } from "./lexer.js";

/** Emits each line that is not blank as one token, whatever its indentation. */
export function lexLines(text: string, emit: Emit): void {
  for (let next = 0; next < text.length; ) {
    let start = next;
    next = text.indexOf("\n", start) + 1 || text.length;
    let end = next;
    while (start < end && text.charCodeAt(start) <= 0x20) start++;
    while (start < end && text.charCodeAt(end - 1) <= 0x20) end--;
    let hash = HASH_SEED;
    for (let at = start; at < end; at++) hash = hashStep(hash, text.charCodeAt(at));
    if (start < end) emit((hash << 1) | 1, start, end);
  }
}
