import { checkJson, checkText, type TextOptions } from "./leak/check.js";
import { countUpTo, lineStarts } from "./leak/columns.js";
import type { Corpus } from "./leak/corpus.js";
import type { Finding } from "./leak/finding.js";
import { passagesOf } from "./leak/json-strings.js";

/** `start` and `end` are offsets in `text`; the lines are the file's. */
export type Located = Finding & { text: string; jsonPath?: string };

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/g;

/** Checks a text file: decoded if it is JSON, and else as it stands. */
export function checkDocument(corpus: Corpus, text: string, options: TextOptions): Located[] {
  const plain = (part: string) => checkText(corpus, part, options).map((finding) => ({ ...finding, text: part }));
  const lines = jsonStrings(text);
  if (lines.size === 0) return plain(text);
  const inFile = (finding: Located) => {
    const line = lines.get(finding.text) ?? 1;
    return { ...finding, line, endLine: line };
  };
  const parsed = parse(text);
  // Parsing drops the first value of a repeated key, and all of JSON Lines or of broken JSON.
  const dropped = [...lines.keys()].filter((string) => !parsed?.strings.has(string));
  if (parsed) return [...checkJson(corpus, parsed.value, options), ...dropped.flatMap(plain)].map(inFile);
  const decoded = dropped.flatMap(plain).map(inFile);
  const reported = new Set(decoded.map(({ line, level }) => `${line} ${level}`));
  return [...decoded, ...plain(text).filter(({ line, level }) => !reported.has(`${line} ${level}`))];
}

/** The decoded strings of a text that starts as JSON does, each with the line where it first stands. */
export function jsonStrings(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  if (!/^\s*[[{"]/.test(text)) return lines;
  const starts = lineStarts(text);
  for (const { 0: quoted, index } of text.matchAll(STRING)) {
    for (const string of parse(quoted)?.strings ?? []) {
      if (!lines.has(string)) lines.set(string, countUpTo(starts, index));
    }
  }
  return lines;
}

/** Undefined for what is not JSON, or is nested too deeply to walk. */
function parse(json: string): { value: unknown; strings: Set<string> } | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return {
      value,
      strings: new Set([...passagesOf(value)].flatMap(({ strings }) => strings.map(({ text }) => text))),
    };
  } catch {
    return undefined;
  }
}
