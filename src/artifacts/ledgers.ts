import { z } from "zod";
import { Count, Level, Positive, RoleId, Sha256, Slug, Status, Text, Texts } from "./common.js";
import { Ticket } from "./ticket.js";

export const CoverageState = z.enum(["not-started", "in-progress", "covered", "gap", "blocked"]);

export const LeadDraft = z.strictObject({
  description: Text,
  priority: Level.describe("High: behaviour that the goal needs and that no unit holds."),
  source_ref: Text,
  follow_up_unit: Slug.optional().describe("The other unit that takes it, if there is one."),
});

const UnitCoverage = z.strictObject({
  unit_id: Slug,
  coverage_state: CoverageState,
  spec_version: Count.describe("Of the latest handed-off spec. Zero before the first."),
  spec_ref: Text.optional(),
  stale_spec: z.boolean().optional().describe("The goal or the source changed after the spec was handed off."),
  cases_version: Positive.optional().describe("Of the latest handed-off test plan."),
  plan_ref: Text.optional(),
  report_ref: Text.optional(),
  evidence_refs: Texts,
  public_surface_coverage: z
    .array(
      z.strictObject({
        ref: Text,
        status: z.enum(["covered", "gap"]),
        scenario_refs: Texts,
        work_item_refs: Texts,
        verification_refs: Texts,
      }),
    )
    .default([]),
  discovery_leads: z.array(LeadDraft.extend({ lead_id: Slug, status: Status, notes: Text.optional() })).default([]),
  gaps: Texts.describe("Why the unit is not covered."),
  assurance: z
    .enum(["self-tested", "measured", "spec-only"])
    .optional()
    .describe("Measured: on cases that the original confirmed. Self-tested: there were none."),
  commits: Texts,
  rounds: Count.optional().describe("How many iterations it has had."),
  handoffs: Count.optional(),
  landings: Count.optional().describe("How often changes of its own have landed."),
  judged: z
    .strictObject({ spec_ref: Text, likeness: Texts })
    .optional()
    .describe("The spec for which the manager last judged its code, and the short matches that it has been shown."),
});
export type UnitCoverage = z.infer<typeof UnitCoverage>;

export const CoverageLedger = z.strictObject({
  coverage_status: z.enum(["complete", "partial", "blocked"]),
  source_units: z.array(UnitCoverage),
  abstract_delta_tickets: z.array(Ticket),
});
export type CoverageLedger = z.infer<typeof CoverageLedger>;

export const EvidenceDraft = z.strictObject({
  evidence_id: z
    .string()
    .regex(/^e\d{1,5}$/, "must be e1, e2 and so on")
    .describe("e1, e2 and so on. Claims cite it in evidence_refs."),
  evidence_type: z.enum(["source-observation", "public-doc", "runtime-observation", "tool-output", "manual-note"]),
  description: Text.describe("What the place shows, in your own words."),
  evidence_location_ref: Text.describe("A file that you read, with lines if it helps: source/a/b.js:10-24."),
});

export const EvidenceLedger = z.strictObject({
  entries: z.array(EvidenceDraft.extend({ evidence_id: Text, source_unit_ref: Slug, source_hash: Sha256.optional() })),
});
export type EvidenceLedger = z.infer<typeof EvidenceLedger>;

/** Each name that is exempt from the leak check, and what earned it that. */
export const PublicNames = z.strictObject({
  names: z.array(
    z.strictObject({
      name: Text,
      kind: Text,
      spec_id: Text,
      basis: z.enum(["exported", "documented", "in-reference", "approved-by-user", "observed"]),
      compatibility_reason: Text,
      exports: z.array(Text).optional().describe("On the original's own entry: all that its users can reach."),
    }),
  ),
});
export type PublicNames = z.infer<typeof PublicNames>;

/** Those that the user approved, those that the original exports, and those that specs have earned so far. */
export function exemptNames(goal: { public_names: string[] }, earned: PublicNames | undefined): string[] {
  return [...goal.public_names, ...(earned?.names ?? []).flatMap(({ name, exports }) => exports ?? name)];
}

export const Spending = z.strictObject({
  role: RoleId,
  unit_id: Slug.nullable(),
  model: Text,
  sessions: Positive,
  turns: Count,
  input_tokens: Count.describe("Neither read from the cache nor written to it."),
  cache_read_tokens: Count,
  cache_write_tokens: Count,
  output_tokens: Count,
  cost_usd: z.number().min(0).nullable().describe("Null when the model's price is unknown."),
  estimated: z.boolean().describe("Some counts come from the length of the text, since the server reported none."),
});
export type Spending = z.infer<typeof Spending>;

/** One row for each role, unit and model, over the sessions up to the end of the last iteration. */
export const CostLedger = z.strictObject({ rows: z.array(Spending) });
export type CostLedger = z.infer<typeof CostLedger>;
