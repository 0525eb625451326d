import { printable } from "../../support/text.js";

type Block = string | false | undefined | string[];

/** A file of blocks with blank lines between them. A list is one block, and an empty one is left out. */
export function document(...blocks: Block[]): string {
  const texts = blocks.map((block) => (Array.isArray(block) ? block.join("\n") : block));
  return `${texts.filter(Boolean).join("\n\n")}\n`;
}

/** A heading with its lines, or nothing when there are none. */
export function section(heading: string, lines: string[]): string {
  return lines.length > 0 ? `${heading}\n\n${lines.join("\n")}` : "";
}

export function bullets(texts: string[]): string[] {
  return texts.map((text) => `- ${inline(text)}`);
}

export function table(header: string[], rows: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const cell = (text: string) => inline(text).replaceAll("|", "\\|");
  return rows.length > 0
    ? [line(header), line(header.map(() => "---")), ...rows.map((row) => line(row.map(cell)))]
    : [];
}

/** A model's text on one line. Its code spans stay, and nothing else in it is markup or an agent's `@path`. */
export function inline(text: string): string {
  const pieces = printable(text.trim())
    .replace(/[\n\u2028\u2029]/g, "↵")
    .split(/(?<!`)(`[^`]+`)(?!`)/);
  const escaped = pieces.map((piece, at) =>
    at % 2 === 1 ? piece : piece.replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&"),
  );
  return escaped
    .join("")
    .replace(/(?<!\S)@/g, "\\@")
    .replace(/^[#>+=|-]/, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2");
}
