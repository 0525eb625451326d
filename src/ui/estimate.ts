import { ROLE_NAMES } from "../artifacts/common.js";
import type { TaskEstimate } from "../views/estimate-task.js";
import { capWarning, describeEstimate, dollars, roughly } from "../views/estimate-words.js";
import { type Line, MARKS, styled, table } from "./output.js";
import { usageWords } from "./spending.js";

export function estimateLines(estimate: TaskEstimate): Line[] {
  const { units, roles, spent, max_cost_usd: cap, max_iterations } = estimate;
  const usage = usageWords(spent);
  const soFar = usage.length > 0 ? ["", `Spent so far: ${usage.join(" · ")}`] : [];
  if (units === 0) return ["", "Every unit is finished.", ...soFar];

  const warnings = [
    cap !== null && capWarning(estimate, cap - (spent.cost_usd ?? 0)),
    max_iterations < units && `The goal's max_iterations of ${max_iterations} is below the number of units.`,
  ];
  return [
    "",
    ...describeEstimate(estimate),
    "",
    ...table([
      ["Role", "Model", "Tokens", "Cost"].map((heading) => styled("dim", heading)),
      ...roles.map(({ role, model, tokens, cost_usd }) => [
        ROLE_NAMES[role],
        model,
        roughly(tokens),
        cost_usd === null ? "unknown" : dollars(cost_usd),
      ]),
    ]),
    ...soFar,
    ...warnings.flatMap((warning) => (warning ? ["", [MARKS.warning, " ", warning]] : [])),
  ];
}
