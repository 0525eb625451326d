import { z } from "zod";
import { ListedInput, Preludes } from "./cases.js";
import { Count, Positive, RelativePath, Text } from "./common.js";

export const Lines = z.strictObject({ reached: Count, total: Count });
export type Lines = z.infer<typeof Lines>;

/** Which lines of the original some cases run. It stays on the contaminated side. */
export const Reach = z.strictObject({
  lines: Lines.nullable().describe("Null: it could not be measured."),
  obstacle: Text.optional().describe("Why it could not."),
  files: z.array(
    z.strictObject({
      path: RelativePath,
      ...Lines.shape,
      unreached: z.array(Positive),
      spans: z
        .array(z.strictObject({ from: Positive, to: Positive }))
        .optional()
        .describe("The lines that count, where not all do."),
    }),
  ),
  explained: z
    .array(z.strictObject({ path: RelativePath, from: Positive, to: Positive, reason: Text }))
    .default([])
    .describe("Why no case can reach these lines, in a model's words."),
});
export type Reach = z.infer<typeof Reach>;

/** The share of a unit's lines that its cases must reach, unless the rest is explained. */
export const LEAST_REACH = 0.9;

/** What the analyst hands in for the lines that no case reaches. */
export const Widening = z.strictObject({
  preludes: Preludes,
  inputs: z.array(ListedInput).max(400).describe("Without results: the original supplies them."),
  explained: z
    .array(z.strictObject({ path: RelativePath, from: Positive, to: Positive, reason: Text.max(400) }))
    .max(400)
    .default([])
    .describe("Lines that no caller can reach, or that the goal leaves out."),
});
export type Widening = z.infer<typeof Widening>;

/** By file, the lines that are neither reached nor explained. */
export function unexplainedIn({ files, explained }: Reach): { path: string; lines: number[] }[] {
  return files.flatMap(({ path, unreached }) => {
    const ranges = explained.filter((entry) => entry.path === path);
    const lines = unreached.filter((line) => !ranges.some(({ from, to }) => from <= line && line <= to));
    return lines.length > 0 ? { path, lines } : [];
  });
}

/** Whether there is work left for the source side. What cannot be measured is a shortfall of another kind. */
export function fallsShort(reach: Reach | undefined): boolean {
  if (!reach?.lines) return false;
  return reach.lines.reached < reach.lines.total * LEAST_REACH && unexplainedIn(reach).length > 0;
}
