import { userInfo } from "node:os";

/** The name that the record gives whoever runs this command. It is stated, not proved. */
export function currentUser(): string {
  const stated = process.env.CLEANROOM_USER?.trim();
  if (stated) return stated;
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in the password file.
    return `uid-${process.getuid?.()}`;
  }
}
