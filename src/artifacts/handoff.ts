import { z } from "zod";
import { Material, RelativePath, RoleId, Sha256, Slug, Text, Timestamp } from "./common.js";
import { CoverageState } from "./ledgers.js";
import { LeakageReview } from "./spec.js";

export const HandoffPackage = z.strictObject({
  package_id: Slug,
  task_id: Slug,
  unit_id: Slug,
  created_at: Timestamp,
  created_by_role: RoleId,
  excluded_material: z.array(Material),
  leakage_review: LeakageReview,
  artifacts: z.array(
    z.strictObject({
      artifact_id: Text,
      artifact_type: z.enum([
        "clean-run-context",
        "behavior-spec",
        "test-plan",
        "coverage-ledger-summary",
        "abstract-delta-ticket",
      ]),
      path: RelativePath,
      sha256: Sha256,
      producer: Text,
    }),
  ),
});
export type HandoffPackage = z.infer<typeof HandoffPackage>;

/** Status only: all that the clean side learns of coverage. */
export const CoverageSummary = z.strictObject({
  unit_id: Slug,
  coverage_state: CoverageState,
  units_covered: z.int(),
  units_total: z.int(),
});
