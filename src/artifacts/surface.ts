import { z } from "zod";
import { RelativePath, Text, Texts } from "./common.js";

const Parameter = z.strictObject({
  name: z.string(),
  kind: z.enum(["positional", "either", "keyword", "rest", "rest-keywords"]),
  default: z.string().optional().describe("A plain value as its language writes it, or `...` for any other."),
});
export type Parameter = z.infer<typeof Parameter>;

export const SurfaceEntry = z.strictObject({
  path: Text.describe("The import path, or a command's name."),
  name: z.string().describe('Dotted for a member. "" is the module or the command itself.'),
  kind: z.enum(["module", "command", "function", "class", "method", "property", "value"]),
  parameters: z.array(Parameter).optional(),
  signature: Text.optional().describe(
    "In a typed language, its type, which the new code must spell the same. Under the same ABI, what was measured.",
  ),
  bases: Texts.optional().describe("A class's public and built-in ancestors, nearest first."),
  same_as: Text.optional().describe("`<path>:<name>` of the entry that this one only exports again."),
  only_by: z.enum(["import", "require"]).optional().describe("In Node, the one way of loading that gives it."),
  file: RelativePath.optional().describe("Where it is defined, from the source root. This never crosses the wall."),
});
export type SurfaceEntry = z.infer<typeof SurfaceEntry>;

/** All that the users of a loaded package can reach. */
export const Surface = z.strictObject({
  name: Text.describe("What users install and import it as."),
  entries: z.array(SurfaceEntry),
  incidental: z
    .array(SurfaceEntry)
    .optional()
    .describe("Reachable but not promised, such as inherited members. These meet a demand, and make none."),
});
export type Surface = z.infer<typeof Surface>;

export const NAME_PART = /[\p{L}\p{N}_$]+/gu;

/** Each word that a user must spell to reach the surface. */
export function namesOn(surface: Surface | undefined): string[] {
  if (!surface) return [];
  const spelt = surface.entries.flatMap(({ path, name, parameters = [] }) => [
    path,
    name,
    ...parameters.map((one) => one.name),
  ]);
  const headers = surface.entries.flatMap(({ path }) => (/\.(h|hh|hpp|hxx)$/.test(path) ? path : []));
  return [...new Set([surface.name, ...headers, ...(spelt.join(" ").match(NAME_PART) ?? [])])];
}
