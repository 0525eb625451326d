import type { Found } from "./find.js";

/** Stands for a line that is not shown, so that the others keep their numbers. No text file holds it. */
export const FOLDED = "\0";

const SAMPLE_CHARS = 80;

/** The text with each table cut down to its shape and its first entries. */
export function foldTables(text: string, tables: Found[]): string {
  let [shown, from] = ["", 0];
  for (const { start, end, start_line, end_line, shape } of tables) {
    const sample = sampleOf(text.slice(start, end));
    const note = `${sample} … [table, lines ${start_line}-${end_line}: ${shape}; the rest is not shown]`;
    const between = end_line - start_line - 1;
    shown += text.slice(from, start) + note + (between < 0 ? "" : `${`\n${FOLDED}`.repeat(between)}\n`);
    from = end;
  }
  return shown + text.slice(from);
}

export function sampleOf(table: string): string {
  return table
    .slice(0, 20 * SAMPLE_CHARS)
    .replace(/\s+/g, " ")
    .slice(0, SAMPLE_CHARS)
    .toWellFormed();
}

/** What a reader is sent of a folded text. */
export function withoutFolded(folded: string): string {
  return folded.replaceAll(`${FOLDED}\n`, "");
}
