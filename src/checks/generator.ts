import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import type { Work } from "../engine/snapshot.js";
import { categoryOf } from "../source/files.js";
import { decodeText } from "../support/encoding.js";
import { removeTree } from "../support/remove-tree.js";
import { headAndTail } from "../support/text.js";
import type { Mount } from "../wall/mounts.js";
import { hasRealFolders, readRegularFile } from "../wall/safe-files.js";
import { isExecutable } from "../workspace/on-disk.js";
import { workspaceOf } from "../workspace/places.js";
import { readCode, visibleFiles } from "../workspace/tree.js";
import { refuseLeak } from "./verification.js";

const MAX_MEGABYTES = { each: 20, all: 50 };
const OUTPUT_CHARS = 4000;

interface Order {
  command: string[];
  /** Relative to the code. */
  outputs: string[];
  data: Mount[];
}

/** A generator is not given tests and docs, which may hold the cases and are not scanned for them. */
export function isScanned(path: string): boolean {
  return !["test", "doc", "licence"].includes(categoryOf(path));
}

/** Runs it in the builders' sandbox, without `spec/`, on a fresh copy of the code that lacks its outputs. */
export async function runGenerator(
  work: Work,
  tree: CodeTree,
  { command, outputs, data }: Order,
): Promise<{ printed: string; files: Buffer[] } | { failure: string }> {
  const { root, scratch } = workspaceOf(work);
  const folder = join(scratch, "generator");
  removeTree(folder);
  try {
    for (const path of Object.keys(visibleFiles(tree)).filter(isScanned)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      const mode = isExecutable(root, path) ? 0o777 : 0o666;
      if (!outputs.includes(path)) writeFileSync(join(folder, path), readCode(work, tree, path), { mode });
    }
    for (const path of outputs) mkdirSync(dirname(join(folder, path)), { recursive: true });
    const { exitCode, output, timedOut } = await work.commands.execute(command, folder, undefined, false, data);
    const files =
      exitCode === 0 ? collect(folder, outputs) : `The generator ${timedOut ? "ran out of time" : "failed"}.`;
    refuseLeak(work, output, typeof files === "string" ? [] : files.map((bytes) => decodeText(bytes)?.text ?? ""));
    const printed = headAndTail(output, OUTPUT_CHARS);
    return typeof files === "string" ? { failure: `${files} Nothing was copied.\n${printed}` } : { printed, files };
  } finally {
    removeTree(folder);
  }
}

/** The files' bytes, or what is wrong with one. */
function collect(folder: string, outputs: string[]): Buffer[] | string {
  const files: Buffer[] = [];
  let room = MAX_MEGABYTES.all * 1e6;
  for (const path of outputs) {
    const missing = `It left no regular file with content at ${path}.`;
    const size = sizeOf(folder, path);
    room -= size;
    if (size > MAX_MEGABYTES.each * 1e6 || room < 0)
      return `${path} is too large: a file may have ${MAX_MEGABYTES.each} MB, and all ${MAX_MEGABYTES.all} MB.`;
    const bytes = size > 0 && readRegularFile(join(folder, path));
    if (!bytes) return missing;
    files.push(bytes);
  }
  return files;
}

/** Zero for what lies behind a link, or in a folder that the generator has closed. */
function sizeOf(folder: string, path: string): number {
  try {
    return hasRealFolders(folder, path) ? lstatSync(join(folder, path)).size : 0;
  } catch {
    return 0;
  }
}
