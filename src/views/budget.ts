import type { Spending } from "../artifacts/ledgers.js";
import type { OpenSession } from "../artifacts/progress.js";
import type { Run } from "../engine/snapshot.js";
import { spendingRows, withSession } from "../engine/spending.js";
import type { Halt } from "../engine/stops.js";
import { baseCostOf, dearestCostOf } from "../models/prices.js";
import type { Transcript } from "../session/transcript.js";
import { REFS } from "../task/layout.js";
import { isMetered, tokensOf, usageOf } from "./costs.js";
import { estimateOf } from "./estimate.js";
import { dollars } from "./estimate-words.js";

/** The bounds on money, tokens and time, as one invocation sees them. */
export class Budget {
  private readonly run: Run;
  private readonly startedAt: number;
  private readonly dollarsBefore: number;

  constructor(run: Run) {
    this.run = run;
    this.startedAt = run.clock.now();
    this.dollarsBefore = this.dollarsOf(spendingRows(run.task, run.state.progress.session));
  }

  /** What the cost cap allowed when this budget was opened. Undefined without a cap. */
  get dollarsAllowed(): number | undefined {
    const { max_cost_usd } = this.run.goal.controller_policy;
    return this.run.options.maxCostUsd ?? (max_cost_usd && max_cost_usd - this.dollarsBefore);
  }

  /** The stop for the bound that is reached, if one is. */
  exceeded(open: OpenSession, transcript: Transcript): Halt | undefined {
    const { max_cost_usd, max_tokens, max_minutes } = this.run.goal.controller_policy;
    const { maxCostUsd } = this.run.options;
    const rows = [
      ...this.run.read(REFS.costs).rows,
      ...withSession(this.run.state.progress.recent_costs, open, transcript),
    ];
    const spent = this.dollarsOf(rows) - (maxCostUsd === undefined ? 0 : this.dollarsBefore);
    const cap = maxCostUsd ?? max_cost_usd;

    if (cap !== undefined && spent >= cap) {
      const unpriced = rows.find((row) => isMetered(row.model) && this.knownCostOf(row) === undefined)?.model;
      const caveat = `\n${unpriced} has no known price, so it counts at the dearest rates. Set model_preferences.prices.`;
      const message = `The cost cap of $${cap} is reached: ${dollars(spent)} is spent.${unpriced ? caveat : ""}`;
      return exhausted(message, "resume", "--max-cost", String(this.dollarsToFinish()));
    }
    if (max_tokens && rows.reduce((sum, row) => sum + tokensOf(row), 0) >= max_tokens) {
      return exhausted(`The goal's max_tokens of ${max_tokens} is reached. Raise it in the goal.`, "amend");
    }
    if (max_minutes && this.run.clock.now() - this.startedAt >= max_minutes * 60_000) {
      return exhausted(`This run has lasted the goal's max_minutes of ${max_minutes}.`, "resume");
    }
    return undefined;
  }

  /** A model of unknown price counts against a cap at the dearest rates. */
  private dollarsOf(rows: Spending[]): number {
    return rows.reduce((sum, row) => sum + (this.knownCostOf(row) ?? dearestCostOf(usageOf(row))), 0);
  }

  /** A price that was set after the turns were taken applies to them too. */
  private knownCostOf(row: Spending): number | undefined {
    return row.cost_usd ?? baseCostOf(row.model, usageOf(row), this.run.config.model_preferences.prices);
  }

  /** The estimate for the rest of the task as a cap would count it, in whole dollars. */
  private dollarsToFinish(): number {
    const { task, state, config } = this.run;
    const { roles } = estimateOf(task, { index: this.run.read(REFS.index), manifest: state.manifest, config });
    const costs = roles
      .filter(({ model }) => isMetered(model))
      .map(
        ({ cost_usd, tokens, output_tokens: output }) =>
          cost_usd ?? dearestCostOf({ input: tokens - output, cacheRead: 0, cacheWrite: 0, output, estimated: true }),
      );
    return Math.max(1, Math.ceil(costs.reduce((sum, cost) => sum + cost, 0)));
  }
}

function exhausted(message: string, ...command: string[]): Halt {
  return { id: "budget-exhausted", message, command };
}
