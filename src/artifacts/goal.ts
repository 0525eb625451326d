import { z } from "zod";
import { Mode, Positive, Text, Texts, Timestamp, Unused } from "./common.js";

const EndGoal = z.strictObject({
  intent: z.enum([
    "clean-room-reimplementation",
    "behavior-compatible-port",
    "api-compatible-clone",
    "modernization",
    "partial-feature-extraction",
    "test-spec-generation-only",
    "other",
  ]),
  success_definition: Text,
  destination_kind: z.enum(["new-project", "existing-project", "existing-module", "spec-only", "other"]),
  existing_destination_policy: z.enum([
    "inspect-and-preserve",
    "create-new",
    "replace-with-confirmation",
    "do-not-inspect",
    "other",
  ]),
});

const Choice = Text.nullable().default(null);

const TargetStack = z.strictObject({
  language: Text,
  runtime: Choice,
  framework: Choice,
  package_manager: Choice,
  test_framework: Choice,
});

const LicensePolicy = z.strictObject({
  source_license_notes: z.string(),
  destination_license: Text,
  dependency_license_allowlist: Texts.describe("Empty allows any licence that the blocklist does not name."),
  dependency_license_blocklist: Texts,
});

const DependencyPolicy = z.strictObject({
  allow_new_dependencies: z.boolean(),
  prefer_stdlib: z.boolean(),
  require_user_approval_for_native_deps: z.boolean(),
  blocked_dependencies: Texts,
  allowed_dependencies: Texts.describe("Allowed even when new dependencies are not."),
});

const CompatibilityPolicy = z.strictObject({
  mirror_public_behavior: z.boolean(),
  mirror_public_api_names: z.boolean(),
  same_abi: z
    .boolean()
    .optional()
    .describe("For a C library: the same symbols and layouts, in C or Rust. Its declarations are then public."),
  mirror_private_structure: z.literal(false),
  mirror_comments_or_internal_names: z.literal(false),
  allowed_exactness: z.array(
    z.enum([
      "public API names",
      "CLI flags",
      "serialized outputs",
      "documented protocol behavior",
      "public error codes",
      "UI behavior",
      "config files",
      "nothing exact, behavior only",
    ]),
  ),
});

const FeaturePolicy = z.strictObject({
  preserve_features: Texts,
  remove_features: Texts,
  add_features: Texts,
  non_goals: Texts,
});

export const HygienePolicy = z.strictObject({
  max_lines_per_code_file: Positive.default(500),
  max_lines_per_test_file: Positive.default(800),
  max_files_per_iteration: Positive.default(40),
  split_large_files_by: Texts,
  exceptions: Texts.describe("Paths with one of these as a folder, or matching it as a pattern, have no line limit."),
  forbidden_patterns: Texts,
});
export type HygienePolicy = z.infer<typeof HygienePolicy>;

export const ExecutionPolicy = z.strictObject({
  backend: z.enum(["host", "docker", "podman"]).default("host"),
  preferred_container_profile: z.enum(["node22", "python312", "go126", "rust-stable"]).optional(),
  network_policy: Unused,
  dependency_install_policy: z.enum(["offline", "locked", "allow-new"]).optional(),
  allow_native_toolchain: Unused,
  resource_limits: z
    .strictObject({
      cpus: Unused,
      memory_mb: z.int().min(128).max(65_536).default(4096),
      timeout_seconds: z.int().min(1).max(600).default(300),
      processes: z.int().min(16).max(32_768).default(1024),
    })
    .prefault({}),
});

const ControllerPolicy = z.strictObject({
  mode: Mode,
  unattended_allowed_after_preflight: z.boolean(),
  max_iterations: Positive.optional().describe("Left out: five for each unit, and at least 20."),
  max_cost_usd: z.number().positive().optional(),
  max_tokens: Positive.optional(),
  max_minutes: z.number().positive().optional().describe("Of one `run` or `resume`."),
  max_turns_per_session: Positive.optional().describe("Replaces the bound in each role file."),
  rebuilds_after_match: z
    .int()
    .min(0)
    .max(3)
    .optional()
    .describe("How often a unit whose code matches the original is rebuilt before a person is asked. Left out: never."),
});

const ParityPolicy = z.strictObject({
  threshold: z
    .number()
    .min(0)
    .max(1)
    .default(0.99)
    .describe("The share of sealed cases, and of fuzzed inputs, to pass."),
  fuzz_inputs: z
    .int()
    .min(0)
    .max(20_000)
    .default(1000)
    .describe("For each scoring of a library. A program gets a fifth."),
  judge: Text.optional().describe("When a result that rests on trained tables is right. It crosses the wall."),
});

export const Goal = z.strictObject({
  goal_id: Text,
  created_at: Timestamp,
  end_goal: EndGoal,
  target_stack: TargetStack,
  license_policy: LicensePolicy,
  dependency_policy: DependencyPolicy,
  compatibility_policy: CompatibilityPolicy,
  feature_policy: FeaturePolicy,
  code_hygiene_policy: HygienePolicy,
  output_policy: z.strictObject({
    artifact_base_root: Text.optional(),
    implementation_root: Text.optional(),
    assumed_output_directory: Unused,
    write_mode: z.enum([
      "create-or-preserve-existing",
      "create-only",
      "preserve-existing",
      "replace-with-confirmation",
    ]),
  }),
  execution_policy: ExecutionPolicy.optional(),
  controller_policy: ControllerPolicy,
  parity_policy: ParityPolicy.prefault({}),
  screenshot_answers: z
    .strictObject({ purpose: Text, missing_screens: Text, journey: Text, must_match: Text })
    .partial()
    .optional()
    .describe("What images cannot tell."),
  public_names: Texts.describe("Names that the user approves for specs and code, such as the import name."),
  exact_tables: z
    .array(Text)
    .optional()
    .describe(
      "Tables that may be carried over exactly: a source path, alone or with `:` and a table's name or first line.",
    ),
  blocklist: Texts.describe("The original's published package and known reimplementations of it."),
  open_questions: z
    .array(
      z.strictObject({ question_id: Text, question: Text, blocking: z.boolean(), default_assumption: Text.optional() }),
    )
    .default([]),
  intent_confirmation: Unused,
});
export type Goal = z.infer<typeof Goal>;

export function isSpecOnly({ end_goal }: Goal): boolean {
  return end_goal.destination_kind === "spec-only" || end_goal.intent === "test-spec-generation-only";
}
