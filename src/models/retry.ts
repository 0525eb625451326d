import { setTimeout as sleep } from "node:timers/promises";
import { diagnose } from "./faults.js";
import { ModelError, type ModelRequest } from "./model.js";
import type { Endpoint } from "./protocol.js";

const LONGEST_BACKOFF_SECONDS = 60;
const LONGEST_WAIT_SECONDS = 600;

/** Rejects with a `ModelError` once trying again is of no use, or with the signal's reason. */
export async function withRetries<T>(
  send: (signal: AbortSignal) => Promise<T>,
  { signal, onWait }: Pick<ModelRequest, "signal" | "onWait">,
  endpoint: Endpoint,
): Promise<T | "context-full"> {
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await withOwnSignal(send, signal);
    } catch (error) {
      signal?.throwIfAborted();
      const fault = diagnose(error, endpoint);
      if (fault.kind === "overflow") return "context-full";
      if (fault.kind === "lasting") throw fault.error;
      const seconds = fault.retryAfterSeconds ?? backoffSeconds(attempt);
      if (seconds > LONGEST_WAIT_SECONDS) {
        throw unavailable(endpoint, `asks for a wait of ${Math.ceil(seconds / 60)} minutes: ${fault.reason}`);
      }
      if (attempt >= fault.attempts) throw unavailable(endpoint, `failed on attempt ${attempt}: ${fault.reason}`);
      onWait?.({ seconds, attempt, reason: fault.reason });
      await sleep(seconds * 1000, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

/** An SDK may leave a listener on each signal it is given, and the caller's lasts for the whole run. */
async function withOwnSignal<T>(send: (signal: AbortSignal) => Promise<T>, outer?: AbortSignal): Promise<T> {
  const own = new AbortController();
  const abort = () => own.abort();
  outer?.addEventListener("abort", abort);
  try {
    return await send(own.signal);
  } finally {
    outer?.removeEventListener("abort", abort);
  }
}

/** The jitter keeps parallel sessions from coming back together. */
function backoffSeconds(attempt: number): number {
  const seconds = Math.min(2 ** (attempt - 1), LONGEST_BACKOFF_SECONDS);
  return Math.round(seconds * (7.5 + 2.5 * Math.random())) / 10;
}

function unavailable(endpoint: Endpoint, what: string): ModelError {
  const remedy = `Check that ${new URL(endpoint.url).origin} is up and can be reached, then try again.`;
  return new ModelError("unavailable", `${endpoint.name} ${what}`, remedy);
}
