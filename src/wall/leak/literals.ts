import { categoryOf } from "../../source/file-kinds.js";
import { countUpTo, lineStarts } from "./columns.js";
import { numberValue } from "./numbers.js";
import { keyOf } from "./phrases.js";
import { codesOf } from "./tokens.js";
import { builtInNames } from "./vocabulary.js";

type File = { path: string; text: string };

/** `literal` is spelled as the new code has it, at its first place in that file. */
export type UnexplainedLiteral = { path: string; line: number; literal: string; source_path: string };

/** All spellings of a value have one key. */
type Literal = { key: string; isNumber: boolean; spelling: string; start: number };

const NUMBER =
  /(?<![\w$.])(?:0x(?:_?[\da-f]){1,64}|0b(?:_?[01]){1,128}|0o(?:_?[0-7]){1,64}|(?:\d[\d_]{0,63}(?:\.\d{1,64})?|\.\d{1,64})(?:e[+-]?\d{1,3})?)/gi;
const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|"""[\s\S]*?(?:"""|$)|(?:\/\/|#[ !#]).*/;
const STRING = /(["'`])((?:\\.|(?!\1)[^\\\n]){0,1000})\1/;
/** A slash after a value divides. */
const REGEX =
  /\/(?<=(?:[=(,:;!&|?>[{\n]|return)[ \t]{0,40}\/)((?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,1000})\//;
const TOKEN = new RegExp([COMMENT, STRING, REGEX, NUMBER].map(({ source }) => source).join("|"), "gi");

const CODE_POINT = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|u\{[\da-fA-F]{1,5}\}|U000[\da-fA-F]{5})/g;
const BEFORE_SPECIFIER = /\b(?:from|import|require(?:_relative|_once)?|include|resolve)[ (]*$/;
const PLACEHOLDER = /[$#]\{[^{}]*\}|\{[a-z_]*\}|%[sdvr]/;
/** Directives, paths of modules, media types, format strings and alphabets. */
const STOCK_TEXT =
  /^(?:use \w+|__\w+__|\[object \w+\]|(?:node:|\.{1,2}\/)\S+|(?:text|application|image|encoding|net|os|path)\/[\w.+-]+|(?:0123456789|abcdef(?:ghijklmnopqrstuvwxyz)?|[-+/=_])+)$/;
/** Round figures, spans of time, and what every maths library holds. */
const STOCK_NUMBER = /^(?:\d{1,2}0*|9+|(?:365|36525|864|6048|31536|315576|2592|1440)0*|12345\d*|314159\d*|271828\d*)$/;

/**
 * Unusual numbers, strings and regular expressions that both trees hold and no approved text accounts for. A model that
 * recalls the original leaves these behind even where no run of tokens matches. Docs and configuration are not read.
 */
export function unexplainedLiterals(input: {
  source: Iterable<File>;
  code: Iterable<File>;
  /** The approved specs and references. */
  explainedBy: Iterable<string>;
}): UnexplainedLiteral[] {
  const builtIn = new Set(builtInNames().map(keyOf));
  const candidates = [...input.code].flatMap((file) => {
    const starts = lineStarts(file.text);
    const seen = new Set<string>();
    return [...literalsIn(file)]
      .filter(({ key }) => !seen.has(key) && seen.add(key))
      .filter(({ key, isNumber }) => (isNumber ? isUnusualNumber(key) : isUnusualText(key, builtIn)))
      .map((literal) => ({ ...literal, path: file.path, line: countUpTo(starts, literal.start) }));
  });

  const wanted = new Set(candidates.map(({ key }) => key));
  if (wanted.size === 0) return [];
  const sourcePaths = new Map<string, string>();
  for (const file of input.source) {
    for (const { key } of literalsIn(file)) if (wanted.delete(key)) sourcePaths.set(key, file.path);
  }

  if (sourcePaths.size === 0) return [];

  const approved = plainText([...input.explainedBy].join("\n"));
  const ungrouped = approved.replace(/(?<=\d),(?=\d{3}\b)/g, "");
  const numbers = new Set(`${approved} ${ungrouped}`.match(NUMBER)?.map(decimalOf));
  return candidates.flatMap(({ key, isNumber, spelling, path, line }) => {
    const source_path = sourcePaths.get(key);
    if (source_path === undefined || (isNumber ? numbers.has(key) : approved.includes(key))) return [];
    return { path, line, literal: spelling, source_path };
  });
}

/** A string counts by its fixed pieces, so that a template matches a concatenation. */
function* literalsIn({ path, text }: File): Iterable<Literal> {
  if (["doc", "licence", "config"].includes(categoryOf(path))) return;
  for (const { 0: spelling, 2: string, 3: regex, index: start } of text.matchAll(TOKEN)) {
    if (/^[\d.]/.test(spelling)) yield { key: decimalOf(spelling), isNumber: true, spelling, start };
    const body = string ?? regex;
    if (!body || BEFORE_SPECIFIER.test(text.slice(Math.max(0, start - 24), start))) continue;
    for (const piece of body.split(PLACEHOLDER)) yield { key: plainText(piece), isNumber: false, spelling, start };
  }
}

function decimalOf(spelling: string): string {
  const bare = spelling.replaceAll("_", "");
  if (/^(?:[1-9]\d*|0[box].+)$/i.test(bare)) return BigInt(bare).toString();
  return String(numberValue(codesOf(bare), 0, bare.length));
}

/** Without escapes, so that a regular expression is the same as a literal, in a string and in JSON. */
function plainText(text: string): string {
  return text
    .replace(CODE_POINT, (_, digits) => String.fromCodePoint(Number.parseInt(digits.replace(/[xu{}]/gi, ""), 16)))
    .replace(/\\+([nrt]?)/g, (_, space) => (space ? " " : ""))
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
}

function isUnusualNumber(decimal: string): boolean {
  if (STOCK_NUMBER.test(decimal.replace(/^[0.]+|\.|e.*/g, "") || "0") || decimal === "Infinity") return false;
  if (!/^\d+$/.test(decimal)) return true;
  const whole = BigInt(decimal);
  // Small numbers are character codes and statuses. One stretch of set bits is a power of two, a limit or a mask.
  return whole >= 1000n && !/^1+0*$/.test(whole.toString(2));
}

/** One word is what anybody would write, and so is a short pattern. */
function isUnusualText(text: string, builtIn: ReadonlySet<string>): boolean {
  if (new Set(text).size < 6 || text.length < 8 || /^\W*\p{L}{1,15}\W*$/u.test(text)) return false;
  return !STOCK_TEXT.test(text) && !builtIn.has(keyOf(text));
}
