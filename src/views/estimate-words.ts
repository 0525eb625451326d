import { plural } from "../support/text.js";
import { isMetered } from "./costs.js";
import type { Estimate } from "./estimate.js";

/** The estimate in a few lines, for the scope pause and for `estimate`. */
export function describeEstimate(estimate: Estimate) {
  const { split, units, measured_units, iterations, tokens, cost_usd, roles } = estimate;
  const guess = split ? "" : " (a guess, until the manager has split the work)";
  const unpriced = new Set(roles.filter((role) => role.cost_usd === null).map(({ model }) => model));
  return [
    `${plural(units, "unit")} to do${guess}, in ${iterations.low} to ${iterations.high} iterations`,
    `${roughly(tokens.low)} to ${roughly(tokens.high)} tokens, likely about ${roughly(tokens.expected)}`,
    ...(cost_usd
      ? [`${dollars(cost_usd.low)} to ${dollars(cost_usd.high)}, likely about ${dollars(cost_usd.expected)}`]
      : new Set([...unpriced].map(whyUnpriced))),
    describeSessions(estimate),
    `Likely about ${plural(estimate.likely_sessions, "session")}, with the usual repairs and revised specs`,
    measured_units > 0
      ? `Scaled from the usage of ${plural(measured_units, "finished unit")}`
      : "Fitted to a few recorded runs, and never checked against a live bill",
  ];
}

function describeSessions({ sessions, longest_chain, jobs, sessions_in_a_row }: Estimate): string {
  const all = `${plural(sessions, "session")} if nothing needs a repair`;
  if (longest_chain === sessions) return `${all}, one after another`;
  return `${all}: at least ${sessions_in_a_row} in a row at ${plural(jobs, "job")} (the longest chain has ${longest_chain})`;
}

/** Says so when the dollars that a cap still allows may not be enough. */
export function capWarning({ cost_usd }: Estimate, allowedUsd: number): string | undefined {
  if (!cost_usd || allowedUsd >= cost_usd.high) return undefined;
  const [below, chance] =
    allowedUsd < cost_usd.expected
      ? [`the estimate of ${dollars(cost_usd.expected)}`, "will probably"]
      : [`the estimate's high end of ${dollars(cost_usd.high)}`, "may"];
  const allowed = dollars(Math.max(allowedUsd, 0));
  return `The cost cap leaves ${allowed}, which is below ${below}, so the run ${chance} stop early. It can be resumed.`;
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "under $0.01" : `$${amount.toFixed(2)}`;
}

export function roughly(tokens: number): string {
  return tokens.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 2 });
}

function whyUnpriced(model: string): string {
  return isMetered(model)
    ? `Cost unknown: set the price of ${model} in model_preferences.prices`
    : "Cost unknown: outside seats and replays are not metered";
}
