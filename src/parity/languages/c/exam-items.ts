import type { Item } from "../examiner.js";
import { blank, masked } from "../masked.js";

const DIRECTIVE = /^[ \t]*#(.*\\\r?\n)*.*/gm;
const OPENS_A_SCOPE = /^(inline\s+)?(namespace\b[\w\s:]*|extern\s*)$/;
const ENDS_WITH_A_SEMICOLON = /^(typedef|struct|class|union|enum)\b[^(]*$|^[^(]*=|=\s*$/;

/**
 * The declarations and definitions at the top of a file or of a namespace, each with its text before any brace. They are
 * found by their braces, since tests are full of macros that no grammar of the language reads.
 */
export function definitionsIn(text: string): (Item & { head: string })[] {
  const code = masked(text).replace(DIRECTIVE, blank);
  const found: (Item & { head: string })[] = [];
  let [from, depth] = [0, 0];
  let head: string | undefined;
  const close = (end: number) => {
    const own = code.slice(from, end);
    found.push({ start: end - own.trimStart().length, end, head: head ?? "" });
    [from, head] = [end, undefined];
  };
  for (const { 0: mark, index } of code.matchAll(/[{}();]/g)) {
    if (mark === "{" && depth === 0) {
      head ??= code.slice(from, index).trim();
      if (OPENS_A_SCOPE.test(head)) [from, head] = [index + 1, undefined];
      else depth++;
    } else if (mark === "{" || mark === "(") depth++;
    else if (mark === ";") depth === 0 && close(index + 1);
    else if (depth === 0) from = index + 1;
    else if (--depth === 0 && mark === "}" && !ENDS_WITH_A_SEMICOLON.test(head ?? "")) close(index + 1);
  }
  return found;
}
