import { isSpecOnly } from "../artifacts/goal.js";
import { obligationsOf } from "../artifacts/spec.js";
import { casesSection } from "../checks/briefing.js";
import type { Work } from "../engine/snapshot.js";
import { describeTicket, openTickets } from "../engine/tickets.js";
import { inSpecMount, specOf } from "../engine/units.js";
import { REFS, ticketRef } from "../task/layout.js";
import { findSkeleton } from "../workspace/skeleton.js";
import { laysFoundationToo } from "./groundwork.js";

/** What each clean role's brief has in common. All of it is read from the clean root. */
export function cleanBrief(work: Work): {
  sections: Record<string, string[]>;
  readFirst: string[];
  obligations: string[];
} {
  const { unit, covered } = work;
  const spec = specOf(work, covered);
  const tickets = openTickets(work, unit.unit_id).filter((ticket) => ticket.handed_off);
  return {
    sections: {
      "The unit": [
        `A ${unit.unit_kind} unit: ${unit.intent}`,
        ...(laysFoundationToo(work) ? ["It lays the foundation too."] : []),
      ],
      "Tickets to meet": tickets.map(({ ticket_id }) => describeTicket(work.read(ticketRef(ticket_id)))),
      Cases: isSpecOnly(work.goal) ? [] : casesSection(work),
      "The user's rules": work.read(REFS.context).user_rules.clean_safe,
    },
    readFirst: [REFS.context, covered.spec_ref, findSkeleton(work) && REFS.skeleton].filter(Boolean).map(inSpecMount),
    obligations: obligationsOf(spec.spec_id, spec),
  };
}
