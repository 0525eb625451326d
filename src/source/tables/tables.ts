import { join } from "node:path";
import type { SourceIndex, SourceRoot } from "../../artifacts/source-index.js";
import type { SourceTable } from "../../artifacts/tables.js";
import { sha256 } from "../../support/hash.js";
import { classify } from "../file-kinds.js";
import { readSourceText, sourceChanged } from "../files.js";
import { mountPath, rootOf } from "../places.js";
import { readBytesAt } from "../read.js";
import { binaryTable } from "./find.js";
import { entriesOf, jsonOf } from "./values.js";

export function tableRef(index: SourceIndex, table: SourceTable): string {
  return `${mountPath(index, table)}:${table.start_line}`;
}

/** A ref is a path, alone or with `:` and a table's first line or its name. `source/` may stand before it. */
export function tablesOfRefs(index: SourceIndex, refs: readonly string[]): SourceTable[] {
  const named = new Set(refs.flatMap((ref) => [ref, ref.replace(/^source\//, "")]));
  return (index.tables ?? []).filter((table) => {
    const path = mountPath(index, table);
    return [path, `${path}:${table.start_line}`, `${path}:${table.name}`].some((ref) => named.has(ref));
  });
}

export function tablesIn(index: SourceIndex, { root_id, path }: Pick<SourceTable, "root_id" | "path">): SourceTable[] {
  return (index.tables ?? []).filter((table) => table.root_id === root_id && table.path === path);
}

/** The table that a binary file is, if it is one. */
export function binaryTablesOf(root: SourceRoot, path: string): SourceTable[] {
  const bytes = binaryTable(path, Number.MAX_SAFE_INTEGER).length > 0 && readBytesAt(join(root.path, path));
  if (!bytes || "reason" in bytes) return [];
  return binaryTable(path, bytes.length).map((found) => ({
    root_id: root.root_id,
    path,
    sha256: sha256(bytes),
    ...found,
  }));
}

/** The table as its file has it. */
export function readTable(index: SourceIndex, table: SourceTable): Buffer {
  if (table.form !== "binary-file") return Buffer.from(readSourceText(index, table).slice(table.start, table.end));
  const bytes = readBytesAt(join(rootOf(index, table).path, table.path));
  if ("reason" in bytes || sha256(bytes) !== table.sha256) throw sourceChanged(index, table);
  return bytes;
}

/** What is carried over of an exact table: a data file as it is, and of code the values alone, as JSON. */
export function carriedForm(index: SourceIndex, table: SourceTable): Buffer {
  const bytes = readTable(index, table);
  if (table.form !== "literal") return table.form === "text-file" ? Buffer.from(`${bytes}\n`) : bytes;
  const [entry] = entriesOf(bytes.toString(), classify(table.path, "").language);
  return Buffer.from(`${jsonOf(entry?.value ?? [])}\n`);
}
