import { z } from "zod";
import { Material, RelativePath, Slug, Status, Text, Texts, Timestamp } from "./common.js";
import { HygienePolicy } from "./goal.js";
import { Mapping } from "./mapping.js";

const Paths = z.array(RelativePath).default([]);

const Argv = z.array(z.string().regex(/^[^\0]*$/)).min(1);

export const SkeletonDraft = z.strictObject({
  architecture_summary: Text,
  areas: z
    .array(
      z.strictObject({
        area_id: Slug,
        purpose: Text,
        owned_path_prefixes: z
          .array(RelativePath)
          .min(1)
          .describe("Files and folders, relative to code/. The longest prefix that matches a path owns it."),
        responsibilities: z.array(Text).min(1),
        forbidden_responsibilities: Texts,
        allowed_area_dependencies: z.array(Slug).default([]),
        spec_ids: Texts,
      }),
    )
    .min(1),
  entry: z
    .strictObject({
      module: Text.optional().describe(
        "A library: the Python import name, a Java port's main class, or for Node a file if not the package.",
      ),
      command: Argv.optional().describe("A program or a service: its argv, with ./ before each path in code/."),
      adapter: Argv.optional().describe("Where the brief asks for one: the argv of a library's adapter."),
      build: Argv.optional().describe("What must run first."),
    })
    .optional()
    .describe("How cases reach the code. Only where the brief asks for it."),
  mapping: Mapping.optional().describe("For a port. Only where the brief asks for it."),
  target_constraints: Texts,
  dependency_constraints: Texts,
  refactor_triggers: Texts,
});
export type SkeletonDraft = z.infer<typeof SkeletonDraft>;

export const Skeleton = z.strictObject({
  manifest_id: Text,
  target_language: Text,
  ...SkeletonDraft.shape,
  implementation_forbidden_material: z.array(Material),
});
export type Skeleton = z.infer<typeof Skeleton>;

const Command = z.strictObject({
  command_id: Slug,
  command: Argv.describe("An argv. No shell, so no globs or pipes."),
  cwd: z.literal("code").default("code"),
  run_type: z.enum(["test", "verify"]).describe("A test command that runs no test has failed."),
  purpose: Text,
});

const WorkItem = z.strictObject({
  work_item_id: Slug,
  status: z.enum(["planned", "blocked"]).default("planned"),
  summary: Text,
  architecture_area_refs: z.array(Slug).min(1).describe("The areas that own its target and test paths."),
  public_contract_refs: Texts.describe("The obligation refs that it fulfils."),
  target_paths: Paths,
  test_paths: Paths,
  acceptance_criteria: z.array(Text).min(1),
  local_patterns: Texts,
  constraints: Texts,
  risks: Texts,
});

const Dependency = z.strictObject({
  name: z.string().regex(/^(@[\w.-]+\/)?\w[\w./:-]*$/, "must be a package name"),
  version: z
    .string()
    .regex(/^\w[\w.+-]*$/, "must be one exact version")
    .optional(),
  license: Text.describe("Its SPDX id."),
  reason: Text,
});
export type Dependency = z.infer<typeof Dependency>;

export const PlanDraft = z.strictObject({
  foundation_summary: Text.describe("What this plan builds on."),
  work_items: z.array(WorkItem).min(1),
  verification_strategy: z.array(Command).min(1),
  dependencies: z.array(Dependency).default([]).describe("Every third-party package that code or tests need."),
  planned_refactors: z
    .array(
      z.strictObject({
        refactor_id: Slug,
        kind: z.enum(["split", "move", "merge", "extract"]),
        summary: Text,
        architecture_area_refs: z.array(Slug).min(1),
        existing_paths: Paths,
        target_paths: Paths,
        rationale: Text,
      }),
    )
    .default([]),
  open_decisions: z.array(z.strictObject({ decision_id: Slug, summary: Text, status: Status })).default([]),
});
export type PlanDraft = z.infer<typeof PlanDraft>;

export const Plan = z.strictObject({
  plan_id: Text,
  unit_id: Slug,
  created_at: Timestamp,
  source_artifacts: Texts,
  architecture_manifest_ref: Text,
  code_hygiene_policy: HygienePolicy,
  ...PlanDraft.shape,
});
export type Plan = z.infer<typeof Plan>;
