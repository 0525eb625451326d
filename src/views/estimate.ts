import type { RoleId } from "../artifacts/common.js";
import { type Config, modelFor, rolesOf } from "../artifacts/config.js";
import type { Spending } from "../artifacts/ledgers.js";
import type { Manifest } from "../artifacts/manifest.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { totalOf } from "../engine/spending.js";
import type { Usage } from "../models/model.js";
import { baseCostOf } from "../models/prices.js";
import { BATCH_IMAGES } from "../source/visual-index.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { tokensOf, usageOf } from "./costs.js";
import { type Load, loadOf, SPLIT_LOAD, spreadAfter, type Work } from "./estimate-model.js";

export interface Range {
  low: number;
  expected: number;
  high: number;
}

/** The work that is left. A unit under way counts whole. */
export interface Estimate {
  /** Until the manager has split the work, the units are a guess: the foundation, and one for each batch. */
  split: boolean;
  units: number;
  /** The finished units whose reported usage went into the figures. */
  measured_units: number;
  iterations: { low: number; high: number };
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

type Unit = Work & { id: string | null; finished: boolean };

/** Screenshots and a black box have no text to measure, so each of their units counts as half a batch of source. */
const SEALED_UNIT_TOKENS = 10_000;

/** Calls no model and changes nothing. docs/costs.md states the method. */
export function estimateOf({ store }: Task, { index, manifest, config }: Known): Estimate {
  const rows = (store.peek(REFS.costs)?.rows ?? []).filter((row) => tokensOf(row) > 0);
  const split = manifest.units.length > 0;
  const units = split ? unitsOf(index, manifest) : guessUnits(index);
  const left = units.filter(({ finished }) => !finished);
  const measured = units.filter(({ id, finished }) => finished && rows.some(({ unit_id }) => unit_id === id));

  const roles = rolesOf(config).map((role) => {
    const model = modelFor(config, role);
    const splitting = !split && role === "contaminated-manager-verifier" ? [SPLIT_LOAD] : [];
    const usage = observedUsage(role, rows, measured, left) ?? assumedUsage(model, [loadOf(role, left), ...splitting]);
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
  return {
    split,
    units: left.length,
    measured_units: measured.length,
    iterations: { low: left.length, high: 2 * left.length },
    tokens: range(
      roles.map(({ tokens }) => tokens),
      1,
    ),
    cost_usd: costs.length === roles.length ? range(costs, 10_000) : null,
    roles,
  };
}

function guessUnits({ recommended_batches, sealed }: SourceIndex): Unit[] {
  const sealedUnits = sealed?.evidence === "screenshots" ? Math.ceil(sealed.files.length / BATCH_IMAGES) : 1;
  const sizes = sealed
    ? [0, ...Array<number>(sealedUnits).fill(SEALED_UNIT_TOKENS)]
    : [0, ...recommended_batches.map(({ estimated_tokens }) => estimated_tokens)];
  return sizes.map((sourceTokens) => ({ id: null, finished: false, sourceTokens }));
}

/** Behaviour units that name the same source share its tokens, since each rebuilds a part of it. */
function unitsOf(index: SourceIndex, { units }: Manifest): Unit[] {
  const sizes = new Map([
    ...index.files.map(({ file_id, metrics }) => [file_id, metrics.estimated_tokens] as const),
    ...index.file_segments.map(({ segment_id, metrics }) => [segment_id, metrics.estimated_tokens] as const),
  ]);
  const batches = new Map(index.recommended_batches.map((b) => [b.batch_id, [...b.file_ids, ...b.segment_ids]]));
  const claims = units.map(({ unit_kind, source_index_refs }) => {
    const ids = unit_kind === "foundation" ? [] : source_index_refs.map((ref) => ref.slice(ref.indexOf(":") + 1));
    return [...new Set(ids.flatMap((id) => batches.get(id) ?? id))];
  });
  const sharers = new Map<string, number>();
  for (const id of claims.flat()) sharers.set(id, (sharers.get(id) ?? 0) + 1);
  return units.map(({ unit_id, unit_kind, status }, at) => ({
    id: unit_id,
    finished: status === "complete",
    sourceTokens:
      index.sealed && unit_kind !== "foundation"
        ? SEALED_UNIT_TOKENS
        : sum((claims[at] ?? []).map((id) => (sizes.get(id) ?? 0) / (sharers.get(id) ?? 1))),
  }));
}

/** What the role used on finished units, with their retries and cache hits, scaled to the units that are left. */
function observedUsage(role: RoleId, rows: Spending[], finished: Unit[], left: Unit[]): Usage | undefined {
  const ids = new Set(finished.map(({ id }) => id));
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

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
