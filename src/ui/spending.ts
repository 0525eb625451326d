import type { TaskSummary } from "../controller/summary.js";
import type { TokenCounts } from "../task/events.js";

export type Spending = TaskSummary["spending"];

export const NOTHING_SPENT: Spending = {
  turns: 0,
  input_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  output_tokens: 0,
  cost_usd: 0,
  estimated: false,
};

/** One turn at an unknown price makes the whole cost unknown. A turn that used no tokens cost nothing. */
export function addTurn(spent: Spending, usage: TokenCounts, costUsd: number | null): Spending {
  const cost = usage.input + usage.cacheRead + usage.cacheWrite + usage.output === 0 ? 0 : costUsd;
  return {
    turns: spent.turns + 1,
    input_tokens: spent.input_tokens + usage.input,
    cache_read_tokens: spent.cache_read_tokens + usage.cacheRead,
    cache_write_tokens: spent.cache_write_tokens + usage.cacheWrite,
    output_tokens: spent.output_tokens + usage.output,
    cost_usd: spent.cost_usd === null || cost === null ? null : spent.cost_usd + cost,
    estimated: spent.estimated || usage.estimated,
  };
}

/** "48.2K tokens", "71% cached", "$0.31". Empty when no tokens were used, as in a replay or an outside seat. */
export function usageWords(spent: Spending): string[] {
  const prompt = spent.input_tokens + spent.cache_read_tokens + spent.cache_write_tokens;
  const tokens = prompt + spent.output_tokens;
  if (tokens === 0) return [];
  const about = spent.estimated ? "about " : "";
  return [
    `${about}${tokens.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 })} tokens`,
    `${Math.floor((100 * spent.cache_read_tokens) / Math.max(prompt, 1))}% cached`,
    spent.cost_usd === null ? "cost unknown" : `${about}${dollars(spent.cost_usd)}`,
  ];
}

function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "under $0.01" : `$${amount.toFixed(2)}`;
}
