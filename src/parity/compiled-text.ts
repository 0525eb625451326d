/** C stands for C++ too. */
export type Dialect = "C" | "Go" | "Rust" | "Java";

const QUOTED = String.raw`"""[^]*?"""|(?:\b(?:u8|[bcuUL]))?"(?:[^"\\]|\\[^])*"`;
const RAW = String.raw`\x60[^\x60]*\x60|\b[bc]?r(?<fence>#*)"[^]*?"\k<fence>|\bR"(?<tag>\w*)\([^]*?\)\k<tag>"`;
/** A lifetime in Rust has no closing quote. */
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,8})'`;
const TOKEN = new RegExp(
  String.raw`(?<comment>//[^\n]*|/\*[^]*?\*/)|(?<string>${RAW}|${QUOTED})|${CHARACTER}|[\p{L}\d_$]+|[=!<>]=|::|<<|\S`,
  "gu",
);
/** How each starts, in tokens, and what it must hold. */
const MARKS: [Dialect, RegExp, RegExp][] = [
  ["C", /^(# (include [<"]|define |if)|(extern|static|typedef|int) )/, /\bint main \(/],
  ["Go", /^package main /, /\bfunc main \(/],
  ["Rust", /^(use|extern|fn|pub|mod|struct|enum|trait|type|const|static|macro_rules|#) /, /\bfn main \(/],
  ["Java", /^(import|package|public|final|class|record|interface|enum|@) /, /\bvoid main \(/],
];
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
/** Calls whose strings are formats, labels and paths: the script's own business, and no data for the library. */
const PLUMBING =
  /^(import|\w*[pP]rint(f|ln)?|f?puts|perror|\w*scanf|f?open|str(n?cmp|str)|format|writeln|assert\w*|expect|panic|Errorf|equals|getBytes|derive|cfg)$/;
const WORD = /^[\w.$/-]*$/;

/** Undefined: the script is in no compiled language. */
export function dialectOf(script: string): Dialect | undefined {
  if (!/\bmain\s*\(/.test(script)) return undefined;
  const code = compiledTokensOf(script)
    .map(({ 0: text, groups }) => (groups?.string ? '"' : text))
    .join(" ");
  return MARKS.find(([, start, main]) => start.test(code) && main.test(code))?.[0];
}

export function compiledTokensOf(script: string): RegExpExecArray[] {
  return [...script.matchAll(TOKEN)].filter(({ groups }) => !groups?.comment);
}

/** The strings that a variant may change, each with its position among all strings: the arguments of calls, and texts. */
export function compiledLiteralsOf(script: string): { position: number; value: string }[] {
  const tokens = compiledTokensOf(script);
  const word = (at: number) => tokens[at]?.[0] ?? "";
  const callees: string[] = [];
  const literals: { position: number; value: string }[] = [];
  let strings = 0;
  for (const [at, token] of tokens.entries()) {
    const [text, before] = [token[0], word(at - 1)];
    if (text === "(") callees.push(before === "!" ? word(at - 2) : before);
    else if (text === "[" || text === "{") callees.push("");
    else if (/^[)\]}]$/.test(text)) callees.pop();
    if (!token.groups?.string) continue;
    const [position, value, callee = ""] = [strings++, compiledStringIn(text), callees.at(-1)];
    const isOwn = /^(include|import|extern|case|<<|[=!]=)$/.test(before) || word(at - 2) === "import";
    if (value === undefined || isOwn || PLUMBING.test(callee)) continue;
    if (/\w$/.test(callee) || (!WORD.test(value) && value.length > 2)) literals.push({ position, value });
  }
  return literals;
}

/** Undefined for bytes, a block of text, and an escape that the languages read differently. */
export function compiledStringIn(token: string): string | undefined {
  const raw = /^`(?<go>.*)`$|^r(?<fence>#*)"(?<rust>.*)"\k<fence>$|^R"(?<tag>\w*)\((?<cpp>.*)\)\k<tag>"$/s.exec(
    token,
  )?.groups;
  if (raw) return raw.go ?? raw.rust ?? raw.cpp;
  if (!token.startsWith('"') || token.startsWith('"""')) return undefined;
  let isPlain = true;
  const value = token.slice(1, -1).replace(/\\(.)/gs, (_, escaped: string) => {
    isPlain &&= escaped in ESCAPES;
    return ESCAPES[escaped] ?? "";
  });
  return isPlain ? value : undefined;
}

export function quotedIn(dialect: Dialect, value: string): string {
  const body = value.toWellFormed().replace(/["\\\p{Cc}\ufeff\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    const short = Object.keys(ESCAPES).find((letter) => ESCAPES[letter] === character);
    if (short) return `\\${short}`;
    if (dialect === "Rust") return `\\u{${code.toString(16)}}`;
    if (code >= 0x80 && dialect !== "C") return `\\u${code.toString(16).padStart(4, "0")}`;
    return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  });
  return `"${body}"`;
}

/** Its names, alone and in pairs as `a.b` or `a::b`, and its strings. */
export function compiledNamesIn(script: string): string[] {
  const tokens = compiledTokensOf(script);
  const word = (at: number) => tokens[at]?.[0] ?? "";
  const names = tokens.flatMap(({ 0: text, groups }, at) => {
    if (groups?.string) return compiledStringIn(text) ?? [];
    if (!/^[\p{L}_$]/u.test(text)) return [];
    return /^(\.|::)$/.test(word(at - 1)) ? [text, word(at - 2) + word(at - 1) + text] : text;
  });
  return [...new Set(names)];
}
