import type { Spending } from "../artifacts/ledgers.js";
import { type Totals, totalOf } from "../engine/spending.js";
import type { Usage } from "../models/model.js";

/** `cost_usd` leaves out the unmetered turns, and is null when there are no others. */
export type Cost = Totals & { unmetered_turns: number };

export interface Costs {
  rows: (Cost & Pick<Spending, "role" | "unit_id" | "model" | "sessions">)[];
  by_role: (Cost & Pick<Spending, "role">)[];
  by_unit: (Cost & Pick<Spending, "unit_id">)[];
  by_model: (Cost & Pick<Spending, "model">)[];
  total: Cost;
}

export function costsOf(rows: Spending[]): Costs {
  const by = <K extends keyof Spending>(key: K) =>
    [...new Set(rows.map((row) => row[key]))].map(
      (value) => [value, sumUp(rows.filter((row) => row[key] === value))] as const,
    );
  return {
    rows: rows.map((row) => ({ ...row, ...sumUp([row]) })),
    by_role: by("role").map(([role, cost]) => ({ role, ...cost })),
    by_unit: by("unit_id").map(([unit_id, cost]) => ({ unit_id, ...cost })),
    by_model: by("model").map(([model, cost]) => ({ model, ...cost })),
    total: sumUp(rows),
  };
}

/** Nothing is known here of what an outside seat uses, or of what a recording once cost. */
export function isMetered(model: string): boolean {
  return !/^(external$|agent:|replay(:|$))/.test(model);
}

export function tokensOf(row: Totals): number {
  return row.input_tokens + row.cache_read_tokens + row.cache_write_tokens + row.output_tokens;
}

export function usageOf(row: Totals, times = 1): Usage {
  return {
    input: row.input_tokens * times,
    cacheRead: row.cache_read_tokens * times,
    cacheWrite: row.cache_write_tokens * times,
    output: row.output_tokens * times,
    estimated: row.estimated,
  };
}

function sumUp(rows: Spending[]): Cost {
  const metered = totalOf(rows.filter(({ model }) => isMetered(model)));
  const { turns } = totalOf(rows);
  const cost_usd = turns > 0 && metered.turns === 0 ? null : metered.cost_usd;
  return { ...metered, turns, cost_usd, unmetered_turns: turns - metered.turns };
}
