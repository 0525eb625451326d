import type { ScriptInput } from "../artifacts/cases.js";
import { compiledNamesIn, compiledTokensOf, type Dialect } from "../parity/compiled-text.js";
import { STANDARD_HEADER } from "../wall/leak/standard-imports.js";

/** The usual ways to a library's sources, its binary or its private parts, as names and imports. */
const PRYING: Record<Dialect, RegExp> = {
  C: /^(system|popen|exec[lv]p?e?|posix_spawnp?|syscall|dl(open|addr|sym|_iterate_phdr)|backtrace\w*|_{0,2}asm_{0,2}|_Pragma|__(BASE_)?FILE__|__has_(include|embed)\w*|source_location)$/,
  Go: /^(embed|os\/exec|plugin|syscall|C|go\/\w+|debug\/\w+|runtime\/(debug|pprof)|.*\/internal(\/.*)?|runtime\.(Callers?|Stack|FuncForPC)|os\.(Executable|StartProcess))$/,
  Rust: /^(include(_str|_bytes)?|(global_)?asm|(option_)?env!|Command::new|process::Command|current_exe|Backtrace)$/,
  Java: /^(getResource\w*|getProtectionDomain|getClassLoader|ProcessBuilder|getRuntime|setAccessible|getDeclared\w+|[gG]etStackTrace|java\.class\.path)$/,
};
const SOURCE_PLACE = /(^|\s)(\/work\b|\/proc\/|(\.\.\/)+(original|built)\b)/;
const STANDARD = new RegExp(`^(${STANDARD_HEADER})$`);

/**
 * What a compiled script must do without, since it could show the original's sources. `headers` are the public ones.
 * The answer rests on the script and public names alone, so it confirms no guess about the original.
 */
export function pryingIn(dialect: Dialect, input: ScriptInput, headers: string[]): string | undefined {
  const script = dialect === "C" ? input.script.replace(/\\\r?\n/g, "") : input.script;
  const code = compiledTokensOf(script)
    .map(({ 0: text, groups }) => (groups?.string ? '""' : text))
    .join(" ");
  const names = [...compiledNamesIn(script), ...(code.match(/\w+ !(?!=)/g) ?? []).map((name) => name.replace(" ", ""))];
  const texts = [...names, ...Object.values(input.env ?? {}), typeof input.stdin === "string" ? input.stdin : ""];
  return (
    names.find((name) => PRYING[dialect].test(name)) ??
    (texts.some((text) => SOURCE_PLACE.test(text ?? "")) ? "paths outside its own folder" : undefined) ??
    (dialect === "Rust" && /# \[ path|\bmod \w+ ;/.test(code) ? "modules in other files" : undefined) ??
    (dialect === "C" ? pryingDirective(script, headers) : undefined)
  );
}

function pryingDirective(script: string, headers: string[]): string | undefined {
  const bare = script.replace(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[\s\S]*?\*\//g, (text) =>
    text.startsWith("/") ? " " : text,
  );
  for (const [, verb = "", rest = ""] of bare.matchAll(/^\s*(?:#|%:)[ \t]*(\w*)(.*)/gm)) {
    const header = /^\s*["<]([^">]+)[">]\s*$/.exec(rest)?.[1] ?? "";
    if (verb === "include" && !headers.includes(header) && !STANDARD.test(header))
      return `#include${rest.trimEnd()}. It may include standard headers, and ${headers.join(", ")}`;
    if (/^(include_next|import|embed)$/.test(verb)) return `#${verb}`;
    if (verb === "define" && /#|%:/.test(rest.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "")))
      return "`#` in a macro, which could spell out the library's own";
  }
  return undefined;
}
