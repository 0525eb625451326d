import { setTimeout as sleep } from "node:timers/promises";

export interface Clock {
  /** In milliseconds. */
  now(): number;
  /** Rejects when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = { now: () => Date.now(), sleep: (ms, signal) => sleep(ms, undefined, { signal }) };

export interface Wait {
  seconds: number;
  /** On the clock. */
  until: number;
  reason: string;
}

const LONGEST_BACKOFF_SECONDS = 300;
/** After this many failures in a row, a short `retry-after` has proved wrong. */
const TRUSTED_FAILURES = 3;

/** How one endpoint is faring. All who share it send nothing while any of them has to wait. */
export class Backoff {
  /** Something has answered at this address. */
  reached = false;
  /** The model has replied. */
  served = false;
  private readonly clock: Clock;
  private failures = 0;
  private hold: Wait | undefined;

  constructor(clock = SYSTEM_CLOCK) {
    this.clock = clock;
  }

  /** What is left of the present wait. */
  get pending(): Wait | undefined {
    const left = (this.hold?.until ?? 0) - this.clock.now();
    return this.hold && left > 0 ? { ...this.hold, seconds: left / 1000 } : undefined;
  }

  succeeded(): void {
    this.reached = true;
    this.served = true;
    this.failures = 0;
  }

  /** The wait after a caller's nth failed attempt. Requests that were under way together count as one failure. */
  failed(attempt: number, reason: string, retryAfterSeconds: number | undefined): Wait {
    const { pending } = this;
    if (pending && pending.seconds >= (retryAfterSeconds ?? 0)) return pending;
    this.failures = Math.max(attempt, this.failures + (pending ? 0 : 1));
    const own = backoffSeconds(this.failures);
    const seconds = Math.max(retryAfterSeconds ?? own, this.failures > TRUSTED_FAILURES ? own : 0);
    this.hold = { seconds, until: this.clock.now() + seconds * 1000, reason };
    return this.hold;
  }

  /** Rejects with the signal's reason. Another wait is pending afterwards only if someone has set a later one. */
  async sitOut({ seconds, until }: Wait, signal?: AbortSignal): Promise<void> {
    await this.clock.sleep(seconds * 1000, signal).catch(() => signal?.throwIfAborted());
    if (this.hold?.until === until) this.hold = undefined;
  }
}

/** The jitter keeps separate runs from coming back together. */
function backoffSeconds(failures: number): number {
  const seconds = Math.min(2 ** (failures - 1), LONGEST_BACKOFF_SECONDS);
  return Math.round(seconds * (7.5 + 2.5 * Math.random())) / 10;
}
