import { z } from "zod";
import { CaseInput, Outcome } from "./cases.js";
import { Count, Positive, RelativePath, Sha256, Slug, Text, Texts } from "./common.js";

export const Tally = z.strictObject({ passed: Count, total: Count });
export type Tally = z.infer<typeof Tally>;

/** The sets of inputs that are scored in each iteration. */
export const Trial = z.enum(["visible", "sealed", "fuzz"]);
export type Trial = z.infer<typeof Trial>;

export const Mismatch = z.strictObject({
  case_id: Slug,
  unit_id: Slug,
  trial: z.enum([...Trial.options, "manager"]),
  covers: Texts,
  input: CaseInput,
  expected: Outcome,
  actual: Outcome,
});
export type Mismatch = z.infer<typeof Mismatch>;

/** One scoring of an iteration's code. It stays on the contaminated side. */
export const ParityCheck = z.strictObject({
  tree_sha256: Sha256,
  runs: z.array(z.strictObject({ unit_id: Slug, trial: Trial, covers: Texts, ...Tally.shape })),
  mismatches: z
    .array(Mismatch)
    .describe("Each failed case, a shrunk sample of what fuzzing found, and the manager's counterexamples."),
  shortcuts: z.array(
    z.strictObject({ kind: z.enum(["stub", "table"]), path: RelativePath, line: Count, detail: Text }),
  ),
});
export type ParityCheck = z.infer<typeof ParityCheck>;

/** The inputs of the holdout on which the code failed, for people to read. No role is shown them. */
export const HoldoutMismatches = z.strictObject({
  tree_sha256: Sha256,
  mismatches: z.array(
    Mismatch.omit({ unit_id: true, trial: true, covers: true }).extend({
      origin: z.enum(["written", "mutated", "widened", "corpus", "source-corpus"]),
    }),
  ),
});

const Scores = z.strictObject({ visible: Tally, sealed: Tally, fuzz: Tally });
export type Scores = z.infer<typeof Scores>;

const Commit = Text.nullable().describe("Null where commits are turned off.");

/** `parity.json`: how far the new code was measured to behave as the original does. */
export const Parity = z.strictObject({
  commit: Commit,
  tree_sha256: Sha256,
  threshold: z.number(),
  confirmed: z.boolean().describe("False: the original could not be run, so the cases rest on the spec alone."),
  ...Scores.shape,
  gap_flagged: z.boolean().describe("Visible cases pass over 15 points more often than sealed ones."),
  holdout: z
    .strictObject({
      commit: Commit,
      tree_sha256: Sha256,
      ...Tally.shape,
      written: Tally,
      mutated: Tally,
      again: z.boolean().optional().describe("These cases were scored before, and a person may have seen them."),
    })
    .nullable(),
  obligations: z.array(z.strictObject({ ref: Text, ...Scores.shape, holdout: Tally })),
  excluded: z
    .array(z.strictObject({ iteration: Positive, case_id: Slug, ground: Text }))
    .describe(
      "Mismatches that the manager found to lie outside the goal. They stay in the figures, and hold no unit back.",
    ),
  history: z.array(
    z.strictObject({
      iteration: Positive,
      round: Text.optional().describe("Left out: the number of the iteration."),
      unit_id: Slug,
      commit: Commit,
      ...Scores.shape,
      gap_flagged: z.boolean(),
    }),
  ),
});
export type Parity = z.infer<typeof Parity>;

/** What the original gave for the inputs that an analyst tried. Names in the results are public. */
export const Observations = z.strictObject({
  probes: z.array(
    z.strictObject({ unit_id: Slug.optional(), asked: z.string(), answered: z.string(), errors: z.array(z.string()) }),
  ),
});
export type Observations = z.infer<typeof Observations>;
