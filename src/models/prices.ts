import type { Usage } from "./model.js";

/** USD per million tokens. */
interface Price {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
}

/** A request whose prompt is longer than `above` tokens pays these multiples on all its tokens. */
interface Tier {
  above: number;
  input: number;
  output: number;
}

// Where a cache price is not stated, it is the dearest multiple of the input price that either vendor
// documents for these models, so that a budget errs on the safe side.
const CACHE_READ = 0.1;
const CACHE_WRITE = 1.25;

// What the clouds add for a regional endpoint. It is assumed unless the model's id says that it is global.
const REGIONAL = 1.1;

// Documented for Sol, Terra and Luna, and assumed for Astra.
const GPT_TIER: Tier = { above: 272_000, input: 2, output: 1.5 };

/** List prices of December 2026. */
const PRICES: Readonly<Record<string, Price & { tier?: Tier }>> = {
  "anthropic:claude-fable-5-2": { input: 8, output: 40, cache_read: 0.2 },
  "anthropic:claude-fable-5-1": { input: 10, output: 50, cache_read: 0.25 },
  "anthropic:claude-fable-5": { input: 10, output: 50 },
  "anthropic:claude-opus-5-6": { input: 4, output: 20, cache_read: 0.2 },
  "anthropic:claude-opus-5-5": { input: 4, output: 20, cache_read: 0.2 },
  "anthropic:claude-opus-5": { input: 5, output: 25, cache_read: 0.5 },
  "anthropic:claude-opus-4-8": { input: 5, output: 25 },
  "anthropic:claude-opus-4-7": { input: 5, output: 25 },
  "anthropic:claude-opus-4-6": { input: 5, output: 25 },
  "anthropic:claude-opus-4-5": { input: 5, output: 25 },
  "anthropic:claude-sonnet-5-6": { input: 2, output: 10 },
  "anthropic:claude-sonnet-5-5": { input: 2, output: 10 },
  "anthropic:claude-sonnet-5": { input: 2, output: 10 },
  "anthropic:claude-sonnet-4-6": { input: 3, output: 15 },
  "anthropic:claude-haiku-5-5": { input: 0.1, output: 0.5, tier: { above: 100_000, input: 5, output: 5 } },
  "anthropic:claude-haiku-4-5": { input: 1, output: 5 },
  "openai:gpt-6.3-astra": { input: 8, output: 40, cache_read: 0.4, tier: GPT_TIER },
  "openai:gpt-6.2-sol": { input: 2, output: 10, cache_read: 0.1, tier: GPT_TIER },
  "openai:gpt-6.1-terra": { input: 1, output: 5, cache_read: 0.05, tier: GPT_TIER },
  "openai:gpt-6-astra": { input: 10, output: 50, tier: GPT_TIER },
  "openai:gpt-6-sol": { input: 2, output: 10, tier: GPT_TIER },
  "openai:gpt-6-luna": { input: 0.1, output: 0.5, cache_read: 0.01, tier: GPT_TIER },
};

/**
 * The cost in USD of one request (tiers make a sum of requests dearer), or undefined when the price is unknown.
 * Overrides are keyed by full name and keep the tier of a listed model; one that states no cache-read price gets no discount.
 */
export function costOf(modelName: string, usage: Usage, overrides: Record<string, Price> = {}): number | undefined {
  const price = priceOf(modelName, overrides);
  if (!price) return undefined;
  const prompt = usage.input + usage.cacheRead + usage.cacheWrite;
  return charge(usage, price, price.tier && prompt > price.tier.above ? price.tier : undefined);
}

/** Likewise for the sum of many requests, none of which is taken to reach a tier. */
export function baseCostOf(modelName: string, usage: Usage, overrides: Record<string, Price>): number | undefined {
  const price = priceOf(modelName, overrides);
  return price && charge(usage, price);
}

const dearest = (kind: "input" | "output") => Math.max(...Object.values(PRICES).map((price) => price[kind]));

/** What a model of unknown price counts as: the dearest listed rates, with no discount for the cache. */
export const DEAREST = { input: dearest("input"), output: dearest("output"), cache_read: dearest("input") };

export function dearestCostOf(usage: Usage): number {
  return charge(usage, DEAREST);
}

export function hasPrice(modelName: string, overrides: Record<string, Price>): boolean {
  return priceOf(modelName, overrides) !== undefined;
}

function priceOf(modelName: string, overrides: Record<string, Price>): (Price & { tier?: Tier }) | undefined {
  const listed = listPriceOf(modelName);
  const override = entryOf(overrides, modelName);
  return override ? { ...override, cache_read: override.cache_read ?? override.input, tier: listed?.tier } : listed;
}

/** A cloud's model is found by its maker's id within the name. */
function listPriceOf(modelName: string): (Price & { tier?: Tier }) | undefined {
  const makers = modelName
    .replace(/^bedrock:(?:.*[./])?anthropic\.(.+?)(-v\d+(:\d+)?)?$/, "anthropic:$1")
    .replace(/^vertex:([^@]+)(@.*)?$/, "anthropic:$1")
    .replace(/^azure:/, "openai:");
  const price = entryOf(PRICES, makers.replace(/-\d{4}-?\d{2}-?\d{2}$/, ""));
  if (!price || makers === modelName || /[:/]global\./.test(modelName)) return price;
  const { input, output, cache_read } = price;
  return {
    ...price,
    input: input * REGIONAL,
    output: output * REGIONAL,
    cache_read: cache_read && cache_read * REGIONAL,
  };
}

function charge(usage: Usage, price: Price, times = { input: 1, output: 1 }): number {
  const prompt =
    usage.input * price.input +
    usage.cacheRead * (price.cache_read ?? price.input * CACHE_READ) +
    usage.cacheWrite * (price.cache_write ?? price.input * CACHE_WRITE);
  return (prompt * times.input + usage.output * price.output * times.output) / 1e6;
}

function entryOf<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
