import { z } from "zod";
import { Level, RoleId, Text, Texts, Timestamp } from "./common.js";

const EvidenceStatus = z.enum(["observed", "derived", "inferred", "unknown", "error"]);

const Claim = z
  .strictObject({
    claim_id: Text,
    claim: Text,
    evidence_status: EvidenceStatus,
    evidence_refs: z.array(Text),
    confidence: Level.default("high").describe("Left out, it is high."),
    rationale: Text.optional(),
  })
  .meta({ id: "Claim" });
export type Claim = z.infer<typeof Claim>;

const Claims = z.array(Claim).default([]);

const claimLists = {
  observable_surface: Claims,
  observable_behaviors: Claims,
  inputs: Claims,
  outputs: Claims,
  state_transitions: Claims,
  edge_cases: Claims,
  error_conditions: Claims,
  negative_behaviors: Claims,
  timing_or_ordering: Claims,
  security_relevant_behavior: Claims,
  invariants: Claims,
  compatibility_notes: Claims,
};
export const CLAIM_LISTS = z.object(claimLists).keyof().options;

const PublicSurface = z.strictObject({
  name: Text.max(200).describe("One identifier, or one literal."),
  kind: Text.max(60).describe("Such as package, function, option, command-line-option, error-message."),
  visibility: z.enum(["public", "destination", "protocol", "user-required"]),
  compatibility_reason: Text,
});
export type PublicSurface = z.infer<typeof PublicSurface>;

/** The part of a spec that takes judgement, which the analyst and the sanitizer write. */
export const SpecDraft = z.strictObject({
  summary: Text,
  compatibility_level: z.enum(["exact-public-contract", "behavior-compatible", "best-effort", "unspecified"]),
  evidence_status: EvidenceStatus,
  confidence: Level,
  leakage_risk: z.enum(["low", "medium", "high", "blocked"]),
  public_surface: z.array(PublicSurface).default([]),
  ...claimLists,
  test_scenarios: z.array(
    z.strictObject({
      scenario_id: Text,
      scenario: Text,
      expected_result: Text,
      coverage: z.array(Text).describe("The claim ids and obligation refs that it tests."),
    }),
  ),
  non_goals: Texts,
  open_questions: Texts.describe("Only what the evidence cannot answer. Each keeps the unit from being covered."),
});
export type SpecDraft = z.infer<typeof SpecDraft>;

export const LeakageReview = z.strictObject({
  status: z.enum(["pending", "passed", "failed", "quarantined"]),
  reviewer_role: RoleId,
  notes: z.string(),
});

export const Spec = z.strictObject({
  spec_id: Text,
  unit_id: Text,
  producer_role: RoleId,
  created_at: Timestamp,
  source_unit_refs: Texts,
  evidence_refs: Texts,
  ...SpecDraft.shape,
  must_exist: z
    .array(Text)
    .optional()
    .describe("What the loaded original's users can reach in this unit. The controller lists it, and no model."),
  leakage_review: LeakageReview,
  review_history: z.array(z.looseObject({ reviewer_role: Text, status: Text, notes: z.string() })).default([]),
});
export type Spec = z.infer<typeof Spec>;

export function specIdOf(unitId: string): string {
  return `spec-${unitId.replace(/^unit-/, "")}`;
}

export function claimsOf(spec: SpecDraft): Claim[] {
  return CLAIM_LISTS.flatMap((list) => spec[list]);
}

export function obligationRef(specId: string, { kind, name }: PublicSurface): string {
  return `public_surface:${specId}:${kind}:${name}`;
}

/** The refs that need all four links of coverage. A looser compatibility level has none. */
export function obligationsOf(specId: string, spec: SpecDraft): string[] {
  const binding = ["exact-public-contract", "behavior-compatible"].includes(spec.compatibility_level);
  return binding ? spec.public_surface.map((entry) => obligationRef(specId, entry)) : [];
}
