import { confirm, isCancel, text } from "@clack/prompts";
import { EXIT, UserError } from "../support/errors.js";
import { printable } from "../support/text.js";

interface TextQuestion {
  message: string;
  /** What Enter alone answers. Without it, an answer is needed. */
  fallback?: string;
  /** Throws a UserError to have the answer corrected. */
  check?(answer: string): unknown;
}

/** The trimmed answer. Ctrl-C throws. */
export async function askText({ message, fallback, check }: TextQuestion): Promise<string> {
  const meant = (typed = "") => typed.trim() || fallback;
  const typed = await text({
    message: printable(message),
    placeholder: fallback && printable(fallback),
    defaultValue: fallback && printable(fallback),
    validate(value) {
      const answer = meant(value);
      if (answer === undefined) return "An answer is needed.";
      const refusal = refusalOf(() => check?.(answer));
      return refusal && printable(`${refusal.message} ${refusal.remedy}`);
    },
  });
  if (isCancel(typed)) throw cancelled();
  return meant(typed) ?? "";
}

export async function askYesNo(message: string, initialValue: boolean): Promise<boolean> {
  const answer = await confirm({ message: printable(message), initialValue });
  if (isCancel(answer)) throw cancelled();
  return answer;
}

export function refusalOf(check: () => unknown): UserError | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

export function cancelled(): UserError {
  return new UserError("CANCELLED", "Cancelled. Nothing was written.", {
    remedy: "Run the command again to begin anew.",
    exit: EXIT.interrupted,
  });
}
