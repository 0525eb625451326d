import { z } from "zod";
import { Count, Positive, RoleId, Sha256, Slug, Text, Texts } from "./common.js";
import { Spending } from "./ledgers.js";
import { StopId } from "./stops.js";

export const SeatStepName = z.enum([
  "decompose",
  "analyse",
  "sanitize",
  "cases",
  "plan",
  "implement",
  "polish",
  "verify",
  "outline",
  "appraise",
]);
export type SeatStepName = z.infer<typeof SeatStepName>;

export const IterationStep = z.enum([
  ...SeatStepName.options,
  "review-handoff",
  "hand-off",
  "screen",
  "score",
  "review-implementation",
  "review-polish",
  "commit",
  "settle",
]);
export type IterationStep = z.infer<typeof IterationStep>;

const Iteration = z.strictObject({
  number: Positive,
  unit_id: Slug,
  todo: z.array(IterationStep),
  revises_spec: z.boolean(),
  ticket_ids: z.array(Slug).describe("The tickets that it sets out to meet."),
  redrafts: Count.describe("How often the sanitizer or the case writer has sent its draft back."),
  fingerprint: Sha256.describe("Of the unit's durable artifacts when it began."),
});
export type Iteration = z.infer<typeof Iteration>;

const OpenSession = z.strictObject({
  session_id: Text,
  step: SeatStepName,
  role: RoleId,
  unit_id: Slug.nullable(),
  attempt: Positive,
  token: Text,
  writes_folded: Count.describe("How many of its writes the code tree already holds."),
});
export type OpenSession = z.infer<typeof OpenSession>;

/** A stop that stays until a person answers it. */
const Hold = z.strictObject({
  id: StopId,
  message: Text,
  unit_id: Slug.nullable(),
  question: z.enum(["blocked", "code-edits", "references", "incident", "dependencies"]),
});
export type Hold = z.infer<typeof Hold>;

/** Where the controller stands between two steps. */
export const Progress = z.strictObject({
  iterations: Count,
  iteration: Iteration.nullable(),
  session: OpenSession.nullable(),
  hold: Hold.nullable(),
  recent_costs: z.array(Spending).describe("Of the sessions that ended since the cost ledger was last written."),
  failures: Count.describe("Sessions in a row that ended without an accepted result."),
  feedback: z.partialRecord(SeatStepName, Texts).describe("For the next brief of that step."),
  approvals: z.record(z.string(), Sha256).describe("By pause: the digest of what a person approved."),
  surveyed: z.boolean().describe("The source is indexed, and the user's own inputs have passed the gate."),
  rescope: z.boolean().describe("The manager must look at the units again."),
  stalled_unit: Slug.nullable().describe("The last iteration worked on it and changed nothing."),
  holdout_due: z.boolean().optional().describe("Some cases are held out, and not yet scored."),
  runner: z
    .strictObject({ setup: Sha256, commands: Texts })
    .optional()
    .describe("The test commands that were seen to start, and the digest of the toolchain and sandbox that they had."),
  handoffs: Count,
  incidents: Count,
  unsandboxed: z.boolean().describe("Some command ran outside a sandbox. It never goes back to false."),
  ceremonial: z.boolean().optional().describe("One user worked on both sides of the wall. It never goes back."),
});
export type Progress = z.infer<typeof Progress>;

export const FRESH_PROGRESS: Progress = {
  iterations: 0,
  iteration: null,
  session: null,
  hold: null,
  recent_costs: [],
  failures: 0,
  feedback: {},
  approvals: {},
  surveyed: false,
  rescope: false,
  stalled_unit: null,
  handoffs: 0,
  incidents: 0,
  unsandboxed: false,
};

const Hashes = z.record(z.string(), Sha256);

/** The implementation's files as the controller last knew them. */
export const CodeTree = z.strictObject({
  files: Hashes,
  masked: Texts.describe("Files that match the original, and that no clean role or command sees."),
  uncommitted: z
    .record(z.string(), Sha256.nullable())
    .describe("What roles changed since the last commit, with its hash before. Null: it did not exist."),
  protected: Texts.describe("Files with uncommitted work of the user's, which no role may change."),
  accepted: Hashes.describe("Files that match the original, and that a person accepted as they are."),
  restoring: z
    .record(z.string(), z.strictObject({ before: Sha256.nullable(), after: Sha256.nullable() }))
    .describe("Changes by the controller that may not have reached the disk yet."),
});
export type CodeTree = z.infer<typeof CodeTree>;

/** The packages that a person had installed for the new code. */
export const Environment = z.strictObject({
  requested: z.array(z.strictObject({ name: Text, version: Text.optional() })),
  packages: z.array(z.strictObject({ name: Text, version: Text, license: Text })).describe("All that arrived."),
});
export type Environment = z.infer<typeof Environment>;

/** The files of each reference root that source-denied roles may read. */
export const ReferenceIndex = z.strictObject({
  roots: z.array(z.strictObject({ files: Hashes })),
  overlaps: z.array(z.strictObject({ path: Text, line: Positive, kind: Text, source_path: Text.optional() })),
});
export type ReferenceIndex = z.infer<typeof ReferenceIndex>;
