import { closeSync, openSync, readSync } from "node:fs";
import { Composer, type CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { z } from "zod";
import { decodeText } from "../support/encoding.js";
import { messageOf, systemCode, UserError } from "../support/errors.js";
import { isMapping } from "../support/json.js";
import { expandPath } from "../support/paths.js";
import { MAX_ARTIFACT_BYTES, MAX_DEPTH, type Problem, parseWith } from "./problems.js";

/** A JSON or YAML file that a person wrote. */
export interface UserFile {
  /** As it was typed. */
  name: string;
  value: Record<string, unknown>;
  /** Where a JSON path is in the text or, for a missing field, where its parent is. */
  locate(path: string): Position | undefined;
}

type Position = { line: number; col: number };
type Malformed = (offset: number, fault: string) => UserError;
export type FileProblem = Problem & { line?: number; column?: number };

/** Beyond this, valid JSON skips the slower parser that finds positions and repeated keys. */
const LOCATED_CHARS = 1_000_000;
/** That parser's time goes by lexemes, of which a key with its value takes about seven. */
const MAX_LEXEMES = 150_000;
const STRING_OR_COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

const READ_FAULTS: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  EACCES: "may not be read by you",
};

/** Throws a UserError unless the file holds one mapping. JSON may have comments and trailing commas. */
export function readUserFile(name: string): UserFile {
  const text = tidy(readUserText(name, "JSON or YAML"));
  const isLarge = text.length > LOCATED_CHARS || hasTooManyLexemes(text);
  const { value, locate } = (isLarge && parseLargeJson(text)) || parseText(name, text);
  if (isMapping(value)) return { name, value, locate };
  const fault = value === null ? "is empty" : "holds no fields";
  throw unreadable(name, fault, "Write a JSON object or a YAML mapping in it.");
}

/** A text that a person wrote, in any common encoding, with LF line ends. */
export function readUserText(name: string, format = "plain text"): string {
  const decoded = decodeText(readBytes(name));
  if (!decoded) throw unreadable(name, "is not text", `Save it as ${format}.`);
  return decoded.text.replace(/\r\n?/g, "\n");
}

export function problemsIn(file: UserFile, schema: z.ZodType): FileProblem[] {
  const parsed = parseWith(schema, file.value);
  return (parsed.ok ? [] : parsed.problems).map((problem) => {
    const position = file.locate(problem.path);
    return { ...problem, line: position?.line, column: position?.col };
  });
}

/** `file:line:column: path: message`, which editors can follow. */
export function problemLines(name: string, problems: FileProblem[], most = 40): string[] {
  const lines = problems
    .slice(0, most)
    .map(({ line, column, path, message }) => `${name}${line ? `:${line}:${column}` : ""}: ${path}: ${message}`);
  return problems.length > most ? [...lines, `and ${problems.length - most} more`] : lines;
}

/** Reads no further than the limit, since a pipe or a device does not tell its size. */
function readBytes(name: string): Buffer {
  const buffer = Buffer.allocUnsafe(MAX_ARTIFACT_BYTES + 1);
  let size = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(expandPath(name), "r");
    for (let count = 1; count > 0 && size < buffer.length; size += count) {
      count = readSync(descriptor, buffer, size, buffer.length - size, null);
    }
  } catch (error) {
    throw unreadable(name, READ_FAULTS[systemCode(error) ?? ""] ?? `cannot be read (${messageOf(error)})`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (size <= MAX_ARTIFACT_BYTES) return buffer.subarray(0, size);
  throw unreadable(name, `is over the limit of ${MAX_ARTIFACT_BYTES / 1e6} MB`);
}

/** Undoes what pasting from a chat or a web page leaves: a code fence, and no-break spaces in the layout. */
function tidy(text: string): string {
  const plain = text.replace(/^[ \u00a0-]*(?:[\w"]+:[ \u00a0]*)?/gm, (layout) => layout.replaceAll("\u00a0", " "));
  return /^```\w*(\n[\s\S]*\n)```$/.exec(plain.trimEnd())?.[1] ?? plain;
}

function hasTooManyLexemes(text: string): boolean {
  let count = 0;
  for (const _lexeme of new Lexer().lex(text)) if (++count > MAX_LEXEMES) return true;
  return false;
}

function parseLargeJson(text: string) {
  try {
    return { value: JSON.parse(text) as unknown, locate: () => undefined };
  } catch {
    return undefined;
  }
}

function parseText(name: string, text: string) {
  const isJson = !/\.ya?ml$/i.test(name) && /^\s*(\{|\/[/*])/.test(text);
  const lines = new LineCounter();
  const malformed: Malformed = (offset, fault) => {
    const { line, col } = lines.linePos(offset);
    return unreadable(`${name}:${line}:${col}:`, fault, `Correct the ${isJson ? "JSON" : "YAML"} there.`);
  };
  // The library's own check for repeated keys takes quadratic time, so `offsetsIn` makes it.
  const composer = new Composer({
    schema: isJson ? "json" : "core",
    merge: !isJson,
    uniqueKeys: false,
    logLevel: "error",
  });
  const tokens = tokenize(name, isJson ? withoutComments(text) : text, lines, malformed);
  const [document, ...others] = composer.compose(tokens);
  const [error] = document?.errors ?? [];
  if (error) {
    // YAML takes a value that runs into the next key for one long key.
    const runsOn = isJson && ["MULTILINE_IMPLICIT_KEY", "BLOCK_IN_FLOW"].includes(error.code);
    throw malformed(error.pos[0], runsOn ? "a comma or a quote is missing after this value" : error.message);
  }
  const second = others.find((other) => !isScalar(other.contents) || other.contents.value !== null);
  if (second) throw malformed(second.range[0], "a second document begins, and a file may hold only one");
  const locate = locator(offsetsIn(document, malformed), lines);
  try {
    return { value: (document?.toJS() ?? null) as unknown, locate };
  } catch (cause) {
    throw unreadable(name, `has an alias that cannot be used (${messageOf(cause)})`, "Write the value out instead.");
  }
}

/** Blanks them, so that everything else keeps its position. */
function withoutComments(json: string): string {
  return json.replace(STRING_OR_COMMENT, (match) => (match.startsWith("/") ? match.replace(/./g, " ") : match));
}

/** Stops at the first level or lexeme too many, before the composer gets to it. */
function* tokenize(name: string, text: string, lines: LineCounter, malformed: Malformed): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_LEXEMES) {
      const remedy = "Shorten it to about 20,000 entries, or save it as valid JSON without comments.";
      throw unreadable(name, "has too many entries", remedy);
    }
    yield* parser.next(lexeme);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_DEPTH + 2) {
      throw malformed(parser.offset, `is nested deeper than the limit of ${MAX_DEPTH} levels`);
    }
  }
  yield* parser.end();
}

/** Where each JSON path begins: at its key, if it has one. */
function offsetsIn(document: Document | undefined, malformed: Malformed): Map<string, number> {
  const offsets = new Map<string, number>();
  const visit = (path: string, node: unknown, marker = node) => {
    const offset = (isNode(marker) && marker.range?.[0]) || 0;
    if (offsets.has(path)) throw malformed(offset, `${path} is given twice`);
    offsets.set(path, offset);
    if (isMap(node)) for (const { key, value } of node.items) visit(`${path}.${key}`, value, key);
    if (isSeq(node)) for (const [at, item] of node.items.entries()) visit(`${path}[${at}]`, item);
  };
  visit("$", document?.contents);
  return offsets;
}

function locator(offsets: Map<string, number>, lines: LineCounter): UserFile["locate"] {
  return function locate(path): Position | undefined {
    const offset = offsets.get(path);
    if (offset !== undefined) return lines.linePos(offset);
    return path === "$" ? undefined : locate(path.replace(/[.[][^.[]*$/, ""));
  };
}

function unreadable(subject: string, fault: string, remedy = "Check that this is the file you mean."): UserError {
  return new UserError("FILE_UNREADABLE", `${subject} ${fault}.`, { remedy });
}
