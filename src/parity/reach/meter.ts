import type { CaseInput } from "../../artifacts/cases.js";
import type { Lines, Reach } from "../../artifacts/reach.js";

/** One of the original's code files. */
export interface CodeFile {
  /** From the source root. */
  path: string;
  /** Where it is on the host. */
  host: string;
  /** The lines that count, where not all do. */
  spans?: { from: number; to: number }[];
}

export type Meter = (inputs: CaseInput[]) => Promise<Reach>;
type Row = Reach["files"][number];

export const LOADING: CaseInput = { calls: [{ call: "", read: true }] };

export function unmeasured(obstacle: string): Reach {
  return { lines: null, obstacle, files: [], explained: [] };
}

/** `missed` are those of the `counted` lines that did not run. Both may hold a line twice, or one outside the spans. */
export function rowOf(path: string, counted: number[], missed: number[], spans: CodeFile["spans"]): Row {
  const isOwn = (line: number) => spans?.some(({ from, to }) => from <= line && line <= to) ?? true;
  const ownOf = (lines: number[]) => [...new Set(lines)].filter(isOwn).sort((a, b) => a - b);
  const [total, unreached] = [ownOf(counted).length, ownOf(missed)];
  return { path, reached: total - unreached.length, total, unreached, ...(spans && { spans }) };
}

/** `leftOut` names the files that were not measured. */
export function reachOf(rows: Row[], leftOut: string | undefined): Reach {
  const files = rows.filter(({ total }) => total > 0);
  const sum = (field: keyof Lines) => files.reduce((count, row) => count + row[field], 0);
  const lines = { reached: sum("reached"), total: sum("total") };
  return { lines, ...(leftOut && { obstacle: leftOut }), files, explained: [] };
}
