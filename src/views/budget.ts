import type { Spending } from "../artifacts/ledgers.js";
import { type OpenSession, openSessions } from "../artifacts/progress.js";
import type { Snapshot } from "../engine/snapshot.js";
import { transcriptOf, withSession } from "../engine/spending.js";
import type { Halt } from "../engine/stops.js";
import { baseCostOf, dearestCostOf } from "../models/prices.js";
import type { Transcript } from "../session/transcript.js";
import { REFS } from "../task/layout.js";
import { isMetered, tokensOf, usageOf } from "./costs.js";
import { estimateOf } from "./estimate.js";
import { dollars } from "./estimate-words.js";

/** The bounds on money, tokens and time, as one invocation sees them. */
export class Budget {
  private readonly latest: () => Snapshot;
  private readonly transcripts = new Map<string, Transcript>();
  private readonly startedAt: number;
  private readonly dollarsBefore: number;

  constructor(latest: () => Snapshot) {
    this.latest = latest;
    this.startedAt = latest().clock.now();
    this.dollarsBefore = this.dollarsOf(this.rows);
  }

  /** The session's turns count from now on, as they are taken. */
  follow({ session_id }: OpenSession, transcript: Transcript): void {
    this.transcripts.set(session_id, transcript);
  }

  /** Of all lanes. */
  private get rows(): Spending[] {
    const { task, state, read } = this.latest();
    const open = openSessions(state.progress);
    for (const id of this.transcripts.keys())
      if (!open.some(({ session_id }) => session_id === id)) this.transcripts.delete(id);
    return open.reduce(
      (rows, session) => {
        const transcript = this.transcripts.get(session.session_id) ?? transcriptOf(task, session.session_id);
        this.follow(session, transcript);
        return withSession(rows, session, transcript);
      },
      [...read(REFS.costs).rows, ...(state.progress.format_1?.recent_costs ?? [])],
    );
  }

  /** What the cost cap allowed when this budget was opened. Undefined without a cap. */
  get dollarsAllowed(): number | undefined {
    const { max_cost_usd } = this.latest().goal.controller_policy;
    return this.latest().options.maxCostUsd ?? (max_cost_usd && max_cost_usd - this.dollarsBefore);
  }

  /** The stop for the bound that is reached, if one is. */
  exceeded(): Halt | undefined {
    const { max_cost_usd, max_tokens, max_minutes } = this.latest().goal.controller_policy;
    const { maxCostUsd } = this.latest().options;
    const { rows } = this;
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
    if (max_minutes && this.latest().clock.now() - this.startedAt >= max_minutes * 60_000) {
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
    return row.cost_usd ?? baseCostOf(row.model, usageOf(row), this.latest().config.model_preferences.prices);
  }

  /** The estimate for the rest of the task as a cap would count it, in whole dollars. */
  private dollarsToFinish(): number {
    const { task, state, config } = this.latest();
    const { roles } = estimateOf(task, { index: this.latest().read(REFS.index), manifest: state.manifest, config });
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
  return { id: "budget-exhausted", message, command, wide: true };
}
