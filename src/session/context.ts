import type { Entry, Transcript } from "./transcript.js";

/** No server states its model's window. This leaves room for a reply in one of 200,000 tokens. */
const COMPACT_AT_TOKENS = 160_000;
/** A smaller window shows itself by overflowing once. From then on, this share of the size that overflowed is the limit. */
const SHARE_OF_OVERFLOW = 0.75;
const LEAST_LIMIT_TOKENS = 4000;
const CHARS_PER_TOKEN = 3;
const MAX_IDLE_CONVERSATIONS = 3;

export function isFull(transcript: Transcript): boolean {
  const last = transcript.entries.findLast((entry) => entry.type !== "discarded" || entry.ending !== "broken");
  return last?.type === "discarded" && last.ending === "context-full";
}

/** Whether the next request comes near the end of the model's window, and a fresh conversation would make room. */
export function isNearlyFull({ entries }: Transcript, model: string): boolean {
  let limit = COMPACT_AT_TOKENS;
  let tokens = 0;
  let opening: number | undefined;
  for (const entry of entries) {
    if (entry.type === "restart") [tokens, opening] = [0, undefined];
    else if (entry.type === "result") tokens += entry.text.length / CHARS_PER_TOKEN;
    else if (entry.type === "reply" && entry.billing) {
      const { input, cacheRead, cacheWrite, output } = entry.billing.usage;
      opening ??= input + cacheRead + cacheWrite;
      tokens = input + cacheRead + cacheWrite + output;
    } else if (isOverflowOf(model, entry) && tokens * SHARE_OF_OVERFLOW >= LEAST_LIMIT_TOKENS) {
      limit = Math.min(limit, tokens * SHARE_OF_OVERFLOW);
    }
  }
  return opening !== undefined && opening <= limit / 2 && tokens >= limit;
}

function isOverflowOf(model: string, entry: Entry): boolean {
  return entry.type === "discarded" && entry.ending === "context-full" && entry.billing.model === model;
}

/** Progress is a call that succeeds and was never made before. This conversation and several before it have had none. */
export function makesNoProgress({ entries, exchanges }: Transcript): boolean {
  const made = new Set<string>();
  let latest: Entry | undefined;
  for (const { call, result } of exchanges) {
    const key = `${call.name} ${call.arguments}`;
    if (result.outcome !== "ok" || made.has(key)) continue;
    made.add(key);
    latest = result;
  }
  const restarts = entries.slice(latest ? entries.indexOf(latest) : 0).filter(({ type }) => type === "restart");
  return restarts.length >= MAX_IDLE_CONVERSATIONS;
}
