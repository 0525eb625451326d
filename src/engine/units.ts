import { numbered } from "../artifacts/common.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Manifest } from "../artifacts/manifest.js";
import type { Plan } from "../artifacts/plan.js";
import type { Hold } from "../artifacts/progress.js";
import { type Spec, specIdOf } from "../artifacts/spec.js";
import { UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { someOf } from "../support/text.js";
import { beside } from "../task/layout.js";
import { type Snapshot, stationOf, type Transaction, unitOf, workflowOf } from "./snapshot.js";

export function requireUnits({ units }: Manifest, ids: string[]): void {
  const known = units.map(({ unit_id }) => unit_id);
  const unknown = ids.filter((id) => !known.includes(id));
  if (unknown.length === 0) return;
  throw new UserError("UNKNOWN_UNIT", `This task has no unit ${someOf(unknown)}.`, {
    remedy: known.length
      ? `Its units are ${someOf(known, 20)}.`
      : "Leave out --unit until the work is split into units.",
  });
}

export function specOf(view: Snapshot, { spec_ref }: UnitCoverage): Spec {
  return view.read(beside(spec_ref ?? "", "behavior-spec"));
}

export function planOf(view: Snapshot, { plan_ref }: UnitCoverage): Plan {
  return view.read(beside(plan_ref ?? "", "implementation-plan"));
}

/** Where a role finds an artifact of the clean root. */
export function inSpecMount(ref: string | undefined): string {
  return (ref ?? "").replace(/^clean\//, "spec/");
}

const STATUS_OF = {
  "not-started": "pending",
  "in-progress": "in-progress",
  gap: "in-progress",
  covered: "complete",
  blocked: "blocked",
} as const;

/** Keeps the manifest and the ledger in step. */
export function markUnit(tx: Transaction, unitId: string, coverageState: UnitCoverage["coverage_state"]): void {
  const { unit, covered } = unitOf(tx, unitId);
  covered.coverage_state = coverageState;
  unit.status = STATUS_OF[coverageState];
  sumUpCoverage(tx);
}

export function sumUpCoverage({ state: { coverage } }: Transaction): void {
  const states = new Set(coverage.source_units.map((row) => row.coverage_state));
  if (states.has("blocked")) coverage.coverage_status = "blocked";
  else coverage.coverage_status = states.size === 1 && states.has("covered") ? "complete" : "partial";
}

/** Parks the lane, or outside one the whole task, until a person answers. */
export function holdForPerson(
  tx: Transaction,
  id: Hold["id"],
  message: string,
  question: Hold["question"] = "blocked",
): Hold {
  const hold = { id, message, question, unit_id: tx.lane?.unit_id ?? null };
  stationOf(tx).hold = hold;
  return hold;
}

/** An id that a model sees counts within its unit, so that it is the same whatever other lanes do. */
export function idFor({ state }: Snapshot, kind: string, unitId: string, count: { own: number; all: number }): string {
  if (workflowOf(state) === 1) return numbered(kind, count.all);
  const stem = specIdOf(unitId).slice("spec-".length);
  return numbered(`${kind}-${stem.length > 48 ? stem.slice(0, 40) + sha256(stem).slice(0, 8) : stem}`, count.own);
}

export function now(): string {
  return new Date().toISOString();
}
