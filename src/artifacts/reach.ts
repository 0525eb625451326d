import { z } from "zod";
import { Count, Positive, RelativePath, Text } from "./common.js";

export const Lines = z.strictObject({ reached: Count, total: Count });
export type Lines = z.infer<typeof Lines>;

/** Which lines of the original some cases run. It stays on the contaminated side. */
export const Reach = z.strictObject({
  lines: Lines.nullable().describe("Null: it could not be measured."),
  obstacle: Text.optional().describe("Why it could not."),
  files: z.array(z.strictObject({ path: RelativePath, ...Lines.shape, unreached: z.array(Positive) })),
  explained: z
    .array(z.strictObject({ path: RelativePath, from: Positive, to: Positive, reason: Text }))
    .default([])
    .describe("Why no case can reach these lines, in a model's words."),
});
export type Reach = z.infer<typeof Reach>;

/** The share of a unit's lines that its cases must reach, unless the rest is explained. */
export const LEAST_REACH = 0.9;
