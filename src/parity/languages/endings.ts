import { constants } from "node:os";
import type { Outcome } from "../../artifacts/cases.js";
import { headAndTail } from "../../support/text.js";

/** How the reason starts for which such a case has no answer. */
export const UNDEFINED_BEHAVIOUR = "Undefined behaviour";

const REPORT =
  /^.*: runtime error: .*|(?<=ERROR: )\w+Sanitizer: .*|^(free|malloc|realloc)\(\): .*|^double free .*|^\*\*\* .* detected \*\*\*/m;
const FAULTS = ["SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL"] as const;
const UNCAUGHT =
  /^terminate called after throwing an instance of '(.+)'|terminating (?:due to|with) uncaught exception of type (\S+?):?(?: |$)/m;
const PRIVATE_CLASS = /anonymous|(^|::)(_|(details?|impl|internal|private)::)/;
/** A runtime's words for what is no behaviour of the library's: the end of its stack or memory, or a deadlock. */
const STUCK = /^fatal (runtime )?error: (stack overflow|.*out of memory|all goroutines).*|^memory allocation of .*/m;
/** By exit code, what Go and Rust say. */
const PANICS: Record<number, RegExp> = { 2: /^(panic|fatal error): /m, 101: /panicked/ };

export function isUndefinedBehaviour(reason: string): boolean {
  return reason.startsWith(UNDEFINED_BEHAVIOUR);
}

/**
 * What the run of a compiled script amounts to. A defined ending is a result, with `died_of` and the exit code 1, as in
 * every language. Undefined behaviour is no answer.
 */
export function withEnding(outcome: Outcome): Outcome {
  if (!("exit_code" in outcome)) return outcome;
  const { exit_code, stderr = "" } = outcome;
  const endedBy = (signal: keyof typeof constants.signals) => exit_code === 128 + constants.signals[signal];
  const diedOf = (died_of: string) => ({ ...outcome, exit_code: 1, died_of });

  const fault = FAULTS.find(endedBy);
  const report = fault || endedBy("SIGABRT") ? REPORT.exec(stderr)?.[0] : undefined;
  if (report || fault)
    return { no_answer: `${UNDEFINED_BEHAVIOUR}: ${report ? steady(report) : `the program was ended by ${fault}`}` };
  if (endedBy("SIGKILL")) return { no_answer: "the program was ended by SIGKILL" };
  const stuck = exit_code === 2 || endedBy("SIGABRT") ? STUCK.exec(stderr)?.[0] : undefined;
  if (stuck) return { no_answer: `the program was ended by its runtime: ${steady(stuck)}` };
  if (endedBy("SIGABRT")) return diedOf(uncaughtIn(stderr) ?? "SIGABRT");
  return PANICS[exit_code]?.test(stderr) ? diedOf("panic") : { ...outcome, died_of: outcome.died_of ?? null };
}

/** The line in which a runtime says why it ended a process. */
export function lastWordsIn(output: string): string | undefined {
  const line = /^(panic: |fatal error: |Exception in thread ).*/m.exec(output)?.[0];
  return line && steady(line);
}

function uncaughtIn(stderr: string): string | undefined {
  const [, gnu, llvm] = UNCAUGHT.exec(stderr) ?? [];
  const name = gnu ?? llvm;
  return name && (PRIVATE_CLASS.test(name) && !name.startsWith("std::") ? "exception" : name.slice(0, 200));
}

/** Without what differs from run to run: folders and addresses. */
function steady(line: string): string {
  const short = line.slice(0, 1000).replace(/^\S*\//, "");
  return headAndTail(
    short.replace(/ (on|at) (unknown )?(address |pc )?0x.*/, "").replace(/0x[\da-f]{6,}/g, "0x…"),
    300,
  );
}
