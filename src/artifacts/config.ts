import { z } from "zod";
import { Positive, RoleId, TargetProfile, Text, Texts, Timestamp, Unused } from "./common.js";
import { ExecutionPolicy } from "./goal.js";
import { ServiceSettings } from "./service.js";

const Dollars = z.number().min(0);

export const ContextBudget = z.strictObject({
  max_prompt_chars: Positive.default(120_000),
  max_brief_chars: Positive.default(80_000),
  max_artifact_refs: Positive.default(200),
  max_referenced_artifact_bytes: Positive.default(2_000_000),
});

const AgentSettings = z.strictObject({
  addresses: z
    .array(z.url({ protocol: /^https?$/ }).regex(/^[^@?#]*$/, "must have no password or query"))
    .optional()
    .describe("More URLs whose hosts it may reach. With this, a command of your own runs in the sandbox too."),
  files: z
    .array(Text.regex(/^~?\//, "must start with / or ~/"))
    .optional()
    .describe("Host files and folders that it may read, at their own paths."),
  env: z
    .array(Text.regex(/^\w+$/, "must be a variable's name, without a value"))
    .optional()
    .describe("The names of variables that it gets."),
  unconfined: z.boolean().optional().describe("Runs it with all your rights. The evidence then says attested."),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

export const SandboxSettings = z.strictObject({
  backend: z.enum(["auto", "bubblewrap", "unshare", "seatbelt", "podman", "docker"]).default("auto"),
  mounts: Texts.describe("More host folders for commands, each read-only at /opt/extra/<its name>."),
  caches: z
    .partialRecord(z.enum(["npm", "cargo", "go", "maven", "gradle"]), Text)
    .default({})
    .describe("Offline package caches on the host, mounted read-only where each tool looks."),
  agent: AgentSettings.optional().describe("What an `agent:` seat has, beyond what its preset finds."),
});
export type SandboxSettings = z.infer<typeof SandboxSettings>;

export const SourcePatterns = z.strictObject({
  include: Texts.describe("Gitignore-style patterns for ignored, vendored, generated or minified files to index."),
  exclude: Texts.describe("Gitignore-style patterns for files that no model reads. The leak check still knows them."),
});
export type SourcePatterns = z.infer<typeof SourcePatterns>;

/** What there is of the original, and how to run it. Left out, that is found from the source's own files. */
const OriginalSettings = z.strictObject({
  evidence: z.enum(["source", "black-box", "screenshots"]).default("source"),
  command: z.array(Text).min(1).optional().describe("A program's argv. `./` starts a path in the first source root."),
  service: ServiceSettings.optional().describe("With this, even empty, it is an HTTP service."),
  language: Text.optional(),
  module: Text.optional().describe("A library's import name, or for Node its file or folder in the first source root."),
  adapter: z.array(Text).min(1).optional().describe("The argv of an adapter, for a library in another language."),
  dependencies: Texts.describe("Host folders that hold its installed dependencies."),
  fetch_command: Text.optional().describe(
    "A shell line that fetches them. Once approved, it runs in a copy, on the host.",
  ),
  build_command: Text.optional().describe("A shell line that builds it, in a copy in the sandbox."),
  exam: z.array(Text).optional().describe("Its own tests: files and folders, from the first source root."),
  exam_command: Text.optional().describe("The line that runs them, where the runner is not found by itself."),
  corpus: Text.optional().describe("A folder of real input files, from the first source root."),
});

export const Pipeline = z.strictObject({
  cases: z.boolean().default(true),
  polish: z
    .union([z.boolean(), z.literal("each-unit")])
    .default(true)
    .describe("True: once, over the whole package."),
  commit: z.boolean().default(true),
});

export const Config = z.strictObject({
  config_id: Text,
  created_at: Timestamp,
  artifact_base_root: Text.optional(),
  project_id: Unused,
  project_root: Unused,
  target_profile: TargetProfile,
  execution_policy: ExecutionPolicy.optional().describe("Wins over the goal's."),
  root_preferences: z
    .strictObject({
      source_roots: z.array(Text).min(1),
      contaminated_artifact_root: Text,
      clean_root: Text,
      implementation_roots: z.array(Text).min(1),
      quarantine_root: Text,
      approved_public_reference_roots: Texts,
    })
    .describe("In a task's own config, a relative path starts at the task's folder."),
  source: SourcePatterns.prefault({}),
  original: OriginalSettings.prefault({}),
  training_data: z.array(Text).optional().describe("Folders of data from which generators train new tables."),
  model_preferences: z.strictObject({
    default_model: Text,
    base_url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("The server of `compatible:` models."),
    domain_overrides: z.strictObject({ contaminated: Text.optional(), clean: Text.optional() }).default({}),
    role_overrides: z.array(z.strictObject({ role: RoleId, model: Text })).default([]),
    prices: z
      .record(
        z.string(),
        z.strictObject({
          input: Dollars,
          output: Dollars,
          cache_read: Dollars.optional(),
          cache_write: Dollars.optional(),
        }),
      )
      .default({})
      .describe("US dollars per million tokens, by model name."),
  }),
  user_rules: z.strictObject({ clean_safe: Texts, contaminated_only: Texts }).prefault({}),
  pipeline: Pipeline.prefault({}),
  context_budget: ContextBudget.prefault({}),
  sandbox: SandboxSettings.prefault({}),
  clean_isolation: Unused,
  reconfiguration_policy: Unused,
});
export type Config = z.infer<typeof Config>;

/** The model that fills a role's seat: its own override, else its domain's, else the default. */
export function modelFor({ model_preferences: models }: Config, role: RoleId): string {
  return (
    models.role_overrides.find((override) => override.role === role)?.model ??
    models.domain_overrides[role.startsWith("clean-") ? "clean" : "contaminated"] ??
    models.default_model
  );
}

/** A model's name without a recording's folder or an agent's command line, which may name host paths. */
export function withoutHostPath(model: string): string {
  if (!model.startsWith("agent:")) return model.replace(/^replay:.*/, "replay");
  return /^agent:(claude-code|codex)(?=\s|$)/.exec(model)?.[0] ?? "agent:custom";
}

/** The roles that the config leaves on. */
export function rolesOf({ pipeline }: Config): RoleId[] {
  const optional: Partial<Record<RoleId, boolean>> = {
    "contaminated-case-writer": pipeline.cases,
    "clean-polish-reviewer": pipeline.polish !== false,
  };
  return RoleId.options.filter((role) => optional[role] ?? true);
}
