import { printable } from "../support/text.js";
import type { Excerpt } from "../wall/scan.js";

const MAX_ROWS = 8;
const DIVIDER = " │ ";
const MIN_COLUMN = 28;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{1f000}-\u{3ffff}\p{Emoji_Presentation}]/u;

/** Numbered excerpts in columns, or one below the other where columns would be too narrow to read. */
export function sideBySide(sides: Excerpt[], width: number): string[] {
  const each = Math.floor((width - DIVIDER.length * (sides.length - 1)) / sides.length);
  if (each < MIN_COLUMN)
    return sides.flatMap((side, at) => [...(at > 0 ? ["─".repeat(width)] : []), ...rowsOf(side, width)]);
  const columns = sides.map((side) => rowsOf(side, each));
  return Array.from({ length: Math.max(...columns.map((rows) => rows.length)) }, (_, at) => {
    const cells = columns.map((rows) => rows[at] ?? "");
    return cells
      .map((cell) => cell + " ".repeat(each - widthOf(cell)))
      .join(DIVIDER)
      .trimEnd();
  });
}

/** One line of any text as printable rows of at most `width` cells, broken at spaces where it has them. */
export function wrapped(text: string, width: number): string[] {
  const rows: string[] = [];
  let row = "";
  for (const character of printable(text).replaceAll("\t", "  ").replaceAll("\n", "\\n")) {
    if (widthOf(row + character) > width) {
      const space = row.lastIndexOf(" ");
      const cut = space > row.length / 2 ? space + 1 : row.length;
      rows.push(row.slice(0, cut).trimEnd());
      row = row.slice(cut);
    }
    row += character;
  }
  return [...rows, row];
}

function rowsOf({ line, end_line, excerpt }: Excerpt, width: number): string[] {
  const digits = String(end_line).length;
  const rows = excerpt.split(/\r?\n/).flatMap((text, at) => {
    // The lines of a decoded JSON string share one line of their file.
    const number = line + at <= end_line ? String(line + at) : "";
    const parts = text.trim() === "" ? [] : wrapped(text.trim(), width - digits - 1);
    return parts.map((part, row) => `${(row === 0 ? number : "").padStart(digits)} ${part}`);
  });
  return rows.length > MAX_ROWS ? [...rows.slice(0, MAX_ROWS - 1), `${" ".repeat(digits)} …`] : rows;
}

function widthOf(text: string): number {
  return [...text.replace(/[\p{Mn}\p{Cf}]/gu, "")].reduce((sum, character) => sum + (WIDE.test(character) ? 2 : 1), 0);
}
