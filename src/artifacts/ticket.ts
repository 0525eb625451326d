import { z } from "zod";
import { RoleId, Slug, Status, Text } from "./common.js";

export const TicketDraft = z
  .strictObject({
    kind: z
      .enum([
        "implementation-gap",
        "test-gap",
        "plan-gap",
        "missing-acceptance-criterion",
        "missing-equal-output-requirement",
        "ambiguity",
        "split-required",
        "other",
      ])
      .describe(
        "implementation-gap, test-gap: the spec is right, the code or tests fall short. plan-gap: the plan or " +
          "path ownership must change. split-required: the unit is too big. Any other: the spec must change.",
      ),
    summary: Text.describe("The gap, as behaviour that can be observed."),
    requested_clean_change: Text,
  })
  .meta({ id: "Ticket" });
export type TicketDraft = z.infer<typeof TicketDraft>;

/** A ticket as it crosses the wall. */
export const CleanTicket = z.strictObject({ ticket_id: Slug, ...TicketDraft.shape });
export type CleanTicket = z.infer<typeof CleanTicket>;

export const Ticket = z.strictObject({
  ...CleanTicket.shape,
  unit_id: Slug,
  status: Status,
  raised_by: z.enum([...RoleId.options, "controller", "person"]),
  handed_off: z.boolean(),
  parity: z.boolean().optional().describe("The controller wrote it from a scoring, and closes it by the next."),
});
export type Ticket = z.infer<typeof Ticket>;
