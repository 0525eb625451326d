import { existsSync, statSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { UserError } from "../support/errors.js";
import { shellLine } from "../support/text.js";

/** A user's shell command line, with the flag that gave it. */
export interface CommandLine {
  flag: "--original" | "--candidate";
  text: string;
}

/** The shell's `$0`, which starts its own complaints and so tells them from the program's. */
const SHELL_NAME = "cleanroom-compare";
const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|<>()'"\\])+|[;&|<>()\n\\]/gs;
const ARGUMENTS = '"$@"';
const SEPARATOR = /^[;&|(\n]$/;
const ASSIGNMENT = /^\w+=/;
const MISSING_SCRIPT = /Cannot find module|can(?:'t|not) open|No module named|LoadError|Unable to access jarfile/i;

/** Refuses a line after which a case's arguments would be dropped, or would name a program or a file to write. */
export function checkCommand({ flag, text }: CommandLine): void {
  const tokens: string[] = text.trim().match(TOKEN) ?? [];
  if (tokens.includes(ARGUMENTS)) return;
  const last = tokens.slice(tokens.findLastIndex((token) => SEPARATOR.test(token)) + 1);
  const isOpen = last.every((token) => ASSIGNMENT.test(token)) || /^[<>)\\]$/.test(last.at(-1) ?? "");
  if (!isOpen && !last.some((token) => token.startsWith("#"))) return;
  throw new UserError("BAD_COMMAND", `${flag} does not end in a command that arguments can follow.`, {
    remedy: `End it with the program and its options, or write ${ARGUMENTS} where the arguments belong.`,
  });
}

/** The argv that runs the line on a case's arguments. With `from`, its relative paths count from that folder. */
export function shellArgv(
  { text }: CommandLine,
  argv: string[],
  from?: { folder: string; except: string[] },
): string[] {
  const line = from ? anchored(text.trim(), from.folder, from.except) : text.trim();
  return ["/bin/sh", "-c", line.match(TOKEN)?.includes(ARGUMENTS) ? line : `${line} ${ARGUMENTS}`, SHELL_NAME, ...argv];
}

/** Throws when a run shows that the shell found no program, or an interpreter no script. Two such runs would match. */
export function checkStarted({ flag, text }: CommandLine, exitCode: number, stderr: string): void {
  const names = (text.match(TOKEN) ?? [])
    .slice(1)
    .map(unquoted)
    .filter((word) => /^[^-]./.test(word) && !existsSync(word))
    .map((word) => basename(word));
  const complaint = stderr.split("\n").find((line) => {
    if (line.startsWith(`${SHELL_NAME}: `)) return exitCode !== 0 || /not found|No such file|denied/.test(line);
    if (exitCode === 127) return /not found|No such file/.test(line);
    const words = exitCode !== 0 && MISSING_SCRIPT.test(line) ? line.split(/[\s/'":]+/) : [];
    return names.some((name) => words.includes(name));
  });
  if (complaint === undefined) return;
  const cause = complaint.replace(new RegExp(`^${SHELL_NAME}: (-c: )?((line )?\\d+: )?`), "").slice(0, 300);
  throw new UserError("COMMAND_NOT_STARTED", `The ${flag} command cannot start: ${cause}`, {
    remedy: "Check that the same line runs in a shell in this folder.",
  });
}

/** A word counts as a path if it exists in `folder`, and has a slash or is an argument that names a file. */
function anchored(line: string, folder: string, except: string[]): string {
  let startsCommand = true;
  let previous = "";
  return line.replace(TOKEN, (token) => {
    const [isProgram, isOutput] = [startsCommand && !ASSIGNMENT.test(token), previous === ">"];
    startsCommand = SEPARATOR.test(token) || (startsCommand && !isProgram);
    previous = token;
    const [, prefix = "", word = ""] = /^([\w-]+=)?(.*)$/s.exec(token) ?? [];
    const path = unquoted(word);
    const place = resolve(folder, path);
    if (isOutput || isAbsolute(path) || !existsSync(place)) return token;
    if (except.some((own) => resolve(folder, own) === place)) return token;
    const isPath = path.includes("/") || (!isProgram && statSync(place).isFile());
    return isPath ? `${prefix}${shellLine([folder])}/${word}` : token;
  });
}

function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, "$1$2$3");
}
