import { isSpecOnly } from "../../artifacts/goal.js";
import { type Problem, problemIf, repeatedIn } from "../../artifacts/problems.js";
import type { Decomposition } from "../../artifacts/reviews.js";
import type { SourceTable, TableDraft } from "../../artifacts/tables.js";
import { giveFeedback } from "../../engine/rounds.js";
import { gateOf } from "../../engine/sight.js";
import type { Snapshot, Transaction } from "../../engine/snapshot.js";
import { membersOf, originsOf, unapprovedTables } from "../../engine/tables.js";
import { dataMounts } from "../../engine/transaction.js";
import { holdForPerson } from "../../engine/units.js";
import { tableRef } from "../../source/tables/tables.js";
import { someOf } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { keyOf } from "../../wall/leak/phrases.js";
import type { Ending } from "../step.js";

/** Each table has one origin, and what builders are told of it passes the gate. */
export function checkOrigins(view: Snapshot, { units, tables = [] }: Decomposition): Problem[] {
  const told = tables.map(({ table_id, purpose }) => ({ table_id, purpose }));
  return [
    ...placementProblems(view, tables),
    ...repeatedIn(
      tables.map(({ table_id }) => table_id),
      "$.tables",
    ),
    ...tables.flatMap((entry, at) => {
      const members = membersOf(view, entry);
      const echoed = members.find(({ name }) => /[a-z][A-Z]|[^_]_[^_]/.test(name) && isSpelt(name, entry));
      const computed = entry.origin === "exact" && members.find(({ plain }) => !plain);
      const hasUnit = entry.origin === "unused" || units.some(({ unit_id }) => unit_id === entry.unit_id);
      return [
        ...problemIf(!hasUnit, `$.tables[${at}].unit_id`, "Name the unit that makes this table."),
        ...problemIf(
          echoed,
          `$.tables[${at}]`,
          `It echoes the source's name ${echoed?.name}. Use other words.`,
          "leak",
        ),
        ...problemIf(
          computed,
          `$.tables[${at}].origin`,
          "It holds names or expressions, so its values cannot be carried over. Choose another origin.",
        ),
      ];
    }),
    ...(told.length > 0 ? gateOf(view).problems({ tables: told }, "source-reading") : []),
  ];
}

/** The gate lets an exported name pass, and a language may export every constant. */
function isSpelt(name: string, { table_id, purpose }: TableDraft): boolean {
  return keyOf(table_id) === keyOf(name) || purpose.includes(name);
}

function placementProblems(view: Snapshot, entries: TableDraft[]): Problem[] {
  const index = view.read(REFS.index);
  const counts = new Map<SourceTable, number>((index.tables ?? []).map((table) => [table, 0]));
  for (const table of entries.flatMap((entry) => membersOf(view, entry)))
    counts.set(table, (counts.get(table) ?? 0) + 1);
  const where = (holds: (count: number) => boolean) =>
    [...counts].flatMap(([table, count]) => (holds(count) ? tableRef(index, table) : []));
  const [left, twice] = [where((count) => count === 0), where((count) => count > 1)];
  const unknown = entries.flatMap(({ refs }) => refs).filter((ref) => membersOf(view, { refs: [ref] }).length === 0);
  return [
    ...problemIf(unknown.length, "$.tables", `The index has no table at ${someOf(unknown)}.`),
    ...problemIf(left.length, "$.tables", `Give an origin to ${someOf(left, 30)}.`),
    ...problemIf(twice.length, "$.tables", `${someOf(twice)} may be in one entry only.`),
  ];
}

/** Stores the origins. If one needs something of the user, the survey comes next, and asks for it. */
export function takeOrigins(tx: Transaction, drafts: TableDraft[] = []): void {
  const { manifest, progress } = tx.state;
  if (drafts.length === 0 && !manifest.tables) return;
  const approvals = new Map(originsOf(tx).map(({ table_id, approved }) => [table_id, approved]));
  manifest.tables = drafts.map((draft) => ({ ...draft, approved: approvals.get(draft.table_id) }));
  if (!isSpecOnly(tx.goal) && untrainable(tx).length + unapprovedTables(tx).length > 0) progress.surveyed = false;
}

/** Why no unit may start yet, if a table needs something of the user. */
export function awaitTables(tx: Transaction): Ending | undefined {
  const { manifest, progress } = tx.state;
  if (manifest.units.length === 0 || progress.rescope) return undefined;
  if (placementProblems(tx, originsOf(tx)).length > 0) {
    progress.rescope = true;
    giveFeedback(tx, "decompose", "The source's tables have changed. Check their refs.");
    return undefined;
  }
  if (isSpecOnly(tx.goal)) return undefined;
  const [trained, exact] = [untrainable(tx), unapprovedTables(tx)];
  if (trained.length > 0) {
    const message = [
      "The original has trained tables, which must be trained afresh, and this task has no training data.",
      ...trained.map(({ table_id, purpose }) => `- ${table_id}: ${purpose}`),
      "Put data that you may use into a folder, and name it with --data.",
    ].join("\n");
    return { result: "again", halt: { id: "preflight-invalid", message, command: ["amend", "--data", "<folder>"] } };
  }
  if (exact.length === 0) return undefined;
  const message = `The manager finds that ${someOf(exact.map(({ table_id }) => table_id))} must be carried over exactly.`;
  holdForPerson(tx, "approval-needed", message, "tables");
  return "again";
}

function untrainable(view: Snapshot): TableDraft[] {
  const hasData = dataMounts(view).some(({ files }) => files.size > 0);
  return hasData ? [] : originsOf(view).filter(({ origin }) => origin === "trained");
}
