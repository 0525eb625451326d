// Under `timed`, a case's reply is how long the library took, and the cases are repeated.
import { Observer } from "./observe.mjs";
import { drained } from "./values.mjs";

const FIRST_ROUND_MS = 250;
const ALL_ROUNDS_MS = 500;
const MOST_ROUNDS = 5;
const MOST_ITEMS = 100_000;
const now = performance.now.bind(performance);
const { cpuUsage } = process;

function processorMs() {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** As many as the first round has time for, at least twice. The first is free: it may load more of the library. */
export function* inRounds(requests) {
  const taken = requests.slice(0, 1);
  yield* taken;
  const start = processorMs();
  for (const request of requests.slice(1)) {
    if (processorMs() - start > FIRST_ROUND_MS) break;
    taken.push(request);
    yield request;
  }
  for (let round = 1; round < MOST_ROUNDS; round++) {
    yield* taken;
    if (processorMs() - start > ALL_ROUNDS_MS) return;
  }
}

/** Runs only while the library does. Of the two clocks, one counts waits for a processor and one counts other threads. */
export class Stopwatch extends Observer {
  #ms = 0;
  #since;

  begin() {
    this.#stop();
  }

  calling() {
    this.#since = [processorMs(), now()];
  }

  async returned(result) {
    const items = result?.[Symbol.asyncIterator] ? await drained(result) : result;
    if (typeof items?.next === "function" && items[Symbol.iterator]) {
      for (let left = MOST_ITEMS; left > 0 && !items.next().done; ) left--;
    }
    return this.#stop();
  }

  raised() {
    return this.#stop();
  }

  #stop() {
    if (this.#since) this.#ms += Math.min(now() - this.#since[1], processorMs() - this.#since[0]);
    this.#since = undefined;
    return { ms: this.#ms };
  }
}
