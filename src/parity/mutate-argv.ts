import type { ProgramInput } from "../artifacts/cases.js";

type Part = "command" | "file" | "flag" | "value" | "operand";

/** A flag with its value, if it seems to have one, and its position in argv. */
export interface Flag {
  at: number;
  words: string[];
}

/** A guess at what each argument is. In doubt it picks the part that changes less. */
export function argvParts({ argv, stdin, files = {} }: ProgramInput): Part[] {
  const paths = Object.keys(files);
  const namesFile = (word: string) => {
    const name = word.replace(/^-[^=]*=/, "").replace(/^\.\/|\/$/g, "");
    return name === "." || paths.some((path) => path === name || path.startsWith(`${name}/`));
  };
  const hasContent = stdin !== undefined || paths.length > 0;
  const parts: Part[] = [];
  for (const [at, word] of argv.entries()) {
    const isLast = at === argv.length - 1;
    const followsFlag = parts.at(-1) === "flag" && /^--?[^-=][^=]*$/.test(argv[at - 1] ?? "");
    const isOnlyInput = isLast && !hasContent && !parts.includes("operand");
    if (namesFile(word)) parts.push("file");
    else if (word.startsWith("-")) parts.push("flag");
    else if (at === 0 && /^[a-z][a-z-]*$/.test(word) && !isOnlyInput && hasMoreInput(argv, hasContent))
      parts.push("command");
    else parts.push(followsFlag && !isOnlyInput ? "value" : "operand");
  }
  return parts;
}

/** The flags that can be dropped or lent: not `-` or `--`, nor one that may take a file of this case. */
export function flagsOf({ argv }: ProgramInput, parts: Part[]): Flag[] {
  return argv.flatMap((word, at) => {
    if (parts[at] !== "flag" || /^--?$/.test(word)) return [];
    if (parts[at + 1] === "file" && at + 2 < argv.length) return [];
    return [{ at, words: argv.slice(at, at + (parts[at + 1] === "value" ? 2 : 1)) }];
  });
}

function hasMoreInput(argv: string[], hasContent: boolean): boolean {
  return hasContent || argv.some((word, at) => at > 0 && !word.startsWith("-"));
}
