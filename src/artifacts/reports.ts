import { z } from "zod";
import { Count, RelativePath, Severity, Sha256, Slug, Status, Text, Texts, Timestamp, Verdict } from "./common.js";
import { TicketDraft } from "./ticket.js";

const Tickets = z.array(TicketDraft).default([]);

const Finding = z.strictObject({
  severity: Severity,
  category: z.enum([
    "schema",
    "leakage",
    "implementation",
    "verification",
    "coverage",
    "ambiguity",
    "process",
    "testability",
    "code-hygiene",
    "terminology",
  ]),
  summary: Text,
  affected_paths: Texts,
  recommended_action: Text.optional(),
});

export const VerificationResult = z.strictObject({
  command_id: Slug,
  command: z.array(z.string()),
  status: z
    .enum(["passed", "failed", "unchecked"])
    .describe("Unchecked: a port's formatter or linter could not judge."),
  tests_run: Count.nullable(),
  output_summary: z.string(),
});
export type VerificationResult = z.infer<typeof VerificationResult>;

export const ChangedPath = z.strictObject({
  path: RelativePath,
  kind: z.enum(["code", "test", "config", "docs", "other"]),
  action: z.enum(["created", "updated", "deleted"]),
  work_item_ids: z.array(Slug),
});
export type ChangedPath = z.infer<typeof ChangedPath>;

/** What the controller saw for itself when a builder submitted. */
export const Observed = z.strictObject({
  tree_sha256: Sha256,
  changed_paths: z.array(ChangedPath),
  verification_results: z.array(VerificationResult),
});
export type Observed = z.infer<typeof Observed>;

const header = { unit_id: Slug, created_at: Timestamp };

export const ImplementationDraft = z.strictObject({
  final_status: z.enum(["complete", "partial", "blocked"]),
  summary: Text,
  commit_message: Text.max(2000)
    .optional()
    .describe("As a maintainer would write it: an imperative subject, then why."),
  completed_work_items: z.array(Slug),
  blocked_work_items: z.array(z.strictObject({ work_item_id: Slug, reason: Text })).default([]),
  findings: z.array(Finding).default([]),
  abstract_delta_tickets: Tickets.describe("Needed unless the status is complete."),
});

export const ImplementationReport = z.strictObject({
  ...header,
  plan_ref: Text,
  ...ImplementationDraft.shape,
  ...Observed.shape,
});
export type ImplementationReport = z.infer<typeof ImplementationReport>;

export const QcDraft = z.strictObject({
  architecture_status: z.enum(["aligned", "drift", "blocked"]),
  architecture_findings: Texts,
  leakage_status: z.enum(["passed", "failed"]).describe("Failed: something in your inputs looked like source."),
  untested_scenarios: z
    .array(z.strictObject({ scenario_id: Text, reason: Text }))
    .describe("Scenarios of the spec that no test checks. Normally empty."),
  findings: z.array(Finding).default([]).describe("Any break in the chain from spec to plan to test."),
});

export const QcReport = z.strictObject({
  ...header,
  artifact_hashes: z.array(z.strictObject({ artifact: Text, sha256: Sha256 })),
  schema_status: z.literal("passed"),
  coverage_status: z.enum(["complete", "partial", "blocked"]),
  ...QcDraft.shape,
  final_status: Verdict,
});
export type QcReport = z.infer<typeof QcReport>;

export const PolishDraft = z.strictObject({
  final_status: z.enum(["passed", "passed-with-gaps", "failed"]),
  findings: z
    .array(
      z.strictObject({
        severity: Severity,
        category: z.enum([
          "security",
          "docs-comments",
          "exception-handling",
          "resource-leak",
          "race-condition",
          "repo-hygiene",
          "verification",
          "leakage",
          "correctness",
          "process",
        ]),
        status: Status,
        summary: Text,
        affected_paths: Texts,
      }),
    )
    .default([]),
  residual_risks: Texts,
  abstract_delta_tickets: Tickets.describe("Needed when the status is failed."),
  commit_message: Text.max(2000).describe(
    "For all changes that are not yet committed: an imperative subject, then why.",
  ),
});

export const PolishReport = z.strictObject({
  ...header,
  ...PolishDraft.shape,
  ...Observed.shape,
  git: z.strictObject({
    commit_status: z.enum(["not-run", "not-needed", "committed"]),
    include_paths: z.array(RelativePath),
    commit_hash: Text.nullable(),
  }),
});
export type PolishReport = z.infer<typeof PolishReport>;

/** Where new code resembles the original. For the contaminated side only. */
export const Match = z.strictObject({
  path: RelativePath,
  level: z.enum(["review", "block"]),
  kind: Text,
  length: Count,
  line: Count,
  end_line: Count,
  source: z.strictObject({ path: Text, line: Count, end_line: Count }).optional(),
});
export type Match = z.infer<typeof Match>;

/** A generated file equals a table of the original that is standard or approved. */
const PassedTable = z.strictObject({ path: RelativePath, source_ref: Text, length: Count });
export type PassedTable = z.infer<typeof PassedTable>;

const Side = z.strictObject({
  read: Count.describe("Texts, among them those inside archives and source maps."),
  gaps: Count.describe("How many of the unread may hold text."),
  unread: z.record(z.string(), Count).describe("How many files and folders were not read, by reason."),
  listed: z.array(z.strictObject({ path: z.string(), reason: z.string() })).describe("The first of them, gaps first."),
});

/** What a leak check read on each side, and what it could not. For the contaminated side only. */
const LeakReach = z.strictObject({ code: Side, source: Side });
export type LeakReach = z.infer<typeof LeakReach>;

/** The controller's last look at an iteration's code. Coverage and the commit are bound to its tree hash. */
export const CodeCheck = z.strictObject({
  ...Observed.shape,
  matches: z.array(Match),
  reach: LeakReach.optional(),
  passed_tables: z.array(PassedTable).optional(),
  unexplained_literals: z
    .array(z.strictObject({ path: RelativePath, line: Count, literal: z.string(), source_path: Text }))
    .describe("Unusual constants, strings and patterns that are in both trees and in no approved spec."),
});
export type CodeCheck = z.infer<typeof CodeCheck>;
