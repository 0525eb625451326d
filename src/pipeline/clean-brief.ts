import { isSpecOnly } from "../artifacts/goal.js";
import { obligationsOf } from "../artifacts/spec.js";
import { casesSection } from "../checks/briefing.js";
import type { Run } from "../engine/snapshot.js";
import { describeTicket, inSpecMount, openTickets, specOf, workOf } from "../engine/units.js";
import { REFS, ticketRef } from "../task/layout.js";

/** What each clean role's brief has in common. All of it is read from the clean root. */
export function cleanBrief(run: Run): {
  sections: Record<string, string[]>;
  readFirst: string[];
  obligations: string[];
} {
  const { unit, covered } = workOf(run);
  const spec = specOf(run, covered);
  const tickets = openTickets(run, unit.unit_id).filter((ticket) => ticket.handed_off);
  return {
    sections: {
      "The unit": [`A ${unit.unit_kind} unit: ${unit.intent}`],
      "Tickets to meet": tickets.map(({ ticket_id }) => describeTicket(run.read(ticketRef(ticket_id)))),
      Cases: isSpecOnly(run.goal) ? [] : casesSection(run),
      "The user's rules": run.read(REFS.context).user_rules.clean_safe,
    },
    readFirst: [REFS.context, covered.spec_ref, run.find(REFS.skeleton) && REFS.skeleton]
      .filter(Boolean)
      .map(inSpecMount),
    obligations: obligationsOf(spec.spec_id, spec),
  };
}
