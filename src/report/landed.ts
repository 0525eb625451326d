import type { JournalEntry } from "../task/events.js";
import { type EntryOf, entriesOf } from "./seating.js";

/** The latest run of the tests on the implementation. A lane's are of its own tree, and count from when that lands. */
export function presentTests(entries: JournalEntry[]): EntryOf<"code.verified"> | undefined {
  const last = entries.findLast(
    (entry) => entry.type === "code.landed" || (entry.type === "code.verified" && !entry.unlanded),
  );
  if (last?.type !== "code.landed") return last as EntryOf<"code.verified"> | undefined;
  return entriesOf(entries, "code.verified").findLast(
    ({ seq, tree_sha256 }) => seq < last.seq && tree_sha256 === last.tree_sha256,
  );
}

/** The digest of the implementation as it was last compared with the original. Before lanes, each unit was built in it. */
export function presentTree(entries: JournalEntry[]): string | undefined {
  const lanesFrom =
    entries.find(({ type }) => type === "step.taken" || type === "task.migrated")?.seq ?? Number.POSITIVE_INFINITY;
  return entries.findLast(
    (entry): entry is EntryOf<"code.landed" | "code.screened"> =>
      entry.type === "code.landed" || (entry.type === "code.screened" && (!entry.unit_id || entry.seq < lanesFrom)),
  )?.tree_sha256;
}
