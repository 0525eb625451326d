import { userInfo } from "node:os";
import { UserError } from "./errors.js";

const MAX_NAME_CHARS = 120;

/** The name that the record gives whoever runs this command. It is stated, not proved. */
export function currentUser(): string {
  const stated = statedUser();
  if (stated) return stated;
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in the password file.
    return `uid-${process.getuid?.()}`;
  }
}

export function statedUser(): string | undefined {
  const stated = process.env.CLEANROOM_USER?.trim();
  return stated ? personName(stated) : undefined;
}

/** A name as the record keeps it. */
export function personName(typed: string): string {
  const name = typed.normalize("NFC").trim();
  if (name && name.length <= MAX_NAME_CHARS && !/[\p{Cc}\u200b\u202a-\u202e\u2066-\u2069]/u.test(name)) return name;
  throw new UserError("BAD_NAME", `${JSON.stringify(typed.slice(0, MAX_NAME_CHARS))} will not do as a person's name.`, {
    remedy: `Give one line of at most ${MAX_NAME_CHARS} characters, none of them invisible.`,
  });
}

/** Equal for two spellings of one name. */
export function identityOf(name: string): string {
  return name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
}
