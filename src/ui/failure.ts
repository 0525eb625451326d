import { pathToFileURL } from "node:url";
import { getSystemErrorMap, stripVTControlCharacters } from "node:util";
import * as Errors from "@oclif/core/errors";
import { EXIT, type ExitCode, messageOf, systemCode, UserError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";
import { note, printJson, styled } from "./output.js";

interface Failure {
  code: string;
  message: string;
  remedy: string;
  exit: ExitCode;
  stack?: string;
}

const FREE_SPACE = "Free some disk space, then run the command again.";
const CHECK_ACCESS = "Check its owner and permissions, or choose a folder that you may write to.";
const REMEDIES: Record<string, string> = {
  ENOSPC: FREE_SPACE,
  EDQUOT: FREE_SPACE,
  EACCES: CHECK_ACCESS,
  EPERM: CHECK_ACCESS,
  EROFS: CHECK_ACCESS,
  EMFILE: "Raise the limit on open files (ulimit -n), then run the command again.",
};
const BAD_PATHS = ["ENOENT", "ENOTDIR", "EISDIR", "EEXIST", "ELOOP", "ENAMETOOLONG"];
const HOST_PATH = /(?<![\w-])\/[^\s]/;

/** Shows a failure and sets the exit code, which is the same in both formats. */
export function reportFailure({ code, message, remedy, exit, stack }: Failure, asJson: boolean): void {
  process.exitCode = exit;
  if (asJson) printJson({ error: { code, message, remedy } });
  else note([styled(["red", "bold"], "Error: "), message], remedy);
  if (stack) note(styled("dim", stack));
}

export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof UserError) return { code: error.code, message, remedy: error.remedy, exit: error.exit };
  if (error instanceof Errors.CLIError) {
    return {
      code: "BAD_USAGE",
      message: usageProblem(message),
      remedy: "Add --help to see the usage.",
      exit: EXIT.usage,
    };
  }
  const code = systemCode(error);
  if (code && error instanceof Error && "syscall" in error) return systemFailure(code, error as NodeJS.ErrnoException);
  return {
    code: "INTERNAL_ERROR",
    message,
    remedy: "This is a bug in cleanroom. Please report it with the stack trace.",
    exit: EXIT.failed,
    stack: error instanceof Error ? error.stack : undefined,
  };
}

/**
 * A failure as the holder of a seat may see it. Nobody can tell where a path with spaces ends, so a text that names
 * one is replaced whole. So is a bug's message, which may quote anything.
 */
export function withoutHostPaths({ code, message, remedy, exit, stack }: Failure): Failure {
  const root = `${pathToFileURL(packagePath()).href}/`;
  const frames = stack?.split("\n").filter((line) => /^\s+at /.test(line) && line.includes(root));
  return {
    code,
    message: stack || HOST_PATH.test(message) ? `The seat cannot be used (${code}).` : message,
    remedy: HOST_PATH.test(remedy) ? "Ask whoever runs the task to look at `cleanroom status`." : remedy,
    exit,
    stack: frames?.join("\n").replaceAll(root, ""),
  };
}

/** oclif's message, without its framing. */
function usageProblem(message: string): string {
  return stripVTControlCharacters(message)
    .replace(/^The following errors? occurred:\s*|\nSee more help with --help$/g, "")
    .replace(/^command .*:(.*) not found$/, "Unexpected argument: $1")
    .replace(/^Parsing (\S+)\s+/, "$1: ");
}

function systemFailure(code: string, { errno = 0, path, syscall }: NodeJS.ErrnoException): Failure {
  const cause = getSystemErrorMap().get(errno)?.[1] ?? "the system refused";
  const message = `Could not ${path ? `use ${path}` : syscall}: ${cause} (${code}).`;
  if (BAD_PATHS.includes(code)) return { code, message, remedy: "Check the path.", exit: EXIT.usage };
  return { code, message, remedy: REMEDIES[code] ?? "Mend that, then run the command again.", exit: EXIT.failed };
}
