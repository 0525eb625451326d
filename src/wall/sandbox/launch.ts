import type { SandboxCommand } from "./sandbox.js";

/** How a back end starts one command. The program runs `entry(...)` and ends when that does. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** Sent on file descriptor 3. */
  input?: string;
  /** Whether the program's child is the first process of a PID namespace, whose end ends all the others. */
  ownsTree: boolean;
}

/** A back end. `stage` is an empty host folder that lasts as long as the command. */
export type Launcher = (command: SandboxCommand, stage: string) => Launch;

/** On the launch's standard error, this tells a command that failed from a sandbox that never came up. */
export const STARTED = "cleanroom:started";

/** The shell stays, to reap orphans and to spare the command the special signal rules of process 1. */
const ENTRY = `echo ${STARTED} >&2
command -v -- "$1" >/dev/null || { printf 'Program not found: %s\\n' "$1"; exit 127; }
(exec "$@" 2>&1)
exit $?`;

/** Runs `argv` with just `env`, both streams on standard output. No argument is read as shell code. */
export function entry(argv: string[], env: Record<string, string>, maxThreads?: number): string[] {
  // dash and bash give this limit different letters.
  const limits = maxThreads ? `ulimit -c 0; { ulimit -u ${maxThreads} || ulimit -p ${maxThreads}; } 2>/dev/null\n` : "";
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return ["/usr/bin/env", "-i", ...settings, "/bin/sh", "-c", limits + ENTRY, "sh", ...argv];
}

/** `entry` with the kernel's backstop for the process limit. That one counts threads, so it is set well above. */
export function confinedEntry({ argv, toolchain, limits }: SandboxCommand): string[] {
  return entry(argv, toolchain.env, Math.max(4096, Math.ceil(limits.processes * 16)));
}
