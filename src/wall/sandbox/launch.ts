import { INSIDE } from "./layout.js";
import type { SandboxCommand, SandboxLimits } from "./sandbox.js";

/** How a back end starts one command. The program runs `entry(...)` and ends when that does. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** The program's own environment, empty by default. */
  env?: NodeJS.ProcessEnv;
  /** Sent on file descriptor 3. */
  input?: string;
  /** Whether file descriptor 3 is to stay open for as long as the command may run. See `tethered`. */
  tether?: boolean;
  /** For a command that does not descend from the program: its first process, once there is one. */
  firstProcess?(): number | undefined;
  /** Whether the program's child is the first process of a PID namespace, whose end ends all the others. */
  ownsTree: boolean;
}

/** A back end. `stage` is an empty host folder that lasts as long as the command. */
export type Launcher = (command: SandboxCommand, stage: string) => Launch;

/** On the launch's standard error, this tells a command that failed from a sandbox that never came up. */
export const STARTED = "cleanroom:started";

/**
 * Shell code that becomes the program named after it, with an empty table of mounts: the table gives each bind's
 * host path. It lists only mounts that are both in a process's namespace and below its root, so the process moves to
 * a new namespace and keeps its root in the old one, which descriptor 8 keeps alive. Needs SYS_ADMIN and SYS_CHROOT.
 */
export const HIDE_MOUNTS = `exec 8</proc/self/ns/mnt 9</
exec unshare --mount --propagation unchanged --root /proc/self/fd/9 --wd ${INSIDE.code}`;

/**
 * The shell stays, to reap orphans and to spare the command the special signal rules of process 1. As process 1 it ends
 * the others before itself: the kernel would close descriptor 8 first, and they would run on while the mounts come apart.
 */
const ENTRY = `echo ${STARTED} >&2
command -v -- "$1" >/dev/null || { printf 'Program not found: %s\\n' "$1"; exit 127; }
(exec "$@" 2>&1 </dev/null 8<&- 9<&-)
status=$?
[ $$ != 1 ] || kill -9 -1 2>/dev/null
exit $status`;

/** Runs `argv` with just `env`, both streams on standard output. No argument is read as shell code. */
export function entry(argv: string[], env: Record<string, string>, maxThreads?: number): string[] {
  // dash and bash give this limit different letters.
  const limits = maxThreads ? `ulimit -c 0; { ulimit -u ${maxThreads} || ulimit -p ${maxThreads}; } 2>/dev/null\n` : "";
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return ["/usr/bin/env", "-i", ...settings, "/bin/sh", "-c", limits + ENTRY, "sh", ...argv];
}

/** `entry` with the kernel's backstop for the process limit. */
export function confinedEntry({ argv, toolchain, limits }: SandboxCommand): string[] {
  return entry(argv, toolchain.env, threadLimit(limits));
}

/** The kernel counts threads, so its limit is set well above the one on processes. */
export function threadLimit({ processes }: SandboxLimits): number {
  return Math.max(4096, Math.ceil(processes * 16));
}

/** Runs `argv`, and the shell code `stop` once the supervisor closes descriptor 3 or dies. There `$$` is `argv`'s process. */
export function tethered(stop: string, argv: string[]): Pick<Launch, "program" | "args" | "tether" | "ownsTree"> {
  const script = `{ read -r _ <&3; ${stop}; } >/dev/null 2>&1 &\nexec "$@" 3<&-`;
  return { program: "/bin/sh", args: ["-c", script, "sh", ...argv], tether: true, ownsTree: false };
}
