import { z } from "zod";

export const Text = z.string().regex(/\S/, "must not be empty");
export const Texts = z.array(Text).default([]);
export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in lowercase hex");
export const Timestamp = z.iso.datetime({ offset: true });
export const Count = z.int().min(0);
export const Positive = z.int().min(1);

/** Safe as a file name and in a command. */
export const Slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,63}$/, "must be lowercase letters, digits and hyphens, at most 64");

/** A path below some root, in its one normal form. A folder may end in a slash. */
export const RelativePath = z
  .string()
  .refine(
    (path) => !/[\\\p{Cc}]/u.test(path) && path.replace(/\/$/, "").split("/").every(isPlainSegment),
    "must be a relative path such as src/main.js, without `.`, `..` or `.git` parts",
  );

function isPlainSegment(segment: string): boolean {
  return !["", ".", "..", ".git"].includes(segment.toLowerCase());
}

/** A field that other tools for this process write, and that carries no information here. */
export const Unused = z.unknown().optional().describe("Accepted and ignored.");

export const RoleId = z.enum([
  "contaminated-manager-verifier",
  "contaminated-source-analyst",
  "contaminated-handoff-sanitizer",
  "contaminated-case-writer",
  "clean-architect",
  "clean-qa-editor",
  "clean-polish-reviewer",
]);
export type RoleId = z.infer<typeof RoleId>;

/** What people call each role. */
export const ROLE_NAMES = {
  "contaminated-manager-verifier": "manager",
  "contaminated-source-analyst": "analyst",
  "contaminated-handoff-sanitizer": "sanitizer",
  "contaminated-case-writer": "case-writer",
  "clean-architect": "architect",
  "clean-qa-editor": "implementer",
  "clean-polish-reviewer": "polish",
} as const satisfies Record<RoleId, string>;

export const Mode = z.enum(["attended", "unattended"]);
export type Mode = z.infer<typeof Mode>;

export const TargetProfile = z.enum([
  "openspec-delta",
  "gsd-planning-package",
  "speckit-feature-folder",
  "kiro-spec-folder",
]);

export const Status = z.enum(["open", "resolved", "deferred"]);
export const Level = z.enum(["high", "medium", "low"]);
export const Severity = z.enum(["info", "low", "medium", "high", "blocker"]);
export const Verdict = z.enum(["passed", "passed-with-gaps", "failed", "blocked", "quarantined"]);

export const Material = z.enum([
  "source_excerpt",
  "raw_diff",
  "private_identifier",
  "source_shaped_pseudocode",
  "copied_comments",
  "decompiled_output",
  "other",
]);

/** Numbers the things that the controller names: `ticket-007`. */
export function numbered(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(3, "0")}`;
}
