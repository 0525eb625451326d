import { z } from "zod";
import { SourcePatterns } from "./config.js";
import { SourceTable } from "./tables.js";

const Count = z.int().nonnegative();
const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const RootId = z.string().regex(/^root-\d+$/);
const FileId = z.string().regex(/^file-\d{6,}$/);
const SegmentId = z.string().regex(/^segment-file-\d{6,}-\d{4,}$/);

const Metrics = z.strictObject({ bytes: Count, lines: Count, estimated_tokens: Count });
export type Metrics = z.infer<typeof Metrics>;

const Category = z.enum(["code", "test", "doc", "licence", "config", "other"]);
export type Category = z.infer<typeof Category>;

const SourceFile = z.strictObject({
  file_id: FileId,
  root_id: RootId,
  path: z.string().describe("Relative to its root, with forward slashes."),
  language: z.string(),
  category: Category,
  sha256: Sha256,
  scanner: z.enum(["tree-sitter", "lines", "parse-failed"]).describe("Only tree-sitter finds imports and names."),
  metrics: Metrics,
  imports: z.array(
    z.strictObject({
      specifier: z.string(),
      file_ids: z.array(FileId).describe("Empty when the import names nothing in the source."),
    }),
  ),
  exports: z.array(z.string()).describe("Names public by the language's convention, then their members and keywords."),
  declarations: z.array(z.string()).describe("Every name that the file declares, public or not."),
  covers: z.array(FileId).describe("For a test or doc, the code it is about, best match first. Empty means all."),
});
export type SourceFile = z.infer<typeof SourceFile>;

const GuardedFile = SourceFile.pick({ root_id: true, path: true, category: true, declarations: true }).extend({
  sha256: Sha256.optional().describe(
    "Only for code that git does not ignore. Any other file may change during a task.",
  ),
});
export type GuardedFile = z.infer<typeof GuardedFile>;

const FileSegment = z.strictObject({
  segment_id: SegmentId,
  file_id: FileId,
  ordinal: Count,
  start_line: Count,
  end_line: Count.describe("Inclusive. Segments share a line only when it is too long for one of them."),
  metrics: Metrics,
});
export type FileSegment = z.infer<typeof FileSegment>;

const Group = z.strictObject({
  group_id: z.string().regex(/^group-\d{4,}$/),
  file_ids: z.array(FileId).describe("Code joined by imports, each file followed by its tests and docs."),
});
export type Group = z.infer<typeof Group>;

const Batch = z.strictObject({
  batch_id: z.string().regex(/^batch-\d{4,}$/),
  file_ids: z.array(FileId).describe("Whole files. A large file appears only through its segments."),
  segment_ids: z.array(SegmentId),
  estimated_tokens: Count,
});
export type Batch = z.infer<typeof Batch>;

const SkippedEntry = z.strictObject({
  root_id: RootId,
  path: z.string(),
  kind: z.enum(["file", "directory"]),
  reason: z.union([
    z.enum([
      "secret",
      "excluded",
      "gitignored",
      "vendored",
      "generated",
      "minified",
      "twin",
      "too-large-to-guard",
      "ignored-directory",
      "symlink-outside-root",
      "symlink-inside-root",
      "special-file",
      "binary-file",
      "file-byte-limit",
      "changed-during-read",
    ]),
    z.templateLiteral([z.enum(["stat-error:", "read-error:", "walk-error:"]), z.string()]),
  ]),
});
export type SkippedEntry = z.infer<typeof SkippedEntry>;

const SourceRoot = z.strictObject({ root_id: RootId, path: z.string().describe("Absolute, with links resolved.") });
export type SourceRoot = z.infer<typeof SourceRoot>;

const Sealed = z.strictObject({
  evidence: z.enum(["black-box", "screenshots"]),
  files: z.array(SourceFile.pick({ root_id: true, path: true, sha256: true })),
});
export type Sealed = z.infer<typeof Sealed>;

export const SourceIndex = z.strictObject({
  source_digest: Sha256.describe("Over each file's root id, path and hash."),
  package_names: z.array(z.string()),
  source_roots: z.array(SourceRoot),
  patterns: SourcePatterns.extend({
    withheld: z.array(z.string()).optional().describe("The exam and the corpus, from the first root."),
  }).prefault({}),
  limits: z.strictObject({ max_files: Count, max_file_bytes: Count, max_total_bytes: Count, max_batch_tokens: Count }),
  aggregate_metrics: Metrics.extend({ files: Count }),
  files: z.array(SourceFile),
  file_segments: z.array(FileSegment),
  groups: z.array(Group),
  recommended_batches: z.array(Batch),
  skipped_entries: z.array(SkippedEntry).describe("Secrets first, then coverage gaps."),
  guarded_files: z
    .array(GuardedFile)
    .default([])
    .describe("Skipped files that no model reads and the leak check knows."),
  tables: z.array(SourceTable).optional().describe("Large literal data. Lines and tokens leave it out."),
  sealed: Sealed.optional().describe("When no role reads source: the program's files or the screenshots, pinned."),
});
export type SourceIndex = z.infer<typeof SourceIndex>;
