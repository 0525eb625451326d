import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Ticket, TicketDraft } from "../artifacts/ticket.js";
import type { Snapshot, Transaction } from "./snapshot.js";
import { idFor } from "./units.js";

export function openTickets({ state }: Snapshot, unitId: string): Ticket[] {
  return state.coverage.abstract_delta_tickets.filter(
    (ticket) => ticket.unit_id === unitId && ticket.status === "open",
  );
}

/** The leads that other units, or the manager, gave to this one. */
export function leadsFor({ state }: Snapshot, unitId: string): UnitCoverage["discovery_leads"] {
  const leads = state.coverage.source_units.flatMap((row) => row.discovery_leads);
  return leads.filter(({ follow_up_unit }) => follow_up_unit === unitId);
}

export function raiseTicket(tx: Transaction, unitId: string, draft: TicketDraft, by: Ticket["raised_by"]): Ticket {
  const tickets = tx.state.coverage.abstract_delta_tickets;
  const ticket_id = idFor(tx, "ticket", unitId, {
    own: tickets.filter((other) => other.unit_id === unitId).length + 1,
    all: tickets.length + 1,
  });
  const ticket: Ticket = { ticket_id, ...draft, unit_id: unitId, status: "open", raised_by: by, handed_off: false };
  tickets.push(ticket);
  tx.emit({ type: "ticket.raised", ticket_id, unit_id: unitId, kind: draft.kind, raised_by: by });
  return ticket;
}

export function describeTicket(ticket: TicketDraft & { ticket_id: string }): string {
  return `${ticket.ticket_id} (${ticket.kind}): ${ticket.summary} Wanted: ${ticket.requested_clean_change}`;
}
