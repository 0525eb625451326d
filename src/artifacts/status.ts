import { z } from "zod";
import { Count, Material, Positive, RoleId, Sha256, Slug, Text, Texts, Timestamp } from "./common.js";
import { ContextBudget } from "./config.js";
import { SeatStepName } from "./progress.js";
import { Match } from "./reports.js";
import { Stop } from "./stops.js";
import { Ticket } from "./ticket.js";

const CoverageStatus = z.enum(["complete", "partial", "blocked"]);

/** A question that a person was shown. The unit is null for one about the whole task. */
const Asked = z.strictObject({ unit_id: Slug.nullable(), pause: Text, digest: Sha256 });
export type Asked = z.infer<typeof Asked>;

export const ControllerStatus = z.strictObject({
  updated_at: Timestamp,
  current_gate: Text,
  selected_unit_id: Slug.nullable(),
  coverage_state: CoverageStatus,
  implementation_state: z.enum(["not-started", "complete", "partial", "blocked"]),
  qc_state: Text,
  blockers: Texts,
  latest_artifact_refs: Texts,
  next_safe_action: Text.nullable(),
  stop: Stop.nullable(),
  shown: z.strictObject({ pause: Text, digest: Sha256 }).nullable().describe("The first of `asked`."),
  asked: z.array(Asked).optional().describe("All that waits for a person's answer."),
});
export type ControllerStatus = z.infer<typeof ControllerStatus>;

export const CleanRoomResult = z.strictObject({
  task_id: Slug,
  result: z.enum([
    "spec-slice-complete",
    "spec-slice-blocked",
    "spec-delta-required",
    "contamination-suspected",
    "iteration-limit-reached",
    "no-progress-detected",
  ]),
  spec_slice_ref: Text.nullable(),
  coverage_state: CoverageStatus,
  terminal_report_ref: Text.nullable(),
  qc_report_ref: Text.nullable(),
  polish_report_ref: Text.nullable(),
  abstract_delta_tickets: z.array(Ticket),
  returned_at: Timestamp,
  tree_sha256: Sha256.optional().describe("The code that this result is of."),
  goal_sha256: Sha256.optional().describe("The goal that this result is of."),
  not_checked_since: Texts.optional().describe("What had changed when a command last wrote to the task."),
});
export type CleanRoomResult = z.infer<typeof CleanRoomResult>;

/** The clean side's record of an incident: free of any detail of the source. */
export const Incident = z.strictObject({
  incident_id: Slug,
  detected_at: Timestamp,
  artifact: Text,
  blocked_material_type: Material,
  action: z.enum(["quarantined", "regenerated", "accepted"]),
  clean_context_invalidated: z.boolean(),
  reported_by_role: z.enum([...RoleId.options, "controller"]),
  notes: Text,
});
export type Incident = z.infer<typeof Incident>;

/** The contaminated side's record of an incident: what matched, and how the work can go on. */
export const IncidentDetail = z.strictObject({
  incident_id: Slug,
  unit_id: Slug.nullable(),
  cause: z.enum(["code-match", "resemblance", "command-output", "role-report"]),
  summary: Text,
  matches: z.array(Match),
  quarantine_folder: Text,
  files: z.record(z.string(), Sha256.nullable()).describe("The changes that were taken out of the implementation."),
  artifacts: Texts.describe("The refs that were taken out of the clean root."),
  decision: z.enum(["open", "rebuild", "accept"]),
  reason: Text.optional(),
});
export type IncidentDetail = z.infer<typeof IncidentDetail>;

export const Brief = z.strictObject({
  brief_id: Text,
  role: RoleId,
  phase: SeatStepName,
  unit_id: Slug.nullable(),
  compact_status: Text.max(1200),
  next_action: Text.max(800),
  context_budget: ContextBudget,
  max_turns: Positive,
  forbidden_inputs: Texts,
  allowed_artifacts: z.array(z.strictObject({ path: Text, sha256: Sha256, bytes: Count })),
  outputs: Texts,
});
export type Brief = z.infer<typeof Brief>;
