export interface Token {
  kind: "number" | "string" | "name" | "sign";
  text: string;
  start: number;
  end: number;
}

const HASH_COMMENTS = ["python", "cython", "ruby", "shell", "perl", "r", "julia", "elixir", "powershell", "nim", "tcl"];
const DASH_COMMENTS = ["lua", "haskell", "sql"];
/** A single quote holds one character there, and may also stand alone. */
const CHARACTER_QUOTES = ["c", "cpp", "go", "rust", "java", "csharp", "kotlin", "scala", "zig", "haskell", "ocaml"];

// A string that nothing closes ends with its line, which keeps the time linear.
const quoted = (quote: string) => String.raw`${quote}[^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*${quote}?`;
const LONG_STRING = ['"""', "'''", "`"].map((quote) => `${quote}[^]*?(?:${quote}|$)`).join("|");
const CHARACTER = String.raw`'(?:\\.[^'\n]{0,9}|[^'\\\n])'`;
const NUMBER = String.raw`(?:0[xX]\w+|(?:\d[\d_]*(?:\.(?!\.)\d*)?|\.\d+)(?:[eE][+-]?\d+)?\w*)`;
const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*(?:(?:\.|::)[\p{L}_$][\p{L}\p{N}_$]*)*`;
const WORD_VALUES: Record<string, Value> = { true: true, True: true, false: false, False: false };
const NOTHING = /^(null|None|nil|NULL|nullptr)$/;
const ESCAPE = /\\(?:x([\da-fA-F]{1,2})|u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]{1,3})|(.))/gs;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v", "\n": "" };

export type Value = number | bigint | string | boolean | null;

/** The tokens of a text, without its comments. It need not be right about code, only about literal data. */
export function* tokensOf(text: string, language: string): Generator<Token> {
  const line = HASH_COMMENTS.includes(language) ? "#" : DASH_COMMENTS.includes(language) ? "--" : "//";
  const comment = line === "//" ? String.raw`//.*|/\*[^]*?(?:\*/|$)` : `${line}.*`;
  const single = CHARACTER_QUOTES.includes(language) ? CHARACTER : quoted("'");
  const string = `(?:[bBrRuUL]|u8)?(?:${LONG_STRING}|${quoted('"')}|${single})`;
  const pattern = new RegExp(`${comment}|(${string})|(-?${NUMBER})|(${NAME})|(=>|\\S)`, "gu");
  for (const { 0: found, 1: isString, 2: isNumber, 3: isName, 4: isSign, index: start } of text.matchAll(pattern)) {
    const kind = isString ? "string" : isNumber ? "number" : isName ? "name" : isSign ? "sign" : undefined;
    if (kind) yield { kind, text: found, start, end: start + found.length };
  }
}

export function isLiteral({ kind, text }: Token): boolean {
  return kind === "name" ? Object.hasOwn(WORD_VALUES, text) || NOTHING.test(text) : kind !== "sign";
}

/** Of a literal token. */
export function literalOf({ kind, text }: Token): Value {
  if (kind === "number") return numberOf(text);
  if (kind !== "string") return WORD_VALUES[text] ?? null;
  const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|.)/.exec(text) ?? [];
  const inside = text.slice(opening.length, -quote.length);
  if (quote === "`" || /r/i.test(prefix)) return inside;
  return inside.replace(ESCAPE, (whole, x, braced, short, long, octal, other) => {
    if (other) return ESCAPED[other] ?? other;
    const point = octal ? Number.parseInt(octal, 8) : Number.parseInt(x ?? braced ?? short ?? long, 16);
    return point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}

/** In any base, with any type suffix. */
export function numberOf(text: string): number | bigint {
  const bare = text.replace(/^-|_/g, "").replace(/^0([0-7]+)(?![\d.eE])/, "0o$1");
  const whole = /^(?:0x[\da-f]+|0b[01]+|0o[0-7]+|\d+(?![\d.e]))/i.exec(bare)?.[0];
  const isHuge = whole !== undefined && whole.length < 100 && !Number.isSafeInteger(Number(whole));
  const size = isHuge ? BigInt(whole) : whole ? Number(whole) : Number.parseFloat(bare);
  return text.startsWith("-") ? -size : size;
}
