import { Backoff } from "./backoff.js";
import { diagnose, type PassingFault } from "./faults.js";
import { ModelError, type ModelRequest, type Usage } from "./model.js";
import type { Endpoint } from "./protocol.js";

/** How long one request may wait in all. A budget can end it sooner. */
const PATIENCE_HOURS = 6;
/** A stream that breaks may be billed. So many of them still span more than an hour. */
const MOST_BROKEN_STREAMS = 30;

/**
 * Rejects with a `ModelError` once trying again is of no use, or with the signal's reason.
 * `send` calls `onLost` before it fails, if the attempt has used tokens.
 */
export async function withRetries<T>(
  send: (attempt: { signal: AbortSignal; onLost(usage: Usage): void }) => Promise<T>,
  request: Pick<ModelRequest, "signal" | "backoff" | "onWait" | "onLost">,
  endpoint: Endpoint,
): Promise<T | "context-full"> {
  const { signal, backoff = new Backoff() } = request;
  let [waited, brokenStreams] = [0, 0];
  const onLost = (usage: Usage) => {
    brokenStreams += 1;
    request.onLost?.(usage);
  };
  let wait = backoff.pending;
  for (let failures = 0; ; ) {
    for (; wait; wait = backoff.pending) {
      const { seconds, reason } = wait;
      waited += seconds;
      if (waited > PATIENCE_HOURS * 3600) throw unavailable(endpoint, `${tooLong(seconds)}: ${reason}`);
      request.onWait?.({ seconds, attempt: failures, reason });
      await backoff.sitOut(wait, signal);
    }
    signal?.throwIfAborted();
    try {
      const answer = await withOwnSignal((own) => send({ signal: own, onLost }), signal);
      backoff.succeeded();
      return answer;
    } catch (error) {
      signal?.throwIfAborted();
      const fault = diagnose(error, endpoint);
      if (fault.kind === "overflow") return "context-full";
      if (fault.kind === "lasting") throw fault.error;
      failures += 1;
      if (brokenStreams >= MOST_BROKEN_STREAMS || (failures >= fault.attempts && !isOutage(fault, backoff))) {
        throw unavailable(endpoint, `failed on attempt ${failures}: ${fault.reason}`);
      }
      wait = backoff.failed(failures, fault.reason, fault.retryAfterSeconds);
    }
  }
}

/** An outage is waited out. Any other fault may be a wrong address or setting, of which a person should soon hear. */
function isOutage({ outage }: PassingFault, { reached, served }: Backoff): boolean {
  return { always: true, "once-reached": reached, "once-served": served, never: false }[outage];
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

function tooLong(seconds: number): string {
  return seconds > PATIENCE_HOURS * 3600
    ? `asks for a wait of ${Math.ceil(seconds / 3600)} hours`
    : `is not back within ${PATIENCE_HOURS} hours`;
}

function unavailable(endpoint: Endpoint, what: string): ModelError {
  const remedy = `Check that ${new URL(endpoint.url).origin} is up and can be reached, then try again.`;
  return new ModelError("unavailable", `${endpoint.name} ${what}`, remedy);
}
