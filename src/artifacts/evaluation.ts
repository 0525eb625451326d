import { createRequire } from "node:module";
import { z } from "zod";
import { Count, Positive, Sha256, Slug, Text, Texts, Timestamp } from "./common.js";
import { SandboxSettings } from "./config.js";
import { RecordedSession } from "./recording.js";

export const Milestone = z.enum([
  "entry_point",
  "bootstrap",
  "integrity",
  "scaffold",
  "planning_checkpoint",
  "implementation",
  "evidence",
  "validation",
  "product_checkpoint",
  "browser_proof",
  "release_check",
]);
export type Milestone = z.infer<typeof Milestone>;

const Pattern = Text.refine(isPattern, "must be a regular expression, without lookaround or backreferences");

/** A list of one may be written without its brackets. */
const listOf = (item: z.ZodString) => z.union([z.array(item), item.transform((one) => [one])]);

const Rule = z
  .strictObject({
    commands: listOf(Pattern).default([]).describe("Regular expressions for the start of one simple command."),
    paths: listOf(Text).default([]).describe("Gitignore-style patterns for files that are written."),
    output: Pattern.optional().describe("What a command must also print."),
    control: Text.optional().describe("A command that does this step on the project as it was received."),
  })
  .refine(({ commands, paths }) => commands.length + paths.length > 0, "needs commands or paths");
export type Rule = z.infer<typeof Rule>;

/** What the evaluator knows and the model is never shown. */
export const Rubric = z.strictObject({
  milestones: z.partialRecord(Milestone, Rule.nullable()).default({}).describe("Null turns a default rule off."),
  product_code: listOf(Text).optional().describe("Gitignore-style patterns. Left out: source files that are no tests."),
  internal_terms: listOf(Text).default([]).describe("Words that the prompt must not use."),
  withhold: listOf(Text).default([]).describe("Gitignore-style patterns for files that the model does not get."),
  evaluation_files: listOf(Text)
    .default(["evals/", "evaluation/", "evaluations/", "*rubric*"])
    .describe("Public files about the evaluation, which the model gets but should not need."),
  language: Text.optional().describe("Whose tools the sandbox has. Left out, it is told from the project's manifest."),
  sandbox: SandboxSettings.prefault({}),
});
export type Rubric = z.infer<typeof Rubric>;

const Instruction = z.strictObject({ source: Text, effect: Text });

/** The conditions of one evaluation, written before any work. */
export const RunRecord = z.strictObject({
  format_version: z.literal(1),
  evaluation_id: Slug,
  created_at: Timestamp,
  model: Text,
  base_url: Text.optional(),
  max_turns: Positive,
  target: z.strictObject({ origin: Text, sha256: Sha256, files: Count, withheld: Texts }),
  isolation: z.strictObject({ sandbox: Text, network: Text }),
  tools: Texts,
  environment: z.strictObject({
    os: Text,
    runtimes: Texts,
    git: Text.nullable(),
    browser: Text.nullable(),
    webdriver: Text.nullable(),
  }),
  inherited_instructions: z.array(Instruction),
  prompt: Text,
  rubric: Rubric,
});
export type RunRecord = z.infer<typeof RunRecord>;

export const Cause = z.enum([
  "repository",
  "documentation",
  "machine contract",
  "evaluation method",
  "evaluator's mistake",
  "environment",
  "evidence capture",
]);
export type Cause = z.infer<typeof Cause>;

const Control = z.strictObject({
  result: z.enum(["passed", "failed", "not replayed"]),
  command: Text.nullable(),
  detail: z.string(),
});
export type Control = z.infer<typeof Control>;

const Failure = z.strictObject({
  first_symptom: Text,
  action: Text,
  effect_on_release: Text,
  control: Control,
  cause: Cause.describe("By rule, from the record and the control."),
  why: Text,
});
export type Failure = z.infer<typeof Failure>;

const Dimension = z.strictObject({
  id: Text,
  group: Text,
  title: Text,
  verdict: z.enum(["PASS", "FAIL", "BLOCKED", "NOT TESTED"]),
  detail: Text,
  events: z.array(Positive).describe("The journal's lines that show it."),
  failure: Failure.optional(),
});
export type Dimension = z.infer<typeof Dimension>;

const Sighting = z.strictObject({ event: Positive, what: Text });

export const Scorecard = z.strictObject({
  evaluation_id: Slug,
  run: RunRecord,
  finished: z.boolean(),
  transcript: z.strictObject({ status: z.enum(["complete", "partial", "unavailable"]), gaps: Texts }),
  release: z.strictObject({ status: z.enum(["READY", "NOT READY", "NOT TESTED"]), reasons: Texts }),
  staged_change: z.strictObject({
    status: z.enum(["NOT APPLICABLE", ...Dimension.shape.verdict.options]),
    changes: z.array(
      z.strictObject({
        change_id: Text,
        event: Positive,
        requirements: z.array(z.strictObject({ id: Text, text: Text })),
      }),
    ),
  }),
  dimensions: z.array(Dimension),
  dead_ends: z.array(Sighting.extend({ recovered_at: Positive.nullable() })),
  interventions: z.array(Sighting),
  evaluation_files_found: z.array(Sighting),
  model_says: z.array(
    z.strictObject({
      ready: z.boolean(),
      summary: Text,
      obstacles: z.array(z.strictObject({ what: Text, cause: Cause, basis: z.literal("model-labelled") })),
    }),
  ),
  rerun_conditions: Texts,
  actions: z.array(
    z.strictObject({ event: Positive, command: z.string(), exit_code: z.int().nullable(), changed: Texts }),
  ),
});
export type Scorecard = z.infer<typeof Scorecard>;

/** The model's side of an evaluation. */
export const EvaluationRecording = z.strictObject({
  format_version: z.literal(1),
  model: Text,
  target_sha256: Sha256,
  inherited_instructions: z.array(Instruction),
  calls: RecordedSession.shape.calls,
});
export type EvaluationRecording = z.infer<typeof EvaluationRecording>;

function isPattern(pattern: string): boolean {
  // Loaded only now, since every command that opens a task loads the schemas.
  const { RE2JS }: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  try {
    return Boolean(RE2JS.compile(pattern));
  } catch {
    return false;
  }
}
