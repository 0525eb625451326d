import { cpp, csharp, go, java, rust } from "./compiled.js";
import { javascript, typescript } from "./javascript.js";
import { css, ini, php, powershell, python, ruby, shell } from "./scripting.js";
import type { Syntax } from "./syntax.js";

/** The languages that have a grammar. */
export const SYNTAXES: Readonly<Record<string, Syntax>> = {
  c: cpp,
  cpp,
  csharp,
  css,
  go,
  ini,
  java,
  javascript,
  php,
  powershell,
  python,
  ruby,
  rust,
  shell,
  tsx: { ...typescript, grammar: "tsx" },
  typescript,
};
