import { z } from "zod";
import { Count, RelativePath, Sha256, Slug, Text, Texts } from "./common.js";
import { Tally } from "./parity.js";

/** The original's own tests, as they were found on the original. No role is shown this. */
export const ExamPaper = z.strictObject({
  runner: Text,
  digest: Sha256.optional().describe("Of the exam's files and its command."),
  tests: z.array(
    z.strictObject({
      id: Text,
      file: RelativePath.optional(),
      source: z
        .strictObject({ file: RelativePath, first: Count, last: Count })
        .optional()
        .describe("The lines that define it."),
      part: z.enum(["repair", "held-out", "set-apart"]),
      reason: z.enum(["fails-on-original", "private-names", "skipped"]).optional().describe("Why it is set apart."),
    }),
  ),
  imports: Texts.optional().describe("In a compiled language, the import paths that the tests may use."),
  cuts: z
    .array(z.strictObject({ file: RelativePath, start: Count, end: Count }))
    .optional()
    .describe(
      "The characters of private imports, and of code that does not compile, which are blanked so that a file loads without them.",
    ),
  spared: z
    .array(RelativePath)
    .optional()
    .describe("Files that are not run on the new code: no test in them counts, and the others pass without them."),
});
export type ExamPaper = z.infer<typeof ExamPaper>;

export const Speed = z.strictObject({
  cases: Count,
  original_ms: z.number(),
  new_ms: z.number(),
  ratio: z.number().describe("The new code's time over the original's."),
});
export type Speed = z.infer<typeof Speed>;

/** Taking more than this many times as long as the original is a fault. */
export const MOST_SLOWDOWN = 3;

/** The latest check of the whole package, as it ships. It stays on the contaminated side. */
export const Examination = z.strictObject({
  tree_sha256: Sha256,
  missing: Texts.nullable().describe(
    "What the original's users can reach, and the new code's cannot. Null: not compared.",
  ),
  unspecified: Texts.describe("Public names of which no spec says what they do."),
  lacking: Texts.optional().describe("For a port: what its language's users expect of a package, and it lacks."),
  unchecked: Texts.describe("What could not be checked, and why."),
  speed: Speed.nullable(),
  exam: z
    .strictObject({
      repair: Tally,
      held_out: Tally.nullable().describe("Null until the work has ended."),
      set_apart: Count,
      failures: z.array(z.strictObject({ id: Text, message: z.string() })).describe("Of the part that drives repair."),
    })
    .nullable(),
  rounds: z
    .array(z.strictObject({ faults: Count, slow: z.array(Slug) }))
    .describe("Each examination that could send work back: how much it found, and the units that were too slow."),
});
export type Examination = z.infer<typeof Examination>;
