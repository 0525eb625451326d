import { lstatSync } from "node:fs";
import { join } from "node:path";
import { headAndTail, shellLine } from "../../support/text.js";
import { hasRealFolders, readRegularFile } from "../../wall/safe-files.js";
import type { Place } from "./coverage.js";

const MOST_REPORT_BYTES = 256 * 1024 * 1024;
/** With this exit code, shell code says that what it printed is the whole obstacle. */
export const LACKS_A_TOOL = 69;

/** The argv that runs shell code, and then `argv`, from the scratch. */
export function knowing(counted: string, code: string, argv: string[] = []): string[] {
  return ["/bin/sh", "-c", `counted=$(pwd -P)/${shellLine([counted])}\n${code}`, "sh", ...argv];
}

/** Runs shell code that knows `$counted`, up to its first failure. Undefined: it had none. */
export async function obstacleTo(place: Place, counted: string, code: string) {
  const { exitCode, output, timedOut } = await place.execute(knowing(counted, `set -e\n${code}`));
  if (exitCode === 0) return undefined;
  if (exitCode === LACKS_A_TOOL) return { obstacle: headAndTail(output.trim(), 600) };
  return { obstacle: `Its coverage tool ${timedOut ? "ran out of time" : "failed"}: ${output.trim().slice(-600)}` };
}

/** What shell code prints, which may be too much for a command's output. The code under test could have changed it. */
export async function reportOf(place: Place, counted: string, code: string): Promise<string | { obstacle: string }> {
  const failed = await obstacleTo(place, counted, `rm -rf "$counted/report"\nexec >"$counted/report"\n${code}`);
  if (failed) return failed;
  const path = join(place.scratch, counted, "report");
  const isSound =
    hasRealFolders(place.scratch, `${counted}/report`) &&
    (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0) <= MOST_REPORT_BYTES;
  return (isSound ? readRegularFile(path)?.toString() : undefined) ?? { obstacle: "Its coverage cannot be read." };
}

/** Whether a line, or a part of one, holds more than brackets and a comment. */
export function holdsCode(text: string): boolean {
  return !/^[\s(){}[\];,]*(else[\s{]*)?(\/\/.*|\/\*.*\*\/\s*)?$/.test(text.trimEnd());
}

/** The lines of a library's file, from the first at 1. */
export function linesIn(folder: string, file: string): string[] {
  return ["", ...(readRegularFile(join(folder, file))?.toString().split("\n") ?? [])];
}
