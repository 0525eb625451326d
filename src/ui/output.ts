import { styleText } from "node:util";
import { EXIT, type ExitCode } from "../support/errors.js";
import { printable } from "../support/text.js";

type Style = Parameters<typeof styleText>[0];

/** Styles are kept apart from text until it is printed, so no caller has to remember `printable`. */
export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

/** What a command has to say, in both formats. */
export interface Outcome {
  json: unknown;
  lines: Line[];
  /** The default is 0. */
  exit?: ExitCode;
}

export const MARKS = {
  done: styled("green", "✔"),
  warning: styled("yellow", "!"),
  failed: styled("red", "✖"),
};

export function printOutcome(outcome: Outcome, asJson: boolean): void {
  process.exitCode = outcome.exit ?? EXIT.done;
  if (asJson) printJson(outcome.json);
  else print(process.stdout, outcome.lines);
}

/** Progress and warnings. They go to stderr in both formats. */
export function note(...lines: Line[]): void {
  print(process.stderr, lines);
}

export function styled(style: Style, text: string): Span {
  return { text, style };
}

/** The line as `stream` can show it: printable, and in colour only where colour is wanted. */
export function paint(line: Line, stream: NodeJS.WriteStream): string {
  const colour = hasTerminal(stream) && stream.hasColors();
  const paintSpan = (span: Span) => {
    if (typeof span === "string") return printable(span);
    return colour ? styleText(span.style, printable(span.text), { validateStream: false }) : printable(span.text);
  };
  return [line].flat().map(paintSpan).join("");
}

/** Rows in aligned columns. */
export function table(rows: Span[][], indent = ""): Line[] {
  const widthOf = (cell: Span = "") => printable(typeof cell === "string" ? cell : cell.text).length;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  }
  return rows.map((row) => {
    const cells = row.slice(0, row.findLastIndex((cell) => widthOf(cell) > 0) + 1);
    const gap = (at: number) => (at === cells.length - 1 ? "" : " ".repeat((widths[at] ?? 0) - widthOf(cells[at]) + 2));
    return [indent, ...cells.flatMap((cell, at) => [cell, gap(at)])];
  });
}

export function wantsJson(argv: string[]): boolean {
  const end = argv.indexOf("--");
  return argv.slice(0, end < 0 ? undefined : end).includes("--json");
}

/** Whether the stream is a terminal that can move its cursor. */
export function hasTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

/** The escapes that `printable` writes are JSON's own, so the value reads back unchanged. */
export function printJson(value: unknown): void {
  process.stdout.write(`${printable(JSON.stringify(value ?? null, null, 2))}\n`);
}

function print(stream: NodeJS.WriteStream, lines: Line[]): void {
  stream.write(lines.map((line) => `${paint(line, stream)}\n`).join(""));
}
