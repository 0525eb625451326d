import { lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { headAndTail, shellLine } from "../../support/text.js";
import { hasRealFolders, readRegularFile } from "../../wall/safe-files.js";
import type { ScriptKit } from "../languages/kit.js";
import type { Place } from "../place.js";

const MOST_REPORT_BYTES = 256 * 1024 * 1024;
/** With this exit code, shell code says that what it printed is the whole obstacle. */
export const LACKS_A_TOOL = 69;

/** The argv that runs shell code, and then `argv`, from the scratch. */
export function knowing(counted: string, code: string, argv: string[] = []): string[] {
  return ["/bin/sh", "-c", `export counted="$(pwd -P)"/${shellLine([basename(counted)])}\n${code}`, "sh", ...argv];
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
    hasRealFolders(place.scratch, join(counted, "report")) &&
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

/** Shell code that fills `$counted` with a copy of a build. */
export function copying(built: string): string {
  return `cp -Rp ${shellLine([`${built}/.`])} "$counted"; chmod -R u+w "$counted"`;
}

/** Shell code that puts a stand-in for a tool into `$counted/bin`. Its `code` knows the tool as `$real`. */
export function standIn(tool: string, code: string): string {
  // A tool may lie elsewhere at each start of the sandbox.
  const text = ["#!/bin/sh", `real=$(PATH=$CLEANROOM_PATH; command -v ${tool}) || exit 127`, code];
  return `mkdir -p "$counted/bin"
printf '%s\\n' ${shellLine(text)} >"$counted/bin/${tool}"
chmod +x "$counted/bin/${tool}"`;
}

export const WITH_STAND_INS = 'export CLEANROOM_PATH="$PATH" PATH="$counted/bin:$PATH"';

/** The kit, compiling with the stand-ins. `first` is shell code that knows a batch's folder as `$batch`. */
export function withStandIns(kit: ScriptKit, first = ""): ScriptKit {
  const compile: ScriptKit["compile"] = (folder, numbers) =>
    `${WITH_STAND_INS}\nbatch=${shellLine([folder])}\n${first}\n${kit.compile(folder, numbers)}`;
  return { ...kit, compile };
}

/** The files that are `wanted`, as paths from `folder`. Nothing is looked for under a path that is `skipped`. */
export function filesUnder(folder: string, wanted: RegExp, skipped: RegExp, below = ""): string[] {
  try {
    return readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
      const path = join(below, entry.name);
      if (entry.name.startsWith(".") || skipped.test(path)) return [];
      if (entry.isDirectory()) return filesUnder(folder, wanted, skipped, path);
      return wanted.test(path) ? path : [];
    });
  } catch {
    return [];
  }
}
