import { Column, countUpTo } from "./columns.js";
import type { Finding } from "./finding.js";
import { BOUNDARY, type Run } from "./gram-index.js";
import { type Emit, KIND, kindOf, lex } from "./lexer.js";

export type Lexer = (text: string, emit: Emit) => void;

/** The tokens or words of a checked text, with their offsets. */
export type Stream = { ids: Int32Array; starts: Int32Array; ends: Int32Array };

/** The tokens or words of many files. It keeps one position a line, not one a token. */
export type SourceStream = { ids: Int32Array; locate(run: Run): NonNullable<Finding["source"]> };

export function streamOf(text: string, lexer: Lexer): Stream {
  const [ids, starts, ends] = [new Column(), new Column(), new Column()];
  lexer(text, (id, start, end) => {
    ids.push(id);
    starts.push(start);
    ends.push(end);
  });
  return { ids: ids.values(), starts: starts.values(), ends: ends.values() };
}

export function sourceStreamOf(files: readonly { path: string; text: string }[], lexer: Lexer): SourceStream {
  const [ids, firstIdOfLine, firstLineOfFile] = [new Column(), new Column(), new Column()];
  let text = "";
  let lineStart = 0;
  const add: Emit = (id, start) => {
    while (lineStart <= start) {
      firstIdOfLine.push(ids.length);
      lineStart = text.indexOf("\n", lineStart) + 1 || text.length;
    }
    ids.push(id);
  };
  for (const file of files) {
    [text, lineStart] = [file.text, 0];
    firstLineOfFile.push(firstIdOfLine.length);
    lexer(text, add);
    ids.push(BOUNDARY);
  }
  const [lines, fileLines] = [firstIdOfLine.values(), firstLineOfFile.values()];
  return {
    ids: ids.values(),
    locate({ sourceStart, length }) {
      const line = countUpTo(lines, sourceStart);
      const file = countUpTo(fileLines, line - 1) - 1;
      const before = fileLines[file] ?? 0;
      const endLine = countUpTo(lines, sourceStart + length - 1);
      return { path: files[file]?.path ?? "", line: line - before, endLine: endLine - before };
    },
  };
}

export function lexCode(text: string, emit: Emit): void {
  lex(text, (id, start, end) => {
    if (id !== KIND.comment) emit(id, start, end);
  });
}

/** Applies a lexer to the insides of comments and strings only. */
export function quoted(lexer: Lexer): Lexer {
  return (text, emit) =>
    lex(text, (id, start, end) => {
      if (id !== KIND.comment && kindOf(id) !== KIND.string) return;
      const opener =
        id === KIND.comment ? (/^(?:[/*]+|#+|--|"""|''')/.exec(text.slice(start, end))?.[0].length ?? 0) : 1;
      const from = start + opener;
      const inside = text.slice(from, id === KIND.comment ? end : end - 1);
      lexer(inside, (innerId, innerStart, innerEnd) => emit(innerId, from + innerStart, from + innerEnd));
    });
}
