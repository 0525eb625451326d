import { statSync } from "node:fs";
import { expandPath } from "../../support/paths.js";
import { checkGlob, checkRead, checkSearch, Denial, type Reach } from "./reach.js";

interface Word {
  text: string;
  /** The shell will expand it. */
  wild: boolean;
}

interface Program {
  options: RegExp;
  /** Options that take a number as their next word. */
  counted?: RegExp;
  /** What its first operand is, where that is no file. */
  first?: RegExp;
  searches?: boolean;
}

/** What a program does cannot be told from its command line, so only these few run: each reads the files that it names. */
const PROGRAMS: Record<string, Program> = {
  cat: { options: /^-[nbsAv]+$/ },
  nl: { options: /^-ba$/ },
  wc: { options: /^-[lwcm]+$/ },
  head: { options: /^-[nc]?\d+$/, counted: /^-[nc]$/ },
  tail: { options: /^-[nc]?\d+$/, counted: /^-[nc]$/ },
  sed: { options: /^-n$/, first: /^\d+(,(\d+|\$))?p$/ },
  ls: { options: /^-[1aAlhFRtS]+$/, searches: true },
  grep: { options: /^-[rnilcvwxoEFHhs]+$/, counted: /^-[ABCm]$/, first: /^/, searches: true },
  rg: { options: /^-[nilcvwxoFSH]+$/, counted: /^-[ABCm]$/, first: /^/, searches: true },
};

const SEPARATOR = /^\s*(?:&&|\|\||[|;\n])/;
const WORD = /^[ \t]*((?:'[^']*'|"(?:[^"$`\\!]|\\[^$`"\\\n])*"|[\w@%+=:,./~*?[\]{}-])+)(?=$|[\s|;&])/;
const HARMLESS_REDIRECT = /^[ \t]+2>(?:&1|\/dev\/null)(?=$|[\s|;&])/;
const QUOTED_HEREDOC = /^[ \t]*<<'(\w+)'\n(?:[^\n]*\n)*?\1(?=\n|$)/;

const ALLOWED = `The shell may run \`cleanroom seat brief\` and \`seat call\`, and plain uses of ${Object.keys(PROGRAMS).join(", ")}, cd, echo and pwd, with no variable, substitution or redirection. Run tests with the seat's run_check.`;

export function checkShell(reach: Reach, script: string, startsIn: string): void {
  let cwd = startsIn;
  for (const [at, { words, then }] of commandsOf(script).entries()) {
    const [{ text: name }, ...args] = words;
    if (name === "cd" && at === 0 && (then === "&&" || then === "") && args.length === 1)
      cwd = folderOf(reach, args, cwd);
    else if (!isHarmless(name, args)) checkProgram(reach, name, args, cwd, script);
  }
}

function checkProgram(reach: Reach, name: string, args: Word[], cwd: string, script: string): void {
  const program = Object.hasOwn(PROGRAMS, name) ? PROGRAMS[name] : undefined;
  if (!program) throw new Denial(ALLOWED, script);
  const isCount = (at: number) =>
    program.counted?.test(args[at - 1]?.text ?? "") && /^\+?\d+$/.test(args[at]?.text ?? "");
  const operands = args.filter(({ text }, at) => !program.options.test(text) && !isCount(at) && !isCount(at + 1));
  const first = program.first && operands[0];
  if (operands.some(({ text }) => text.startsWith("-")) || (first && (first.wild || !program.first?.test(first.text))))
    throw new Denial(ALLOWED, script);
  const files = operands.slice(first ? 1 : 0);
  const readsInput = name === "grep" && !args.some(({ text }) => /^-\w*r/.test(text));
  if (files.length === 0 && program.searches && !readsInput) checkSearch(reach, ".", cwd);
  for (const { text, wild } of files) (wild ? checkGlob : program.searches ? checkSearch : checkRead)(reach, text, cwd);
}

function isHarmless(name: string, args: Word[]): boolean {
  if (args.some(({ wild }) => wild)) return false;
  const [topic, command] = args.map(({ text }) => text);
  return (
    name === "echo" ||
    name === "pwd" ||
    (name === "cleanroom" && topic === "seat" && (command === "brief" || command === "call"))
  );
}

function folderOf(reach: Reach, [word]: Word[], cwd: string): string {
  const path = word?.text ?? "";
  checkRead(reach, path, cwd);
  const folder = expandPath(path, cwd);
  if (word?.wild || /^[-+]/.test(path) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Denial("There is no such folder.", path);
  return folder;
}

/** Reads a small part of the shell's language, and denies all that is not in it. `then` is the separator after a command. */
function commandsOf(script: string): { words: [Word, ...Word[]]; then: string }[] {
  const commands: ReturnType<typeof commandsOf> = [];
  let words: Word[] = [];
  const finish = (then: string) => {
    const [name, ...args] = words;
    if (name) commands.push({ words: [name, ...args], then });
    words = [];
  };
  for (let rest = script.trim(); rest; ) {
    const skipped = HARMLESS_REDIRECT.exec(rest) ?? (words[0]?.text === "cleanroom" ? QUOTED_HEREDOC.exec(rest) : null);
    const match = skipped ?? SEPARATOR.exec(rest) ?? WORD.exec(rest);
    if (!match) throw new Denial(ALLOWED, script);
    rest = rest.slice(match[0].length);
    if (skipped) continue;
    if (match[1] === undefined) finish(match[0].trim() || ";");
    else words.push(wordOf(match[1], script));
  }
  finish("");
  return commands;
}

function wordOf(typed: string, script: string): Word {
  const quoted = /'([^']*)'|"([^"]*)"/g;
  const [bare, text] = [typed.replace(quoted, ""), typed.replace(quoted, "$1$2")];
  // A quoted `~` is a name and not the home folder, and zsh turns `=word` into a program's path.
  if ((text.startsWith("~") && !/^~(\/|$)/.test(typed)) || bare.startsWith("=")) throw new Denial(ALLOWED, script);
  return { text, wild: /[*?[{]/.test(bare) };
}
