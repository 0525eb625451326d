import { posix } from "node:path";
import type { Category } from "../../artifacts/source-index.js";
import type { SourceTable } from "../../artifacts/tables.js";
import { plural } from "../../support/text.js";
import { categoryOf, isManifest } from "../file-kinds.js";
import { isLiteral, literalOf, type Token, tokensOf } from "./tokens.js";

export type Found = Omit<SourceTable, "root_id" | "path" | "sha256">;
type Span = Pick<Found, "start" | "end" | "entries" | "shape" | "plain">;

const LEAST_ENTRIES = 128;
/** Of a data file, and of a table that is packed into strings. */
const LEAST_CHARS = 2048;
const LEAST_ROWS = 128;
const MAX_NESTING = 200;
const DATA_FILE = /\.(json|jsonl|csv|tsv|tab|tbl|dat|data|dic|inc|def)$/i;
const DATA_FOLDER = /(^|\/)(data|tables?|models?|resources)\//i;
const BINARY_DATA = /\.(bin|dat|data|tbl|npy|npz|pkl|pickle|model|msgpack|(json|csv|tsv|txt)\.gz)$/i;
const STATEMENT = /^(return|if|for|while|switch|case|func|function|fn|def|lambda|class|import|var|let|const|do)$/;
const DECLARED =
  /([\p{L}_$][\p{L}\p{N}_$]*)(?:(?:\[[^\]\n]*\])+(?: [A-Z_]+)?|\s*:[^=\n]+| \[[^=\n]+)?\s*:?=(?!=)[^=]*$/u;

/** An open bracket, with what has been seen inside it. */
interface Frame {
  start: number;
  numbers: number;
  strings: number;
  names: number;
  /** Its own commas and keys, not those of the brackets inside. */
  commas: number;
  keys: number;
  depth: number;
  isCode: boolean;
  plain: boolean;
  /** The tables inside it. */
  inner: Span[];
}

/** The tables of one file of a source. Those of tests and docs are evidence, and stay as they are. */
export function findTables(path: string, language: string, category: Category, text: string): Found[] {
  if (category === "code") return literalTables(text, language).filter(({ name }) => name !== "__all__");
  if (!isDataFile(path, category) || text.length < LEAST_CHARS) return [];
  if (/\.(inc|def)$/.test(path) && text.includes(";")) return literalTables(text, "c");
  const rows = text.trimEnd().split("\n").length;
  const entries = cellsOf(text).length;
  if (entries < (language === "json" ? 8 : 1) * LEAST_ENTRIES || (language !== "json" && rows < 2)) return [];
  if (category === "doc" && rows < LEAST_ROWS) return [];
  const shape = `a data file of ${plural(rows, "line")} and ${plural(entries, "value")}`;
  const place = { start: 0, end: text.trimEnd().length, start_line: 1, end_line: rows };
  return [{ form: "text-file", name: "", ...place, entries, shape, plain: true }];
}

export function binaryTable(path: string, bytes: number): Found[] {
  if (!BINARY_DATA.test(path) || categoryOf(path) !== "other" || bytes < LEAST_CHARS) return [];
  const place = { start: 0, end: bytes, start_line: 1, end_line: 1 };
  const shape = `a binary data file of ${plural(bytes, "byte")}`;
  return [{ form: "binary-file", name: "", ...place, entries: bytes, shape, plain: true }];
}

/** The words and numbers of a data file. */
export function cellsOf(text: string): string[] {
  return text.match(/[^\s,;:|=()[\]{}"'`]+/g) ?? [];
}

function isDataFile(path: string, category: Category): boolean {
  const name = posix.basename(path);
  if (isManifest(name) || /^\.|schema|config/i.test(name)) return false;
  if (category === "doc") return DATA_FOLDER.test(path) && name.endsWith(".txt") && !/^(docs?|examples?)\//.test(path);
  return (category === "config" || category === "other") && DATA_FILE.test(name);
}

/** Bracketed lists of at least `least` literals with no statement in them, and data that is packed into strings. */
export function literalTables(text: string, language: string, least = LEAST_ENTRIES): Found[] {
  if (text.length < 2 * least) return [];
  const open = [frameAt(0)];
  let packed: Token[] = [];
  let [earlier, last]: (Token | undefined)[] = [];
  for (const token of tokensOf(text, language)) {
    const frame = open.at(-1) as Frame;
    if (token.kind === "string") packed.push(token);
    else if (packed.length > 0 && token.text !== "+" && token.text !== "\\") {
      frame.inner.push(...packedTable(packed));
      packed = [];
    }
    if (token.kind !== "sign") count(frame, token);
    else if ("([{".includes(token.text)) {
      if (open.length > MAX_NESTING) return [];
      // A name before a brace is a type. One before a round bracket may compute.
      if (last?.kind === "name" && token.text === "(") frame.plain = false;
      else if (last?.kind === "name" && !isLiteral(last)) frame.names -= 1;
      open.push(frameAt(token.start));
    } else if (")]}".includes(token.text)) {
      if (open.length > 1) close(open.pop() as Frame, open.at(-1) as Frame, token.end, least);
    } else punctuate(frame, token.text, last, earlier);
    [earlier, last] = [last, token];
  }
  return placed(text, [...open.flatMap(({ inner }) => inner), ...packedTable(packed)]);
}

function frameAt(start: number): Frame {
  const counts = { numbers: 0, strings: 0, names: 0, commas: 0, keys: 0, depth: 1 };
  return { start, ...counts, isCode: false, plain: true, inner: [] };
}

function count(frame: Frame, token: Token): void {
  if (isLiteral(token)) frame[token.kind === "string" ? "strings" : "numbers"] += 1;
  else if (STATEMENT.test(token.text)) frame.isCode = true;
  else frame.names += 1;
}

function punctuate(frame: Frame, sign: string, last?: Token, earlier?: Token): void {
  const isKey = sign === ":" || (sign === "=>" && last !== undefined && isLiteral(last));
  const isDesignator = sign === "=" && (last?.text === "]" || earlier?.text === ".");
  if (sign === ",") frame.commas += 1;
  else if (isKey || isDesignator) {
    frame.keys += 1;
    if (last?.kind === "name" && !isLiteral(last)) frame.names -= 1;
    if (isDesignator) frame.plain = false;
  } else if (sign === ";" || sign === "=" || sign === "=>") frame.isCode = true;
  else if (sign !== "&" || last?.kind !== "sign") frame.plain = false;
}

function close(frame: Frame, outer: Frame, end: number, least: number): void {
  const { start, numbers, strings, names, commas, keys, depth, inner } = frame;
  const entries = numbers + strings;
  const isWrapper = inner.some((table) => table.entries > 0.9 * entries);
  // Strings beside names register options or methods, which an analyst must read.
  const isRegistry = strings > 0 && names > 0 && entries < 8 * least;
  const isData = !frame.isCode && commas > 0 && names <= Math.max(numbers, entries / 2);
  if (isData && entries >= least && !isWrapper && !isRegistry) {
    const kinds = [numbers && plural(numbers, "number"), strings && plural(strings, "string")].filter(Boolean);
    const shape = `a ${keys > 0 ? "map" : "list"} of ${kinds.join(" and ")}${depth > 1 ? `, ${depth} deep` : ""}`;
    outer.inner.push({ start, end, entries, shape, plain: frame.plain && names === 0 });
  } else for (const table of inner) outer.inner.push(table);
  outer.numbers += numbers;
  outer.strings += strings;
  outer.names += names;
  outer.depth = Math.max(outer.depth, depth + 1);
  outer.isCode ||= frame.isCode;
  outer.plain &&= frame.plain;
}

/** Strings in a row that are escapes, digits or base 64, and so no prose, template or pattern. */
function packedTable(strings: Token[]): Span[] {
  const [start = 0, end = 0] = [strings[0]?.start, strings.at(-1)?.end];
  if (end - start < LEAST_CHARS) return [];
  const written = strings.map(({ text }) => text).join("");
  const escapes = written.match(/\\[xuU0-7]/g)?.length ?? 0;
  const isCoded = !/[^\w+/="'`\n\\]/.test(written) || !/[^\d\s,.\-"'`]/.test(written);
  if (written.length < LEAST_CHARS || (escapes < written.length / 12 && !isCoded)) return [];
  const entries = strings.map(literalOf).join("").length;
  return [{ start, end, entries, shape: `a packed string of ${plural(entries, "character")}`, plain: true }];
}

function placed(text: string, spans: Span[]): Found[] {
  let [line, next] = [1, text.indexOf("\n")];
  const lineAt = (offset: number) => {
    for (; next >= 0 && next < offset; next = text.indexOf("\n", next + 1)) line += 1;
    return line;
  };
  return spans.map((span) => ({
    form: "literal",
    name: nameBefore(text, span.start),
    start_line: lineAt(span.start),
    end_line: lineAt(span.end - 1),
    ...span,
  }));
}

function nameBefore(text: string, start: number): string {
  const lines = text.slice(Math.max(0, start - 200), start).split("\n");
  return DECLARED.exec(lines.at(-1) ?? "")?.[1] ?? DECLARED.exec(lines.slice(-2).join(" "))?.[1] ?? "";
}
