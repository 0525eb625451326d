export type Language = "script" | "python" | "rust" | "go" | "java" | "data";

/** A file with its comments and docstrings blanked out. Both texts keep every position of the original. */
export interface Code {
  language: Language;
  text: string;
  /** The same, with the insides of strings blanked out too. */
  skeleton: string;
}

const LANGUAGES: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, "script"],
  [/\.py$/, "python"],
  [/\.rs$/, "rust"],
  [/\.go$/, "go"],
  [/\.java$/, "java"],
];

const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const QUOTED = /"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const SCRIPT_REGEX = /\/(?<=(?:[=(,:[!&|?]|return)\s{0,20}\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\//;
const LEXEMES: Record<Exclude<Language, "data">, RegExp[]> = {
  script: [SLASH_COMMENT, QUOTED, /`(?:\\[\s\S]|[^`\\])*`/, SCRIPT_REGEX],
  python: [/#.*/, TRIPLE, QUOTED],
  rust: [SLASH_COMMENT, /r#+"[\s\S]*?"#+|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/],
  go: [SLASH_COMMENT, QUOTED, /`[^`]*`/],
  java: [SLASH_COMMENT, TRIPLE, QUOTED],
};

export function readCode(path: string, source: string): Code {
  const language = LANGUAGES.find(([ending]) => ending.test(path))?.[1] ?? "data";
  if (language === "data") return { language, text: source, skeleton: source };
  const lexeme = new RegExp(LEXEMES[language].map((pattern) => pattern.source).join("|"), "g");
  const text = source.replace(lexeme, (found, at: number) =>
    /^(#|\/[/*])/.test(found) || (language === "python" && isDocstring(source, found, at)) ? blank(found) : found,
  );
  const skeleton = text.replace(lexeme, (found) => `"${blank(found.slice(1, -1))}"`);
  return { language, text, skeleton };
}

export function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}

/** A string that is a statement of its own. */
function isDocstring(source: string, found: string, at: number): boolean {
  const before = source.slice(Math.max(0, at - 200), at);
  if (!/(^|\n)[ \t]*[ru]?$/.test(before) || !/^[ \t]*(\r?\n|$)/.test(source.slice(at + found.length))) return false;
  const previous = before.replace(/[ru]$/, "").trimEnd();
  return /^("""|''')/.test(found) ? !/[,([{=+\\]$/.test(previous) : /(\)|->.*):$/.test(previous);
}

function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}
