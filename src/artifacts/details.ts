import { z } from "zod";

/** By name, with the public fields of their instances. `X+` is a private subclass of X, and `f?` a field that some lack. */
export const Classes = z.record(z.string(), z.array(z.string()));
export type Classes = z.infer<typeof Classes>;

/** What a caller can observe of a case beyond its result. What is left out did not happen. See docs/adapters.md. */
export const Details = z
  .strictObject({
    error: z.unknown().optional().describe("What was raised, without its wording."),
    failed_call: z.int().optional().describe("Which call raised, counted from 1, if it was not the last."),
    stage: z.enum(["awaited", "iterated"]).optional().describe("When the outcome came, if not with the call."),
    stdout: z.string().optional(),
    stderr: z.literal(true).optional().describe("Whether it wrote there."),
    warnings: z.array(z.string()).optional().describe("Their categories."),
    changed: z.record(z.string(), z.unknown()).optional().describe("Each changed argument or receiver, afterwards."),
    changed_at: z.array(z.string()).optional().describe("Where to look in those that are long. It is not compared."),
    callbacks: z.array(z.strictObject({ callback: z.string(), args: z.unknown() })).optional(),
    notes: z
      .record(z.string(), z.record(z.string(), z.unknown()))
      .optional()
      .describe("What the encoding of a value cannot say of it, by a path such as result/0/name."),
    classes: Classes.optional(),
  })
  .meta({ id: "Details" });
export type Details = z.infer<typeof Details>;
