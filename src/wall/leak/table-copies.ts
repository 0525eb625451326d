import type { SourceIndex } from "../../artifacts/source-index.js";
import type { SourceTable } from "../../artifacts/tables.js";
import { readTable } from "../../source/tables/tables.js";
import { Column, countUpTo } from "./columns.js";
import { BOUNDARY, GramIndex } from "./gram-index.js";
import { LEAST_VALUES, type Reading, readingsOf } from "./table-readings.js";

/** `length` values in a row of a file are those of the table. */
export type TableCopy = { table: SourceTable; length: number };

const GRAM = 24;
/** A run is a copy once it has this many values that those before them do not foretell. */
const LEAST_SURPRISES = 48;
const MAX_LAG = 4;
const ALLOWED = -1;

const known = new WeakMap<SourceIndex, TableCopies>();

/** All the tables of an index. */
export function tableCopiesOf(index: SourceIndex): TableCopies {
  const copies = known.get(index) ?? new TableCopies(index, index.tables ?? []);
  known.set(index, copies);
  return copies;
}

/** Finds the values of some tables in a file, however it spells, nests or packs them. */
export class TableCopies {
  readonly #grams: GramIndex;
  readonly #starts: number[] = [];
  readonly #tables: SourceTable[];

  constructor(index: SourceIndex, tables: SourceTable[]) {
    const ids = new Column();
    for (const table of tables) {
      this.#starts.push(ids.length);
      for (const reading of readingsOf(table.path, readTable(index, table), "original")) {
        ids.append(reading);
        ids.push(BOUNDARY);
      }
    }
    this.#tables = tables;
    this.#grams = new GramIndex(ids.values(), GRAM);
  }

  /** The longest run of each table. What `allowed` accounts for is no copy, and is listed as `passed`. */
  findIn(path: string, bytes: Buffer, allowed?: TableCopies): Record<"copies" | "passed", TableCopy[]> {
    const [copies, passed] = [new Map<SourceTable, number>(), new Map<SourceTable, number>()];
    for (const reading of this.#tables.length > 0 ? readingsOf(path, bytes, "new") : []) {
      const runs = allowed ? allowed.#search(reading, passed) : [];
      for (const { start, length } of runs) reading.fill(ALLOWED, start, start + length);
      this.#search(reading, copies);
    }
    const listed = (found: typeof copies) => [...found].map(([table, length]) => ({ table, length }));
    return { copies: listed(copies), passed: listed(passed) };
  }

  #search(reading: Reading, longest: Map<SourceTable, number>) {
    const runs = this.#grams.runs(reading, LEAST_VALUES);
    for (const { start, length, sourceStart } of runs) {
      const table = this.#tables[countUpTo(this.#starts, sourceStart) - 1];
      if (table && length > (longest.get(table) ?? 0) && isTelling(reading.subarray(start, start + length)))
        longest.set(table, length);
    }
    return runs;
  }
}

/** Any two tables may repeat a value, count, or go round a short cycle. */
function isTelling(run: Reading): boolean {
  const surprises = new Set<string>();
  const value = (at: number) => run[at] ?? 0;
  for (let at = 2 * MAX_LAG; at < run.length && surprises.size < LEAST_SURPRISES; at++) {
    let isForetold = value(at) === value(at - 1);
    for (let lag = 1; lag <= MAX_LAG; lag++) isForetold ||= value(at) === 2 * value(at - lag) - value(at - 2 * lag);
    if (!isForetold) surprises.add(run.subarray(at - 2 * MAX_LAG, at + 1).join());
  }
  return surprises.size >= LEAST_SURPRISES;
}
