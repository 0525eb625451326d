import { z } from "zod";
import { InputDraft } from "./cases.js";
import { Slug, Text, Texts } from "./common.js";
import { EvidenceDraft, LeadDraft } from "./ledgers.js";
import { OutOfScope, UnitDraft } from "./manifest.js";
import { TableDraft } from "./tables.js";
import { CleanTicket, TicketDraft } from "./ticket.js";

/** The manager's split of the work. */
export const Decomposition = z.strictObject({
  units: z.array(UnitDraft).min(1).max(2000).describe("In the order of work."),
  out_of_scope: z.array(OutOfScope).default([]).describe("Batches or files that no unit needs."),
  tables: z.array(TableDraft).optional().describe("Only if the brief has a section on tables."),
  leads: z
    .array(z.strictObject({ lead_id: Slug, follow_up_unit: Slug.nullable(), notes: Text }))
    .default([])
    .describe("Only for leads that the brief lists. Null dismisses one."),
});
export type Decomposition = z.infer<typeof Decomposition>;

/** What the analyst writes beside a spec. It stays on the contaminated side. */
export const Analysis = z.strictObject({
  evidence: z.array(EvidenceDraft).min(1),
  discovery_leads: z.array(LeadDraft).default([]).describe("Behaviour that you saw and that lies outside the unit."),
  doubtful_passages: z
    .array(z.strictObject({ ref: Text.describe("A claim or scenario id."), doubt: Text }))
    .default([])
    .describe("Passages of your spec that may follow the original too closely. The sanitizer is told their ids."),
});
export type Analysis = z.infer<typeof Analysis>;

export const SanitizerReview = z.strictObject({
  status: z.enum(["passed", "failed"]).describe("Failed: it cannot be saved and must be written again."),
  notes: Text.describe("What you checked and changed, or why it must be redone. Quote nothing that you removed."),
  dropped: z
    .array(
      z.strictObject({
        ref: Text.describe("A claim id, scenario id, public name or ticket id."),
        kind: z.enum(["behavior", "private-detail"]),
        reason: Text,
      }),
    )
    .default([]),
});
export type SanitizerReview = z.infer<typeof SanitizerReview>;

export const TicketList = z.strictObject({ tickets: z.array(CleanTicket) });

/** The manager's comparison of the new code with the original. */
export const CoverageVerdict = z.strictObject({
  summary: Text,
  obligations: z
    .array(z.strictObject({ ref: Text, status: z.enum(["covered", "gap"]), notes: Text.optional() }))
    .describe("One for each obligation ref in the brief."),
  resolved_tickets: z.array(Slug).default([]).describe("Those of the brief's open tickets that are now met."),
  abstract_delta_tickets: z.array(TicketDraft).default([]).describe("New gaps."),
  counterexamples: z
    .array(InputDraft)
    .max(40)
    .default([])
    .describe("Inputs on which the new code differs from the original. Each is tried, and becomes a case."),
  excluded_mismatches: z
    .array(z.strictObject({ case_id: Slug, ground: Text.describe("One of the brief's grounds, by its id.") }))
    .default([])
    .describe("Those of the brief's mismatches that this unit is not meant to match."),
  resemblance: z.strictObject({
    verdict: z.enum(["independent", "suspected"]),
    paths: Texts.describe("If suspected: the files, relative to code/."),
    notes: Text,
  }),
});
export type CoverageVerdict = z.infer<typeof CoverageVerdict>;

/** The manager's tickets for what the examination of the whole package found. */
export const Diagnosis = z.strictObject({
  summary: Text.describe("The causes that you found, and why any fault has no ticket."),
  tickets: z.array(z.strictObject({ unit_id: Slug, ...TicketDraft.shape })).max(100),
});
