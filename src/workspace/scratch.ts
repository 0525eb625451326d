import { chmodSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import type { Run } from "../engine/snapshot.js";
import { removeTree } from "../support/remove-tree.js";
import { hashOfFile } from "../wall/safe-files.js";
import { readCode, visibleFiles } from "./tree.js";

function scratchFolder(run: Run): string {
  return join(run.task.dir, "scratch");
}

/**
 * Makes the sandbox's copy of the code match the tree, and returns its folder. What earlier commands built there stays.
 * They may have left links anywhere in it, so none is followed.
 */
export function syncScratch(run: Run, tree: CodeTree): string {
  const folder = join(scratchFolder(run), "code");
  const listing = join(scratchFolder(run), "synced.txt");
  const files = new Map(Object.entries(visibleFiles(tree)));
  mkdirSync(folder, { recursive: true });

  const earlier = existsSync(listing) ? readFileSync(listing, "utf8").split("\n").filter(Boolean) : [];
  writeFileSync(listing, [...files.keys()].join("\n"));
  for (const path of earlier.filter((path) => !files.has(path))) {
    clearFolder(folder, dirname(path));
    removeTree(join(folder, path));
  }
  for (const parent of new Set([...files.keys()].map(dirname))) clearFolder(folder, parent);
  for (const [path, hash] of files) {
    const target = join(folder, path);
    const taken = lstatSync(target, { throwIfNoEntry: false }) !== undefined;
    if (taken && hashOfFile(target) === hash) continue;
    const bytes = readCode(run, tree, path);
    if (taken) removeTree(target);
    writeFileSync(target, bytes, { flag: "wx", mode: lstatSync(join(run.roots.implementation, path)).mode & 0o777 });
  }
  return folder;
}

/** Lends `work` an empty folder that a sandbox may use. */
export async function inTrialFolder<T>(run: Run, work: (folder: string) => Promise<T>): Promise<T> {
  mkdirSync(scratchFolder(run), { recursive: true });
  const folder = mkdtempSync(join(scratchFolder(run), "trial-"));
  try {
    return await work(folder);
  } finally {
    removeTree(folder);
  }
}

export function removeScratch(run: Run): void {
  removeTree(scratchFolder(run));
}

/** Makes `path`, and each folder above it, a real and writable folder. */
function clearFolder(root: string, path: string): void {
  let folder = root;
  for (const name of ["", ...path.split("/")]) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) chmodSync(folder, 0o755);
    else {
      removeTree(folder);
      mkdirSync(folder);
    }
  }
}
