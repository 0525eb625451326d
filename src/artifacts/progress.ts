import { z } from "zod";
import { Count, Positive, RoleId, Sha256, Slug, Text, Texts } from "./common.js";
import { Spending } from "./ledgers.js";
import { StopId } from "./stops.js";

export const SeatStepName = z.enum([
  "decompose",
  "analyse",
  "sanitize",
  "cases",
  "widen",
  "plan",
  "implement",
  "polish",
  "verify",
  "outline",
  "appraise",
  "diagnose",
]);
export type SeatStepName = z.infer<typeof SeatStepName>;

/** `engine/transitions.ts` says in which order they come. */
export const LaneStep = z.enum([
  "begin",
  ...SeatStepName.exclude(["decompose", "diagnose"]).options,
  "reach",
  "review-handoff",
  "hand-off",
  "branch",
  "check-paths",
  "screen",
  "review-implementation",
  "screen-polish",
  "review-polish",
  "score",
  "weigh",
  "merge",
  "screen-merge",
  "score-merge",
  "score-whole",
  "commit",
  "settle",
  "close",
]);
export type LaneStep = z.infer<typeof LaneStep>;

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
  question: z.enum(["blocked", "code-edits", "references", "incident", "dependencies", "tables"]),
  incident_id: Slug.optional(),
});
export type Hold = z.infer<typeof Hold>;

/** What each lane has for its unit, and the task for the steps that belong to no unit. */
const Station = z.strictObject({
  session: OpenSession.nullable(),
  hold: Hold.nullable(),
  failures: Count.describe("Sessions in a row that ended without an accepted result."),
  feedback: z.partialRecord(SeatStepName, Texts).describe("For the next brief of that step."),
  approvals: z.record(z.string(), Sha256).describe("By pause: the digest of what a person approved."),
});
export type Station = z.infer<typeof Station>;

/** What a lane knows of the other units. It changes only at steps whose order a recording keeps. */
const Sight = z.strictObject({
  names: Count.describe("How many entries the ledger of public names had."),
  specs: z.record(Slug, Positive).describe("By unit, the version: of the units that it builds on, or is merged with."),
  cases: z.record(Slug, Count).describe("By unit whose code it has, the version of the test plan. Zero: none."),
});
export type Sight = z.infer<typeof Sight>;

/** One unit's work, from its first round until it is covered. */
const Lane = z.strictObject({
  unit_id: Slug,
  whole: z.boolean().describe("It polishes the whole package, and its unit is the one that laid the foundation."),
  step: LaneStep,
  round: Text.describe("Names the iteration's folders, and seeds its fuzzing."),
  number: Count.describe("The iteration's place among the task's, for people."),
  ...Station.shape,
  revises_spec: z.boolean(),
  replans: z.boolean(),
  polishes: z.boolean(),
  unfinished: z.boolean().describe("A builder reported that the work is not done, so it will not land."),
  landing: z.boolean().describe("It has merged, and other lanes land after it."),
  stalled: z.boolean().describe("Its last iteration changed nothing."),
  ticket_ids: z.array(Slug).describe("The tickets that the iteration sets out to meet."),
  redrafts: Count.describe("How often a later step has sent the iteration's spec back."),
  fingerprint: Sha256.optional().describe("Of the unit's durable artifacts when the iteration began."),
  sight: Sight.optional().describe("Left out under workflow 1, where one unit works at a time and sees all."),
});
export type Lane = z.infer<typeof Lane>;

export function freshStation(): Station {
  return { session: null, hold: null, failures: 0, feedback: {}, approvals: {} };
}

export function freshLane(unit_id: string): Lane {
  const flags = { revises_spec: false, replans: false, polishes: false, unfinished: false, landing: false };
  const round = { round: "0", number: 0, ticket_ids: [], redrafts: 0, stalled: false };
  return { unit_id, whole: false, step: "begin", ...freshStation(), ...flags, ...round };
}

export function openSessions(progress: Progress | undefined): OpenSession[] {
  return progress ? [progress, ...progress.lanes].flatMap(({ session }) => session ?? []) : [];
}

/** Where the work stands between two steps. */
export const Progress = z.strictObject({
  iterations: Count,
  lanes: z.array(Lane),
  ...Station.shape,
  ordered: Count.describe("How many steps have been taken whose order a recording keeps."),
  polished: z.boolean().optional().describe("The whole package has had its one polish."),
  format_1: z
    .strictObject({ recent_costs: z.array(Spending) })
    .optional()
    .describe("It was converted on reading, and the task is yet to be migrated."),
  surveyed: z.boolean().describe("The source is indexed, and the user's own inputs have passed the gate."),
  rescope: z.boolean().describe("The manager must look at the units again."),

  examination: z
    .enum(["faulty", "settled", "graded"])
    .optional()
    .describe("How far the whole package has been examined since a unit last had work. Left out: not at all."),
  examined_before: Count.optional().describe("How many examinations there had been when the work last ended."),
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
  lanes: [],
  ...freshStation(),
  ordered: 0,
  surveyed: false,
  rescope: false,
  handoffs: 0,
  incidents: 0,
  unsandboxed: false,
};

const Hashes = z.record(z.string(), Sha256);

/** The files of the implementation, or of a lane's folder, as the controller last knew them. */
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
  data: z
    .array(z.strictObject({ files: Hashes }))
    .optional()
    .describe("The same, of each folder of training data."),
  overlaps: z.array(z.strictObject({ path: Text, line: Positive, kind: Text, source_path: Text.optional() })),
});
export type ReferenceIndex = z.infer<typeof ReferenceIndex>;

export function holdsIn(progress: Progress | undefined): Hold[] {
  return progress ? [progress, ...progress.lanes].flatMap(({ hold }) => hold ?? []) : [];
}
