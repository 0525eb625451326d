export interface SandboxLimits {
  timeoutSeconds: number;
  memoryMb: number;
  processes: number;
}

/** The programs of one target stack, as they appear inside a sandbox. */
export interface Toolchain {
  /** Host folders, mounted read-only at neutral paths. */
  mounts: { host: string; inside: string }[];
  /** The whole environment of a command, `PATH` included. */
  env: Record<string, string>;
  /** The programs that a verification command may start with. */
  programs: string[];
  /** Shell scripts by program name, which come first on `PATH`. Paths in them are single-quoted. */
  launchers?: Record<string, string>;
}

export interface SandboxCommand {
  argv: string[];
  /** The one writable host folder. It is `/work/code` inside, and the command starts there. */
  scratch: string;
  /** Host folders by name, each read-only at `/work/<name>`. */
  readOnly: Record<string, string>;
  /** Host files and folders that must look empty, wherever a mount would show them. */
  hidden: string[];
  toolchain: Toolchain;
  limits: SandboxLimits;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** Null when a signal or a limit ended the command. */
  exitCode: number | null;
  /** Both streams, interleaved, at most 1 MB (its head and tail), with host paths rewritten to mount names. */
  output: string;
  timedOut: boolean;
}

export interface Sandbox {
  readonly backend: string;
  /** Resolves when the command's whole process tree has ended. Rejects with the signal's reason on abort. */
  run(command: SandboxCommand): Promise<CommandResult>;
}
