import { z } from "zod";
import { Mode, Positive, RoleId, Sha256, Slug, Text, Texts, Timestamp } from "./common.js";
import { Config } from "./config.js";
import { TableOrigin } from "./tables.js";

const SpecOutline = z.enum(["behavior", "api-endpoint", "file-format", "protocol", "data-structure", "algorithm"]);

export const UnitDraft = z.strictObject({
  unit_id: Slug.describe("Such as unit-text-to-number. It names a behaviour, never a source file."),
  unit_kind: z.enum(["foundation", "behavior"]),
  description: Text.describe("For the analyst: what is inside this unit, what is not, and where to look."),
  intent: Text.max(600).describe("For roles that never see the source: the unit's purpose, in plain words."),
  spec_outline: SpecOutline,
  source_index_refs: z.array(Text).min(1).describe("Batch, file or segment refs, as the overview gives them."),
  depends_on: z.array(Slug).default([]).describe("Units to finish first. The foundation goes without saying."),
});

export const Unit = UnitDraft.extend({
  status: z.enum(["pending", "in-progress", "complete", "blocked"]),
});
export type Unit = z.infer<typeof Unit>;

/**
 * Which steps a unit takes, and how its ids and seeds are made. A task keeps its workflow for life, and a replay has
 * that of its recording. Under 1, units go one at a time, and each is polished and verified by a model. Before 3,
 * cases are all that is compared, and not strictly: there is no surface, reach or examination. Before 4,
 * the original is neither fetched for nor built, its tables count as code, and a port has no mapping.
 */
export const Workflow = z.literal([1, 2, 3, 4]);
export type Workflow = z.infer<typeof Workflow>;

export const OutOfScope = z.strictObject({ ref: Text, reason: Text });

export const Manifest = z.strictObject({
  task_id: Slug,
  created_at: Timestamp,
  seed: Text.describe("Whatever a run picks at random derives from this."),
  target_identifier: Text,
  source_acquisition_basis: Text,
  license_contract_notes: z.string(),
  authorization: z.strictObject({
    requester: Text,
    scope_statement: z.string(),
    allowed_actions: Texts,
    prohibited_actions: Texts,
    evidence_handling: Text,
  }),
  source_scope: Text,
  clean_scope: Text,
  preflight_goal_ref: Text,
  preflight_goal_sha256: Sha256,
  source_index_ref: Text.optional(),
  visual_index_ref: Text.optional(),
  initialization_snapshot: Config.describe("The config as it was at `init` or at the last `amend`."),
  run_state: z.strictObject({
    generation: Positive,
    started_at: Timestamp,
    previous_generation_ref: Text.optional(),
    restart_reason: z.enum(["user-requested", "contamination", "scope-change", "invalid-state"]).optional(),
  }),
  role_pipeline: z.array(RoleId),
  handoff_sequence: z.array(z.strictObject({ stage: Text, producer: Text, next: Text.nullable() })).min(1),
  controller_policy: z.strictObject({
    mode: Mode,
    max_iterations: Positive.optional(),
    jobs: Positive.optional().describe("As `--jobs` last gave it."),
    workflow: Workflow.optional().describe("Left out: 1."),
    max_units_per_iteration: z.literal(1),
    unsafe_no_sandbox: z.boolean().optional().describe("As the last `run` or `resume` was told."),
  }),
  loop_context: z
    .strictObject({
      selected_units: z.array(Slug).default([]).describe("From `--unit`. Empty means all."),
      approved_scope_refs: z.array(Slug).default([]).describe("The slice that the inner loop may work on."),
    })
    .prefault({}),
  units: z.array(Unit),
  out_of_scope: z.array(OutOfScope).default([]),
  tables: z.array(TableOrigin).optional(),
});
export type Manifest = z.infer<typeof Manifest>;

/** `task.json`, by which a folder is known as a task. */
export const TaskPointer = z.strictObject({
  format_version: Positive,
  task_id: Slug,
  created_at: Timestamp,
  roots: z
    .strictObject({ contaminated: Text, clean: Text, implementation: Text, quarantine: Text })
    .describe("A relative path starts at the task's folder."),
});
export type TaskPointer = z.infer<typeof TaskPointer>;
