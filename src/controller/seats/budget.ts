import type { Spending } from "../../artifacts/ledgers.js";
import type { OpenSession } from "../../artifacts/progress.js";
import type { Transcript } from "../../session/transcript.js";
import { REFS } from "../../task/layout.js";
import type { Run } from "../context.js";
import { spendingRows, withSession } from "../spending.js";
import type { Halt } from "../stops.js";

/** US dollars per token at the dearest known rates. A model of unknown price counts against a cap at these. */
const DEAREST = { input: 10 / 1e6, output: 40 / 1e6 };

/** The bounds on money, tokens and time, as one invocation sees them. */
export class Budget {
  private readonly run: Run;
  private readonly startedAt = Date.now();
  private readonly dollarsBefore: number;

  constructor(run: Run) {
    this.run = run;
    this.dollarsBefore = dollarsOf(spendingRows(run.task, run.state.progress.session));
  }

  /** The stop for the bound that is reached, if one is. */
  exceeded(open: OpenSession, transcript: Transcript): Halt | undefined {
    const { max_cost_usd, max_tokens, max_minutes } = this.run.goal.controller_policy;
    const { maxCostUsd } = this.run.options;
    const rows = withSession(this.run.read(REFS.costs).rows, open, transcript);
    const spent = dollarsOf(rows) - (maxCostUsd === undefined ? 0 : this.dollarsBefore);
    const cap = maxCostUsd ?? max_cost_usd;

    if (cap !== undefined && spent >= cap) {
      const unpriced = rows.find((row) => row.cost_usd === null)?.model;
      const caveat = `\n${unpriced} has no known price, so it counts at the dearest rates. Set model_preferences.prices.`;
      const message = `The cost cap of $${cap} is reached: $${spent.toFixed(2)} is spent.${unpriced ? caveat : ""}`;
      return exhausted(message, "resume", "--max-cost", "10");
    }
    if (max_tokens && rows.reduce((sum, row) => sum + promptTokens(row) + row.output_tokens, 0) >= max_tokens) {
      return exhausted(`The goal's max_tokens of ${max_tokens} is reached. Raise it in the goal.`, "amend");
    }
    if (max_minutes && Date.now() - this.startedAt >= max_minutes * 60_000) {
      return exhausted(`This run has lasted the goal's max_minutes of ${max_minutes}.`, "resume");
    }
    return undefined;
  }
}

function exhausted(message: string, ...command: string[]): Halt {
  return { id: "budget-exhausted", message, command };
}

function dollarsOf(rows: Spending[]): number {
  const atMost = (row: Spending) => promptTokens(row) * DEAREST.input + row.output_tokens * DEAREST.output;
  return rows.reduce((sum, row) => sum + (row.cost_usd ?? atMost(row)), 0);
}

function promptTokens(row: Spending): number {
  return row.input_tokens + row.cache_read_tokens + row.cache_write_tokens;
}
