import { z } from "zod";
import { Count, Positive, Sha256, Slug, Text } from "./common.js";

/** Large literal data in a file of the source, or a whole data file. */
export const SourceTable = z.strictObject({
  root_id: Text,
  path: z.string(),
  sha256: Sha256.describe("Of its file."),
  form: z.enum(["literal", "text-file", "binary-file"]),
  name: z.string().describe("What the code calls it. It may be empty."),
  start: Count.describe("In its file's text. For a binary file, in bytes."),
  end: Count,
  start_line: Positive,
  end_line: Positive,
  entries: Count,
  shape: Text,
  plain: z.boolean().describe("It holds no names or expressions, so its values can be carried over."),
});
export type SourceTable = z.infer<typeof SourceTable>;

const Origin = z.enum(["standard", "trained", "exact", "unused"]);
export type Origin = z.infer<typeof Origin>;

/** Where the new code gets one table from, or a family of them. */
export const TableDraft = z.strictObject({
  table_id: Slug.describe("Such as letter-frequencies. It names a purpose, never the source's own name."),
  refs: z.array(Text).min(1).describe("As ledgers/tables.md gives them. A path alone names all tables of that file."),
  origin: Origin,
  unit_id: Slug.optional().describe("The unit that makes it. Only an unused table has none."),
  purpose: Text.max(1200).describe("For builders: what it is for, and the standard or the kind of data. No values."),
  reason: Text.describe("For counsel: why it has this origin."),
});
export type TableDraft = z.infer<typeof TableDraft>;

export const TableOrigin = TableDraft.extend({
  approved: Sha256.optional().describe("The digest of the tables that a person approved, at a stop, as exact."),
});
export type TableOrigin = z.infer<typeof TableOrigin>;

/** Files that the controller put into `code/`. With no generator, they are the values of an exact table. */
export interface Generation {
  tables: { table_id: string; origin: Origin }[];
  generator?: { path: string; sha256: string; command: string[] };
  /** Of the training data that the generator could read. */
  data_digest?: string;
  files: Record<string, string>;
}
