import { ROLE_NAMES } from "../artifacts/common.js";
import { plural } from "../support/text.js";
import type { TokenCounts } from "../task/events.js";
import type { Cost, Costs } from "../views/costs.js";
import { dollars } from "../views/estimate-words.js";
import type { TaskSummary } from "../views/summary.js";
import { type Line, styled, table } from "./output.js";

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

/** `status --costs`: the same total by role, by unit and by model. */
export function costLines({ by_role, by_unit, by_model, total }: Costs): Line[] {
  if (total.turns === 0) return ["", "No turn has been taken yet."];
  const columns = ["Turns", "Input", "Cache read", "Cache write", "Output", "Cost"];
  const heading = (name: string) => [name, ...columns].map((text) => styled("dim", text));
  return table([
    ...[[], heading("Role"), ...by_role.map((cost) => costCells(ROLE_NAMES[cost.role], cost))],
    ...[[], heading("Unit"), ...by_unit.map((cost) => costCells(cost.unit_id ?? "(splitting the work)", cost))],
    ...[[], heading("Model"), ...by_model.map((cost) => costCells(cost.model, cost))],
    ...[[], costCells("Total", total)],
  ]);
}

function costCells(name: string, cost: Cost): string[] {
  const { turns, unmetered_turns, cost_usd } = cost;
  if (unmetered_turns === turns) return [name, String(turns), "-", "-", "-", "-", "not metered"];
  const counts = [turns, cost.input_tokens, cost.cache_read_tokens, cost.cache_write_tokens, cost.output_tokens];
  const amount = cost_usd === null ? "unknown" : `${cost.estimated ? "about " : ""}${dollars(cost_usd)}`;
  const rest = unmetered_turns > 0 ? `, and ${plural(unmetered_turns, "turn")} not metered` : "";
  return [name, ...counts.map((count) => count.toLocaleString("en-US")), amount + rest];
}
