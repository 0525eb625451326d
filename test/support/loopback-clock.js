import { setTimeout } from "node:timers/promises";
import { beforeAll, vi } from "vitest";
import { SYSTEM_CLOCK } from "../../src/models/backoff.js";

/** For the tests of the calling file, waits of up to five minutes, which is every back-off, pass at once. */
export function skipBackoffs() {
  beforeAll(() => {
    const sleep = vi.spyOn(SYSTEM_CLOCK, "sleep");
    sleep.mockImplementation((ms, signal) => setTimeout(ms > 300_000 ? ms : 0, undefined, { signal }));
    return () => sleep.mockRestore();
  });
}
