import { z } from "zod";
import { Positive, RoleId, Sha256, Slug, Text, Texts } from "./common.js";
import { Config, Pipeline } from "./config.js";
import { Goal } from "./goal.js";
import { Workflow } from "./manifest.js";
import { SeatStepName } from "./progress.js";
import { ServiceRules } from "./service.js";

/** `recording.json`: what a task needs in order to ask the same of its seats again. */
export const Recording = z.strictObject({
  format_version: Workflow.describe("Also the workflow that it was recorded under."),
  seed: Text,
  source_digest: Sha256,
  models: Texts.describe("What filled the seats."),
  goal: Goal,
  pipeline: Pipeline.extend({ cases: z.boolean().default(false) }).prefault({}),
  original: Config.shape.original
    .unwrap()
    .omit({ dependencies: true, fetch_command: true })
    // No recording names an address, or gives consent or credentials.
    .extend({ service: ServiceRules.optional() })
    .optional(),
  source: Config.shape.source.unwrap().optional(),
  references: Positive.optional().describe("How many folders of references the run had. They are not recorded."),
  clean_safe_rules: Texts,
  sessions: Texts.describe("In order. Each is `sessions/<id>.json`."),
  order: z.array(Text).optional().describe("`<step> <unit>` for each step at which lanes meet. A replay follows it."),
  redone: Positive.optional().describe("How many sessions are left out, since their code matched the original."),
  left_out: Texts.optional().describe("Such sessions that keep their place, without their calls."),
  rebuilt_after: Texts.optional().describe("The last session of a lane before each of its rebuilds."),
  slow: z.array(z.array(Slug)).optional().describe("For each examination, the units that were sent back as too slow."),
});
export type Recording = z.infer<typeof Recording>;

export const RecordedSession = z.strictObject({
  role: RoleId,
  step: SeatStepName,
  unit_id: Slug.nullable(),
  attempt: Positive,
  calls: z.array(
    z.strictObject({ tool: Text, arguments: z.record(z.string(), z.unknown()), outcome: z.enum(["ok", "error"]) }),
  ),
});
export type RecordedSession = z.infer<typeof RecordedSession>;
