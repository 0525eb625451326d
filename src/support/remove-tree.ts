import { chmodSync, lstatSync, readdirSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";

/** Also what a command made read-only, as Go does with its caches. No link is followed. */
export function removeTree(path: string): void {
  for (const entry of makeWritable(path) ? readdirSync(path, { withFileTypes: true }) : []) {
    // A name that is not UTF-8 cannot be reached through a string, and is left to `rmSync`.
    const plain = entry.isFile() && !entry.name.includes("\uFFFD");
    (plain ? unlinkSync : removeTree)(join(path, entry.name));
  }
  rmSync(path, { recursive: true, force: true });
}

/** False for anything but a real folder. */
export function makeWritable(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
  return true;
}
