import { Column, countUpTo } from "./columns.js";
import type { Finding } from "./finding.js";
import { BOUNDARY, type Run } from "./gram-index.js";
import { KIND, kindOf, lex } from "./lexer.js";
import { ASIDE, addTables } from "./tables.js";
import { type Codes, codesOf, type Lexer, type Stream, Tokens } from "./tokens.js";

/** The tokens or words of many files. It keeps one position a line, not one a token. */
export type SourceStream = { ids: Int32Array; locate(run: Run): NonNullable<Finding["source"]> };

export function streamOf(text: string, lexer: Lexer): Stream {
  const tokens = new Tokens(text.length);
  lexer(codesOf(text), 0, text.length, tokens);
  return tokens.stream;
}

/** In one pass: the tokens of the code, and what `inner` makes of the insides of its comments and strings. */
export function streamsOf(text: string, inner: Lexer): { code: Stream; quoted: Stream } {
  const codes = codesOf(text);
  const [code, quoted] = [new Tokens(text.length), new Tokens(text.length)];
  lex(codes, 0, text.length, code);
  for (let at = 0; at < code.length; at++) {
    const id = code.ids[at] ?? 0;
    const start = code.starts[at] ?? 0;
    const end = code.ends[at] ?? 0;
    if (id === KIND.comment) inner(codes, afterOpener(codes, start, end), end, quoted);
    else if (kindOf(id) === KIND.string) inner(codes, start + 1, end - 1, quoted);
  }
  dropComments(code, 0);
  addTables(codes, code, 0);
  return { code: code.stream, quoted: quoted.stream };
}

export function sourceStreamOf(files: readonly { path: string; text: string }[], lexer: Lexer): SourceStream {
  const characters = files.reduce((sum, { text }) => sum + text.length, 0);
  const [ids, firstIdOfLine, firstLineOfReading] = [
    new Column(characters >> 3),
    new Column(characters >> 5),
    new Column(),
  ];
  const longest = files.reduce((most, { text }) => Math.max(most, text.length), 0);
  const [tokens, room] = [new Tokens(longest), Buffer.allocUnsafe(2 * longest)];
  const paths: string[] = [];
  for (const { path, text } of files) {
    tokens.length = 0;
    lexer(codesOf(text, room), 0, text.length, tokens);
    for (const reading of readingsOf(tokens.stream)) {
      paths.push(path);
      firstLineOfReading.push(firstIdOfLine.length);
      markLines(text, reading.starts, ids.length, firstIdOfLine);
      ids.append(reading.ids);
      ids.push(BOUNDARY);
    }
  }
  const [lines, readingLines] = [firstIdOfLine.values(), firstLineOfReading.values()];
  return {
    ids: ids.values(),
    locate({ sourceStart, length }) {
      const line = countUpTo(lines, sourceStart);
      const reading = countUpTo(readingLines, line - 1) - 1;
      const before = readingLines[reading] ?? 0;
      const endLine = countUpTo(lines, sourceStart + length - 1);
      return { path: paths[reading] ?? "", line: line - before, endLine: endLine - before };
    },
  };
}

/** Tokens without comments, and then the second readings of tables. */
export function lexCode(codes: Codes, from: number, to: number, tokens: Tokens): void {
  const first = tokens.length;
  lex(codes, from, to, tokens);
  dropComments(tokens, first);
  addTables(codes, tokens, first);
}

/** A file's tokens, and apart from them its tables, since those go through its lines again. */
function readingsOf({ ids, starts }: Stream): Omit<Stream, "ends">[] {
  if (ids.at(-1) !== ASIDE) return [{ ids, starts }];
  const cut = ids.indexOf(ASIDE);
  return [
    { ids: ids.subarray(0, cut), starts: starts.subarray(0, cut) },
    { ids: ids.subarray(cut).map((id) => (id === ASIDE ? BOUNDARY : id)), starts: starts.subarray(cut) },
  ];
}

function dropComments(tokens: Tokens, first: number): void {
  const { ids, starts, ends, length } = tokens;
  let kept = first;
  for (let at = first; at < length; at++) {
    const id = ids[at] ?? 0;
    if (id === KIND.comment) continue;
    ids[kept] = id;
    starts[kept] = starts[at] ?? 0;
    ends[kept++] = ends[at] ?? 0;
  }
  tokens.length = kept;
}

/** A comment opens with three quotes, two dashes, or a run of `#` or of `/` and `*`. */
function afterOpener(codes: Codes, start: number, end: number): number {
  const first = codes[start];
  if (first === 0x22 || first === 0x27) return start + 3;
  if (first === 0x2d) return start + 2;
  let at = start;
  while (at < end && (codes[at] === first || (first === 0x2f && codes[at] === 0x2a))) at++;
  return at;
}

function markLines(text: string, starts: Int32Array, firstId: number, firstIdOfLine: Column): void {
  for (let at = 0, lineStart = 0; at < starts.length; at++) {
    while (lineStart <= (starts[at] ?? 0)) {
      firstIdOfLine.push(firstId + at);
      lineStart = text.indexOf("\n", lineStart) + 1 || text.length;
    }
  }
}
