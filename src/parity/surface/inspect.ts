import { copyFileSync, lstatSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { z } from "zod";
import { packagePath } from "../../support/paths.js";
import { makeWritable, removeTree } from "../../support/remove-tree.js";
import { readRegularFile } from "../../wall/safe-files.js";
import type { Subject } from "../subject.js";

const MOST_REPLY_BYTES = 64 * 1024 * 1024;

/**
 * Runs a program of `adapters/` in the subject's sandbox, with a file for its request and one for its replies.
 * The last reply counts. Without a sound one, `output` says what went wrong. It has standard output only `withStdout`.
 */
export async function inspect<T>(
  { scratch, execute }: Subject,
  file: string,
  request: object,
  shape: z.ZodType<T>,
  withStdout = false,
) {
  makeWritable(scratch);
  const folder = mkdtempSync(join(scratch, ".cleanroom-inspect-"));
  try {
    copyFileSync(packagePath("adapters", file), join(folder, file));
    writeFileSync(join(folder, "request"), JSON.stringify(request));
    const program = file.endsWith(".py") ? "python3" : "node";
    const stdout = withStdout ? "PYTHONUNBUFFERED=1" : ">/dev/null";
    const line = `${stdout} PYTHONHASHSEED=0 exec ${program} "$0/${file}" "$0/request" "$0/replies" </dev/null`;
    const { output, timedOut } = await execute(["sh", "-c", line, basename(folder)]);
    makeWritable(scratch);
    const reply = makeWritable(folder) && !timedOut ? lastReply(join(folder, "replies")) : undefined;
    return { output: timedOut ? "It timed out." : output, reply: shape.safeParse(reply).data };
  } finally {
    makeWritable(scratch);
    removeTree(folder);
  }
}

/** The code under test could write this file, or put anything in its place. */
function lastReply(path: string): unknown {
  if ((lstatSync(path, { throwIfNoEntry: false })?.size ?? 0) > MOST_REPLY_BYTES) return undefined;
  try {
    return JSON.parse(readRegularFile(path)?.toString().trimEnd().split("\n").at(-1) ?? "");
  } catch {
    return undefined;
  }
}
