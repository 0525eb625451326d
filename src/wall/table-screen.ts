import type { Match, PassedTable } from "../artifacts/reports.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import type { SourceTable } from "../artifacts/tables.js";
import { classify } from "../source/file-kinds.js";
import { mountPath } from "../source/places.js";
import { carriedForm, readTable, tableRef } from "../source/tables/tables.js";
import { tokensOf } from "../source/tables/tokens.js";
import { type Gate, isBlocking } from "./gate.js";
import { TableCopies, tableCopiesOf } from "./leak/table-copies.js";

/** What the leak check of new code does about the original's tables. */
export class TableScreen {
  /** The tables that files were found to hold, and may. */
  readonly passed: PassedTable[] = [];
  readonly #index: SourceIndex;
  readonly #allowedIn: (path: string) => SourceTable[];
  readonly #leaves = new Map<string, { gate: Gate; copies: TableCopies }>();

  constructor(index: SourceIndex, allowedIn: (path: string) => SourceTable[]) {
    this.#index = index;
    this.#allowedIn = allowedIn;
  }

  /** The copies of tables in a file, and the gate for its text, which passes the tables that it may hold. */
  screen(gate: Gate, path: string, bytes: Buffer, text = ""): { gate: Gate; matches: Match[] } {
    const index = this.#index;
    const allowed = this.#allowedIn(path);
    const leave = allowed.length > 0 ? this.#leaveFor(gate, allowed) : undefined;
    const { copies, passed } = tableCopiesOf(index).findIn(path, bytes, leave?.copies);
    for (const { table, length } of passed) this.passed.push({ path, source_ref: tableRef(index, table), length });
    // A table that is too regular to tell by its values may still match by its tokens.
    const [byTokens] = leave && passed.length === 0 ? gate.code(path, text).filter(isBlocking) : [];
    if (byTokens?.source && !leave?.gate.code(path, text).some(isBlocking)) {
      const source_ref = `${byTokens.source.path}:${byTokens.source.line}`;
      this.passed.push({ path, source_ref, length: byTokens.length });
    }
    const matches = copies.map(({ table, length }): Match => {
      const source = { path: mountPath(index, table), line: table.start_line, end_line: table.end_line };
      return { path, level: "block", kind: "table", length, line: 1, end_line: 1, source };
    });
    return { gate: leave?.gate ?? gate, matches };
  }

  #leaveFor(gate: Gate, tables: SourceTable[]) {
    const key = JSON.stringify(tables);
    const leave = this.#leaves.get(key) ?? {
      gate: gate.allowing(tables.flatMap((table) => spellingsOf(this.#index, table))),
      copies: new TableCopies(this.#index, tables),
    };
    this.#leaves.set(key, leave);
    return leave;
  }
}

/** Its comments are no part of it. */
function spellingsOf(index: SourceIndex, table: SourceTable): string[] {
  if (table.form === "binary-file") return [];
  const text = readTable(index, table).toString();
  if (table.form === "text-file") return [text];
  let [bare, from] = ["", 0];
  for (const { start, end } of tokensOf(text, classify(table.path, "").language)) {
    bare += (start > from ? " " : "") + text.slice(start, end);
    from = end;
  }
  return [bare, carriedForm(index, table).toString()];
}
