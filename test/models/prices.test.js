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

test.each(["compatible:gpt-6.2-sol", "anthropic:claude-opus-5-9", "azure:my-deployment", "constructor"])(
  "has no price for %s",
  (name) => {
    expect(costOf(name, usage(1, 0, 0, 1))).toBeUndefined();
  },
);

test("an override wins, may be free, and gets no cache discount that it does not state", () => {
  const all = usage(1e6, 1e6, 1e6, 1e6);
  const priced = (price) => costOf(DEFAULT_MODELS.anthropic, all, { [DEFAULT_MODELS.anthropic]: price });
  expect(priced({ input: 0, output: 0 })).toBe(0);
  expect(priced({ input: 4, output: 8 })).toBe(4 + 4 + 5 + 8);
  expect(priced({ input: 4, output: 8, cache_read: 1, cache_write: 2 })).toBe(15);
});

test.each([
  ["anthropic:claude-fable-5-1", 10 + 0.25 + 50],
  ["anthropic:claude-opus-4-8", 5 + 0.5 + 25],
  ["anthropic:claude-sonnet-4-6", 3 + 0.3 + 15],
  ["bedrock:global.anthropic.claude-opus-5-5", 24.2],
  ["bedrock:eu.anthropic.claude-opus-5-5", 24.2 * 1.1],
  ["bedrock:anthropic.claude-haiku-4-5-20251001-v1:0", 6.1 * 1.1],
  ["vertex:claude-haiku-4-5@20251001", 6.1 * 1.1],
  ["azure:gpt-6.2-sol", (4 + 0.2 + 15) * 1.1],
])("%s is priced", (name, usd) => {
  expect(costOf(name, usage(1e6, 1e6, 0, 1e6))).toBeCloseTo(usd, 9);
});

test("an override keeps its model's tier for long prompts", () => {
  const overrides = { [DEFAULT_MODELS.openai]: { input: 1, output: 2 } };
  expect(costOf(DEFAULT_MODELS.openai, usage(1e6, 0, 0, 1e6), overrides)).toBe(2 + 3);
});
