export const EXIT = { done: 0, failed: 1, usage: 2, stopped: 3, refused: 4, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A problem that the user can mend. It is shown as its cause and remedy, never with a stack trace. */
export class UserError extends Error {
  readonly code: string;
  readonly remedy: string;
  readonly exit: ExitCode;

  constructor(code: string, message: string, details: { remedy: string; exit?: ExitCode; cause?: unknown }) {
    super(message, { cause: details.cause });
    this.name = "UserError";
    this.code = code;
    this.remedy = details.remedy;
    this.exit = details.exit ?? EXIT.usage;
  }
}

/** The `ENOENT`-style code of a failed system call. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
