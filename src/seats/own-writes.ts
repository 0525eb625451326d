import { rmSync, writeFileSync } from "node:fs";
import { callFromOutside, type Session } from "../session/session.js";
import { decodeText } from "../support/encoding.js";
import { hookIdOf, takeNotedWrites } from "../wall/hook/registry.js";
import { readRegularFile } from "../wall/safe-files.js";

interface OwnWrite {
  path: string;
  /** Undefined: the file was deleted. */
  after: Buffer | undefined;
}

/** Undoes what an agent wrote with its own tools under the hook, so that the seat can do it again on the record. */
export function withdrawOwnWrites(token: string): OwnWrite[] {
  return takeNotedWrites(hookIdOf(token)).flatMap(({ path, file, before }) => {
    const after = readRegularFile(file);
    if (before && after ? before.equals(after) : before === after) return [];
    if (before) writeFileSync(file, before);
    else rmSync(file);
    return { path, after };
  });
}

/** Returns a line for each write that the seat refuses. */
export async function repeatInSeat(session: Session, writes: OwnWrite[]): Promise<string[]> {
  const undone: string[] = [];
  for (const { path, after } of writes) {
    const content = after && (decodeText(after)?.text ?? after.toString());
    const { outcome, text } = await callFromOutside(
      session,
      after ? "write_file" : "delete_file",
      JSON.stringify({ path, content }),
    );
    if (outcome !== "ok") undone.push(`[Your own change to ${path} was undone. ${text}]`);
  }
  return undone;
}
