import { vi } from "vitest";

// Import this before the product. Waits of up to five minutes, which is every back-off, then pass at once.
vi.mock("node:timers/promises", async (original) => {
  const timers = await original();
  return { ...timers, setTimeout: (delay, ...rest) => timers.setTimeout(delay > 300_000 ? delay : 0, ...rest) };
});
