import { z } from "zod";
import { ErrorKind } from "./cases.js";
import { Text } from "./common.js";

const Rule = Text.max(600).describe("One or two sentences, as the README will tell it to users.");

/** How a port's API stands to the specs, which speak as the original's language does. */
export const Mapping = z.strictObject({
  names: z.strictObject({
    rule: Rule,
    renames: z
      .record(z.string().max(200), z.string().max(200))
      .default({})
      .describe("From a spec's name to the code's, only where more than the language's letter case changes."),
  }),
  errors: z.strictObject({
    rule: Rule,
    merged: z
      .union([z.literal("all"), z.array(z.array(ErrorKind).min(2))], {
        error: `must be "all", or lists of two or more of ${ErrorKind.options.join(", ")}`,
      })
      .describe('Groups of error kinds that the code does not tell apart. "all": an error is just an error.'),
  }),
  options: z.strictObject({
    rule: Rule,
    as: z.enum(["struct", "functional", "builder", "keywords", "last-object"]),
  }),
  absent: z.strictObject({
    rule: Rule,
    as: z
      .array(z.enum(["null", "zero-value", "ok-result", "optional"]))
      .min(1)
      .describe("Each way that the code uses."),
  }),
});
export type Mapping = z.infer<typeof Mapping>;
