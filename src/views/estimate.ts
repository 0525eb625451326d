import type { RoleId } from "../artifacts/common.js";
import { type Config, modelFor, rolesOf } from "../artifacts/config.js";
import { isSpecOnly } from "../artifacts/goal.js";
import type { Spending } from "../artifacts/ledgers.js";
import type { Manifest } from "../artifacts/manifest.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { jobsOf } from "../engine/schedule.js";
import { workflowOf } from "../engine/snapshot.js";
import { totalOf } from "../engine/spending.js";
import type { Usage } from "../models/model.js";
import { baseCostOf } from "../models/prices.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { tokensOf, usageOf } from "./costs.js";
import { EXTRA_SESSIONS, type Load, loadOf, SPLIT_LOAD, spreadAfter, sum } from "./estimate-model.js";
import { isExamined, longestChain, polishesOnce, rolesOn } from "./estimate-sessions.js";
import { type SizedUnit, sizedUnits } from "./estimate-units.js";

export interface Range {
  low: number;
  expected: number;
  high: number;
}

/** The work that is left. A unit under way counts whole. */
export interface Estimate {
  /** Until the manager has split the work, the units are a guess from the size of the source. */
  split: boolean;
  units: number;
  /** The finished units whose reported usage went into the figures. */
  measured_units: number;
  iterations: { low: number; high: number };
  /** If no unit needs a repair. */
  sessions: number;
  /** With the usual share of repairs and revised specs, which the tokens include. */
  likely_sessions: number;
  /** The most of `sessions` that must follow each other, however many jobs there are. */
  longest_chain: number;
  jobs: number;
  /** At those jobs, the run lasts at least as long as this many sessions in a row. */
  sessions_in_a_row: number;
  tokens: Range;
  /** Null when any role's is. */
  cost_usd: Range | null;
  /** Expected figures. The cost is null for a model of unknown price, an outside seat and a replay. */
  roles: { role: RoleId; model: string; tokens: number; output_tokens: number; cost_usd: number | null }[];
}

interface Known {
  index: SourceIndex;
  manifest: Manifest;
  config: Config;
}

/** Calls no model and changes nothing. docs/costs.md states the method. */
export function estimateOf({ store }: Task, { index, manifest, config }: Known): Estimate {
  const rows = (store.peek(REFS.costs)?.rows ?? []).filter((row) => tokensOf(row) > 0);
  const split = manifest.units.length > 0;
  const units = sizedUnits(index, manifest);
  const left = units.filter(({ finished }) => !finished);
  const measured = units.filter(({ id, finished }) => finished && rows.some(({ unit_id }) => unit_id === id));

  const goal = store.peek(REFS.goal);
  const route = { config, workflow: workflowOf({ manifest }), specOnly: goal !== undefined && isSpecOnly(goal) };
  // The sessions of the whole task, which run beside no other.
  const alone: { role: RoleId; load: Load }[] = split
    ? []
    : [{ role: "contaminated-manager-verifier", load: SPLIT_LOAD }];
  const sizes = units.map(({ sourceTokens }) => sourceTokens);
  const on = (role: RoleId, sourceTokens: number) => ({ role, load: loadOf(role, [{ sourceTokens }]) });
  const { polished, examination = "faulty" } = store.peek(REFS.progress) ?? {};
  if (isExamined(route) && examination === "faulty")
    alone.push(on("contaminated-manager-verifier", Math.max(...sizes)));
  if (polishesOnce(route) && !polished) alone.push(on("clean-polish-reviewer", sum(sizes)));

  const roles = rolesOf(config).map((role) => {
    const model = modelFor(config, role);
    const own = left.filter((unit) => rolesOn(unit, route).includes(role));
    const sittings = own.flatMap((unit) => rolesOn(unit, route).flatMap((one) => (one === role ? unit : [])));
    const loads = [loadOf(role, sittings), ...alone.filter((one) => one.role === role).map(({ load }) => load)];
    const usage = observedUsage(role, rows, measured, own) ?? assumedUsage(model, loads);
    const tokens = Math.round(usage.input + usage.cacheRead + usage.cacheWrite + usage.output);
    const cost_usd = baseCostOf(model, usage, config.model_preferences.prices) ?? null;
    return { role, model, tokens, output_tokens: Math.round(usage.output), cost_usd };
  });

  const { low, high } = spreadAfter(measured.length);
  const range = (parts: number[], scale: number): Range => {
    const times = (factor: number) => Math.round(sum(parts) * factor * scale) / scale;
    return { low: times(low), expected: times(1), high: times(high) };
  };
  const costs = roles.flatMap(({ cost_usd }) => cost_usd ?? []);
  const inUnits = sum(left.map((unit) => rolesOn(unit, route).length));
  const extra = Math.round(EXTRA_SESSIONS * left.filter(({ isFoundation }) => !isFoundation).length);
  const [chain, jobs] = [longestChain(left, route), jobsOf(manifest)];
  return {
    split,
    units: left.length,
    measured_units: measured.length,
    iterations: { low: left.length, high: 2 * left.length },
    sessions: alone.length + inUnits,
    likely_sessions: alone.length + inUnits + extra,
    longest_chain: alone.length + chain,
    jobs,
    sessions_in_a_row: alone.length + Math.max(chain, Math.ceil(inUnits / jobs)),
    tokens: range(
      roles.map(({ tokens }) => tokens),
      1,
    ),
    cost_usd: costs.length === roles.length ? range(costs, 10_000) : null,
    roles,
  };
}

/** What the role used on finished units, with their retries and cache hits, scaled to the units that are left. */
function observedUsage(role: RoleId, rows: Spending[], finished: SizedUnit[], left: SizedUnit[]): Usage | undefined {
  const ids = new Set<string | null>(finished.map(({ id }) => id));
  const own = rows.filter((row) => row.role === role && ids.has(row.unit_id));
  if (own.length === 0) return undefined;
  const seen = finished.filter(({ id }) => own.some(({ unit_id }) => unit_id === id));
  return usageOf(totalOf(own), sum(loadOf(role, left)) / sum(loadOf(role, seen)));
}

/** What is sent again is read from the cache. Only Claude bills the first sending as a cache write. */
function assumedUsage(model: string, loads: Load[]): Usage {
  const part = (at: 0 | 1 | 2) => sum(loads.map((load) => load[at]));
  const cacheWrite = /^(anthropic|bedrock|vertex):/.test(model) ? part(0) : 0;
  return { input: part(0) - cacheWrite, cacheWrite, cacheRead: part(1), output: part(2), estimated: true };
}
