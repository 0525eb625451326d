import { numbered } from "../artifacts/common.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Manifest, Unit } from "../artifacts/manifest.js";
import type { Plan } from "../artifacts/plan.js";
import type { Hold, Iteration } from "../artifacts/progress.js";
import type { Spec } from "../artifacts/spec.js";
import type { Ticket, TicketDraft } from "../artifacts/ticket.js";
import { UserError } from "../support/errors.js";
import { someOf } from "../support/text.js";
import { beside } from "../task/layout.js";
import type { Run } from "./snapshot.js";

/** The unit that the open iteration works on. The three parts are live parts of `run.state`. */
export interface Work {
  iteration: Iteration;
  unit: Unit;
  covered: UnitCoverage;
}

export function workOf(run: Run): Work {
  const { iteration } = run.state.progress;
  if (!iteration) throw new Error("This step belongs to an iteration.");
  return { iteration, ...unitOf(run, iteration.unit_id) };
}

export function unitOf({ state }: Run, unitId: string): Omit<Work, "iteration"> {
  const unit = state.manifest.units.find(({ unit_id }) => unit_id === unitId);
  const covered = state.coverage.source_units.find(({ unit_id }) => unit_id === unitId);
  if (!unit || !covered) throw new Error(`The manifest and the ledger both list ${unitId}.`);
  return { unit, covered };
}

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

export function specOf(run: Run, { spec_ref }: UnitCoverage): Spec {
  return run.read(beside(spec_ref ?? "", "behavior-spec"));
}

export function planOf(run: Run, { plan_ref }: UnitCoverage): Plan {
  return run.read(beside(plan_ref ?? "", "implementation-plan"));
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
export function markUnit(run: Run, unitId: string, coverageState: UnitCoverage["coverage_state"]): void {
  const { unit, covered } = unitOf(run, unitId);
  covered.coverage_state = coverageState;
  unit.status = STATUS_OF[coverageState];
  sumUpCoverage(run);
}

export function sumUpCoverage({ state: { coverage } }: Run): void {
  const states = new Set(coverage.source_units.map((row) => row.coverage_state));
  if (states.has("blocked")) coverage.coverage_status = "blocked";
  else coverage.coverage_status = states.size === 1 && states.has("covered") ? "complete" : "partial";
}

export function openTickets({ state }: Run, unitId: string): Ticket[] {
  return state.coverage.abstract_delta_tickets.filter(
    (ticket) => ticket.unit_id === unitId && ticket.status === "open",
  );
}

/** The leads that other units, or the manager, gave to this one. */
export function leadsFor({ state }: Run, unitId: string): UnitCoverage["discovery_leads"] {
  const leads = state.coverage.source_units.flatMap((row) => row.discovery_leads);
  return leads.filter(({ follow_up_unit }) => follow_up_unit === unitId);
}

export function raiseTicket(run: Run, unitId: string, draft: TicketDraft, by: Ticket["raised_by"]): Ticket {
  const tickets = run.state.coverage.abstract_delta_tickets;
  const ticket_id = numbered("ticket", tickets.length + 1);
  const ticket: Ticket = { ticket_id, ...draft, unit_id: unitId, status: "open", raised_by: by, handed_off: false };
  tickets.push(ticket);
  run.emit({ type: "ticket.raised", ticket_id, unit_id: unitId, kind: draft.kind, raised_by: by });
  return ticket;
}

export function describeTicket(ticket: TicketDraft & { ticket_id: string }): string {
  return `${ticket.ticket_id} (${ticket.kind}): ${ticket.summary} Wanted: ${ticket.requested_clean_change}`;
}

/** Stops the run until a person answers. */
export function holdForPerson(run: Run, id: Hold["id"], message: string, question: Hold["question"] = "blocked"): void {
  const { progress } = run.state;
  progress.hold = { id, message, question, unit_id: progress.iteration?.unit_id ?? null };
}

export function now(): string {
  return new Date().toISOString();
}
