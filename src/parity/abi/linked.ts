import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { makeWritable, removeTree } from "../../support/remove-tree.js";
import { hasRealFolders, readRegularFile } from "../../wall/safe-files.js";
import { SANITIZER_OPTIONS } from "../languages/c/compiler.js";
import { endOfLog } from "../languages/leavings.js";
import type { Subject } from "../subject.js";

/** Runs shell code that has the side's `linked` and `$built`, in a new folder with `files`. It leaves its text in `result`. */
export async function runLinked(
  { scratch, execute, library }: Subject,
  files: Record<string, string>,
  code: string,
): Promise<{ text: string } | { failure: string }> {
  makeWritable(scratch);
  const top = mkdtempSync(join(scratch, ".linked-"));
  const folder = basename(top);
  try {
    const run = [library?.scripts?.linking, SANITIZER_OPTIONS, `cd ${folder} || exit`, code].join("\n");
    for (const [name, text] of Object.entries({ ...files, "run.sh": run })) writeFileSync(join(top, name), text);
    const { exitCode, output } = await execute(["/bin/sh", `${folder}/run.sh`]);
    const isSound = exitCode === 0 && hasRealFolders(scratch, `${folder}/result`);
    const text = isSound ? readRegularFile(join(top, "result"))?.toString() : undefined;
    return text === undefined ? { failure: endOfLog(output) } : { text };
  } finally {
    removeTree(top);
  }
}

export function includesOf(headers: string[]): string {
  return headers.map((path) => `#include ${JSON.stringify(path)}\n`).join("");
}
