import { expect, test } from "vitest";
import { costOf } from "../../src/models/prices.js";
import { DEFAULT_MODELS } from "../../src/models/seat.js";

const usage = (input, cacheRead, cacheWrite, output) => ({ input, cacheRead, cacheWrite, output, estimated: false });

test.each([
  [DEFAULT_MODELS.anthropic, usage(1e6, 1e6, 1e6, 1e6), 4 + 0.2 + 5 + 20],
  ["anthropic:claude-sonnet-5-6", usage(0, 1e6, 0, 0), 0.2],
  ["anthropic:claude-haiku-4-5-20251001", usage(1e6, 0, 0, 0), 1],
  ["anthropic:claude-haiku-5-5", usage(100_000, 0, 0, 1e6), 0.51],
  ["anthropic:claude-haiku-5-5", usage(100_000, 100_000, 0, 1e6), 2.555],
  [DEFAULT_MODELS.openai, usage(272_000, 0, 0, 1e5), 1.544],
  [DEFAULT_MODELS.openai, usage(100_000, 200_000, 0, 1e5), 0.4 + 0.04 + 1.5],
])("prices %s at %j", (name, used, usd) => {
  expect(costOf(name, used)).toBeCloseTo(usd, 9);
});

test.each(["compatible:gpt-6.2-sol", "anthropic:claude-opus-5-9", "constructor"])("has no price for %s", (name) => {
  expect(costOf(name, usage(1, 0, 0, 1))).toBeUndefined();
});

test("an override wins, may be free, and gets no cache discount that it does not state", () => {
  const all = usage(1e6, 1e6, 1e6, 1e6);
  const priced = (price) => costOf(DEFAULT_MODELS.openai, all, { [DEFAULT_MODELS.openai]: price });
  expect(priced({ input: 0, output: 0 })).toBe(0);
  expect(priced({ input: 4, output: 8 })).toBe(4 + 4 + 5 + 8);
  expect(priced({ input: 4, output: 8, cache_read: 1, cache_write: 2 })).toBe(15);
});
