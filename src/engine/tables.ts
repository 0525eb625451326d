import type { CodeTree } from "../artifacts/progress.js";
import type { Generation, SourceTable, TableOrigin } from "../artifacts/tables.js";
import { tablesOfRefs } from "../source/tables/tables.js";
import { digestOf } from "../support/hash.js";
import { REFS } from "../task/layout.js";
import type { Snapshot } from "./snapshot.js";

export function originsOf({ state }: Pick<Snapshot, "state">): TableOrigin[] {
  return state.manifest.tables ?? [];
}

/** Those that the new code needs. */
export function usedTables(view: Pick<Snapshot, "state">): TableOrigin[] {
  return originsOf(view).filter(({ origin }) => origin !== "unused");
}

/** The source's tables that the entry stands for, in the index's order. */
export function membersOf(view: Snapshot, { refs }: Pick<TableOrigin, "refs">): SourceTable[] {
  return tablesOfRefs(view.read(REFS.index), refs);
}

/** Who lets an exact table be carried over. An approval is void once the table's file changes. */
export function approvalOf(view: Snapshot, entry: TableOrigin): "goal" | "person" | undefined {
  if (entry.origin !== "exact") return undefined;
  const members = membersOf(view, entry);
  const granted = new Set(membersOf(view, { refs: view.goal.exact_tables ?? [] }));
  if (members.every((table) => granted.has(table))) return "goal";
  return entry.approved === digestOf(members) ? "person" : undefined;
}

export function unapprovedTables(view: Snapshot): TableOrigin[] {
  return originsOf(view).filter((entry) => entry.origin === "exact" && !approvalOf(view, entry));
}

/** All that the controller has generated, in any lane, oldest first. */
export function generationsOf(view: Snapshot): Generation[] {
  if (originsOf(view).length === 0) return [];
  return [...view.task.store.journal.entries()].flatMap((entry) => (entry.type === "code.generated" ? entry : []));
}

/** By path, the files that are still as they were generated. A file that was edited or merged since is ordinary code. */
export function generatedIn(view: Snapshot, { files }: CodeTree): Map<string, Generation> {
  const made = generationsOf(view).flatMap((generation) =>
    Object.entries(generation.files).map(([path, hash]) => ({ path, hash, generation })),
  );
  const isCurrent = ({ generator }: Generation) => !generator || files[generator.path] === generator.sha256;
  const present = made.filter(({ path, hash }) => files[path] === hash);
  // Several versions of a generator may have made the same bytes.
  const ordered = [...present, ...present.filter(({ generation }) => isCurrent(generation))];
  return new Map(ordered.map(({ path, generation }) => [path, generation]));
}

/** The source's tables that a generated file may equal: its approved ones, and for a standard, all that follow one. */
export function allowedTables(view: Snapshot, generation: Generation | undefined): SourceTable[] {
  const entries = originsOf(view);
  const named = entries.filter((entry) =>
    generation?.tables.some(({ table_id, origin }) => table_id === entry.table_id && origin === entry.origin),
  );
  const standards = named.some(isStandard) ? entries.filter(isStandard) : [];
  return [...standards, ...named.filter((entry) => approvalOf(view, entry))].flatMap((entry) => membersOf(view, entry));
}

const isStandard = ({ origin }: TableOrigin) => origin === "standard";
