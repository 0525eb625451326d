import type { ScriptInput } from "../artifacts/cases.js";
import {
  compiledLiteralsOf,
  compiledNamesIn,
  compiledStringIn,
  compiledTokensOf,
  dialectOf,
  quotedIn,
} from "./compiled-text.js";

/** A string in a script that may be changed without breaking it. */
export interface Literal {
  /** Among all the script's strings. */
  position: number;
  value: string;
  /** What it sets, if it is one of a few choices and no free text. */
  setting?: string;
}

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const NAME = String.raw`[\p{L}_$][\p{L}\d_$]*`;
const DOTTED = new RegExp(String.raw`${NAME}(\.${NAME})*`, "gu");
const PYTHON = new RegExp(
  String.raw`(?<comment>#[^\n]*)|(?<string>[rRbBfFuU]{0,2}(?:"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?'''|${QUOTED}))|${NAME}|[=!<>]=+|\S`,
  "gsu",
);
const PATTERN = String.raw`(?<=[(,=:[!&|?{;]\s?)/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
const JAVASCRIPT = new RegExp(
  String.raw`(?<comment>//[^\n]*|/\*.*?\*/)|(?<string>${QUOTED}|\x60(?:[^\x60\\]|\\.)*\x60)|${PATTERN}|${NAME}|[=!<>]=+|\S`,
  "gsu",
);
const PYTHON_IMPORT = /^[ \t]*(from [\w.]+ import |import [\w.]+[ \t]*($|[;#]|as |, *[\w.]+[ \t]*($|[,;#]|as )))/m;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
/** Calls whose strings are labels, names, paths or code: the script's own business, and no data for the library. */
const PLUMBING =
  /^(print|(console|stdout|stderr|path)\.\w+)$|(^|\.)(require|import|import_module|__import__|run_module|(get|set|has|del)attr|open|exec|eval|join|startswith|endswith|on|once|emit|toString|(read|write)FileSync)$/;
const WORD = /^[\w.$/-]*$/;

/** The strings that a variant may change: texts, and the values of named options. */
export function literalsOf(script: string): Literal[] {
  if (dialectOf(script)) return compiledLiteralsOf(script);
  const tokens = tokensOf(script);
  const word = (at: number) => tokens[at]?.[0] ?? "";
  const open: { bracket: string; callee: string }[] = [];
  const literals: Literal[] = [];
  let strings = 0;
  for (const [at, token] of tokens.entries()) {
    const [text, before, after] = [token[0], word(at - 1), word(at + 1)];
    if (/^[([{]$/.test(text)) {
      const callee = word(at - 2) === "." ? `${word(at - 3)}.${before}` : before;
      open.push({ bracket: text, callee: /[\w$]$/.test(before) && !/^(in|of|return)$/.test(before) ? callee : "" });
    } else if (/^[)\]}]$/.test(text)) open.pop();
    if (!token.groups?.string) continue;
    const [position, value] = [strings++, stringIn(text)];
    const { bracket, callee = "" } = open.at(-1) ?? {};
    const isOwn = /^(from|import|[=!]=+)$/.test(before) || /^[:.%]$/.test(after) || PLUMBING.test(callee);
    const isKey = bracket === "[" && callee !== "";
    if (value === undefined || isOwn || isKey) continue;
    const isNamed = (before === "=" && bracket === "(") || (before === ":" && bracket === "{");
    const isFirstArgument = before === "(" && callee !== "";
    if (isNamed && !/\S\s+\S/.test(value)) literals.push({ position, value, setting: word(at - 2) });
    else if (isFirstArgument || (!WORD.test(value) && value.length > 2)) literals.push({ position, value });
  }
  return literals;
}

/** The script with the string at that position changed. JSON's spelling of a string is valid in Python and JavaScript. */
export function withLiteral(script: string, position: number, change: (value: string) => string): string {
  const dialect = dialectOf(script);
  const token = (dialect ? compiledTokensOf : tokensOf)(script).filter(({ groups }) => groups?.string)[position];
  const value = token && (dialect ? compiledStringIn : stringIn)(token[0]);
  const next = value === undefined ? value : change(value);
  if (!token || next === undefined || next === value) return script;
  const quoted = dialect ? quotedIn(dialect, next) : JSON.stringify(next);
  return script.slice(0, token.index) + quoted + script.slice(token.index + token[0].length);
}

/** The longest text that a script hands to the library. */
export function mainTextOf({ script, stdin }: ScriptInput): string {
  const texts = literalsOf(script).flatMap(({ value, setting }) => (setting ? [] : value));
  return texts.reduce((a, b) => (b.length > a.length ? b : a), typeof stdin === "string" ? stdin : "");
}

/** Its names, alone and dotted, and its strings, which may be options, flags or import paths. Comments spell nothing. */
export function namesInScript(script: string): string[] {
  if (dialectOf(script)) return compiledNamesIn(script);
  const tokens = tokensOf(script);
  const strings = tokens.flatMap((token) => (token.groups?.string && stringIn(token[0])) || []);
  const code = tokens.map(({ 0: text, groups }) => (groups?.string ? placeholdersIn(text) : text)).join(" ");
  const dotted = code.replaceAll(" . ", ".").match(DOTTED) ?? [];
  const flags = strings.flatMap((text) => (text.startsWith("-") ? text.replace(/=.*/s, "") : []));
  return [...new Set([...dotted, ...dotted.flatMap((name) => name.split(".")), ...strings, ...flags])];
}

/** The code inside a template or an f-string. */
function placeholdersIn(token: string): string {
  return /^(`|r?f)/i.test(token) ? `${token.match(/\{[^{}]*/g) ?? ""}` : "";
}

function tokensOf(script: string): RegExpExecArray[] {
  return [...script.matchAll(PYTHON_IMPORT.test(script) ? PYTHON : JAVASCRIPT)].filter(
    ({ groups }) => !groups?.comment,
  );
}

/** Undefined for a string with a prefix, a placeholder or an escape that the two languages read differently. */
function stringIn(token: string): string | undefined {
  const [, quote, body] = /^("""|'''|["'`])(.*)\1$/s.exec(token) ?? [];
  if (body === undefined || (quote === "`" && body.includes("${"))) return undefined;
  let isPlain = true;
  const value = body.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/gs, (_, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    isPlain &&= escaped in ESCAPES;
    return ESCAPES[escaped] ?? "";
  });
  return isPlain ? value : undefined;
}
