import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import type { Snapshot } from "../engine/snapshot.js";
import { removeTree } from "../support/remove-tree.js";
import { hashOfFile } from "../wall/safe-files.js";
import { workspaceOf } from "./places.js";
import { readCode, visibleFiles } from "./tree.js";

/**
 * Makes the sandbox's copy of the code match the tree, and returns its folder. What earlier commands built there stays.
 * They may have left links anywhere in it, so none is followed.
 */
export function syncScratch(view: Snapshot, tree: CodeTree): string {
  const folder = join(workspaceOf(view).scratch, "code");
  const listing = join(workspaceOf(view).scratch, "synced.txt");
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
    const bytes = readCode(view, tree, path);
    if (taken) removeTree(target);
    writeFileSync(target, bytes, { flag: "wx", mode: lstatSync(join(workspaceOf(view).root, path)).mode & 0o777 });
  }
  return folder;
}

export function removeScratch(view: Snapshot): void {
  removeTree(workspaceOf(view).scratch);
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
