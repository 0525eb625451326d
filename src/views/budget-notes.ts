import { RoleId } from "../artifacts/common.js";
import { modelFor, withoutHostPath } from "../artifacts/config.js";
import type { Snapshot } from "../engine/snapshot.js";
import { DEAREST, hasPrice } from "../models/prices.js";
import { isMetered } from "./costs.js";

/** Where the bounds on money and tokens will bind otherwise than a user would think. Asked before `run.started`. */
export function budgetNotes({ task, goal, config, options }: Snapshot): string[] {
  const { max_cost_usd, max_tokens } = goal.controller_policy;
  const capped = (options.maxCostUsd ?? max_cost_usd) !== undefined;
  const models = [...new Set(RoleId.options.map((role) => withoutHostPath(modelFor(config, role))))];
  const metered = models.filter(isMetered);
  const outside = models.filter((model) => !isMetered(model) && model !== "replay");

  const counted = capped
    ? ` The cap counts it at $${DEAREST.input} in and $${DEAREST.output} out a million tokens.`
    : "";
  const notes = metered
    .filter((model) => !hasPrice(model, config.model_preferences.prices))
    .map((model) => `${model} has no known price.${counted} Set it in model_preferences.prices.`);
  if (outside.length > 0 && (capped || max_tokens))
    notes.push(`No cap on cost or tokens binds ${outside.join(" or ")}: what an outside seat uses is not known here.`);
  if (capped || metered.length === 0) return notes;

  let lastCap: number | undefined;
  for (const entry of task.store.journal.entries())
    if (entry.type === "run.started" && !entry.recheck) lastCap = entry.max_cost_usd;
  if (lastCap !== undefined) notes.push(`This run has no cost cap: --max-cost ${lastCap} bound only the last one.`);
  return notes;
}
