import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gitEnvironment, HARMLESS } from "./git-settings.js";

/** Longer than git's usual seven, so that a file which documents those is not taken for unresolved. */
const SIZE = 9;
const MARKER = new RegExp(`^(<{${SIZE}} landed|>{${SIZE}} yours)\\r?$`, "m");
const BOTH_ADDED = new RegExp(
  `^<{${SIZE}} landed\\r?\\n((?:(?!\\|{${SIZE}} )[^\\n]*\\n)*)\\|{${SIZE}} before\\r?\\n={${SIZE}}\\r?\\n([^]*?)^>{${SIZE}} yours\\r?\\n`,
  "gm",
);

export function hasConflictMarkers(text: string): boolean {
  return MARKER.test(text);
}

/**
 * Merges two changes to one file. Where both only added lines in one place, as units do to an entry file or a README,
 * both are kept, and the tests of the merged tree judge that. Any other overlap is left between markers.
 */
export function mergeFile(
  before: Buffer | undefined,
  yours: Buffer,
  landed: Buffer,
): { bytes: Buffer; clean: boolean } {
  const folder = mkdtempSync(join(tmpdir(), "cleanroom-merge-"));
  try {
    const sides = Object.entries({ landed, before: before ?? Buffer.of(), yours });
    for (const [name, bytes] of sides) writeFileSync(join(folder, name), bytes);
    const args = ["merge-file", "--stdout", "--diff3", `--marker-size=${SIZE}`, ...sides.map(([name]) => name)];
    const { status, stdout } = spawnSync("git", [...HARMLESS, ...args], {
      cwd: folder,
      env: gitEnvironment(),
      maxBuffer: Infinity,
    });
    // It exits with the number of conflicts, and above 127 for a file that is no text.
    if (status === null || status > 127) return { bytes: yours, clean: false };
    const text = before ? stdout.toString("latin1").replace(BOTH_ADDED, "$1$2") : stdout.toString("latin1");
    return { bytes: Buffer.from(text, "latin1"), clean: !hasConflictMarkers(text) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
