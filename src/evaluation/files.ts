import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { decodeText } from "../support/encoding.js";
import { systemCode } from "../support/errors.js";
import { readRegularFile } from "../wall/safe-files.js";
import { LITTER } from "../workspace/on-disk.js";

const MAX_TEXT_BYTES = 2_000_000;

/** The files and links below `root`, without `.git` and what tools leave behind. No link is followed. */
export function filesBelow(root: string, folder = ""): string[] {
  return entriesOf(join(root, folder)).flatMap((entry) => {
    const path = folder + entry.name;
    if (entry.name === ".git" || LITTER.test(path)) return [];
    return entry.isDirectory() ? filesBelow(root, `${path}/`) : path;
  });
}

/** By path. What is binary or huge is left out. */
export function textsBelow(root: string, paths = filesBelow(root)): Map<string, string> {
  const texts = paths.flatMap((path) => {
    const size = lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0;
    const bytes = size <= MAX_TEXT_BYTES ? readRegularFile(join(root, path)) : undefined;
    const text = bytes && decodeText(bytes)?.text;
    return text === undefined ? [] : [[path, text] as const];
  });
  return new Map(texts);
}

/** A test of paths against gitignore-style patterns. */
export function matcher(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ allowRelativePaths: true }).add(patterns.map((pattern) => pattern.replace(/^\.\//, "/")));
  return (path) => rules.ignores(path);
}

/** A command may have locked or removed the folder. */
function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    if (systemCode(error)) return [];
    throw error;
  }
}
