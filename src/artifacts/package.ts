import { z } from "zod";
import { Count, Sha256, Slug, Text, Timestamp } from "./common.js";
import { statementOf } from "./envelope.js";

export const PACKAGE_PREDICATE = "urn:cleanroom:evidence:v1";

/** What the signer of a package says. Objects are open, so that a later release may add to them. */
export const PackageStatement = statementOf(
  PACKAGE_PREDICATE,
  z.object({
    task_id: Slug,
    form: z.enum(["full", "shareable"]),
    created_at: Timestamp,
    stop: Text.nullable().describe("Where the task last stopped."),
    source: z
      .object({
        sha256: Sha256,
        filtered: z.boolean().describe("The digest can be made again only with the task's config."),
      })
      .nullable(),
    journal: z.object({ seq: Count, hash: Sha256 }),
    implementation: z.object({ commit: Text.nullable(), tree_sha256: Sha256.nullable() }),
    claims: z.array(z.object({ id: Text, text: Text, basis: Text, holds: z.boolean() })),
    not_checked_since: z.array(Text).optional().describe("What had changed since the checks. Empty: nothing."),
    withheld: Count.describe("Files of the clean root that a shareable package leaves out."),
  }),
);
export type PackageStatement = z.infer<typeof PackageStatement>;
export type Predicate = PackageStatement["predicate"];
