import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { restoreFiles } from "./restore.js";
import { currentTree, hashIn, readCode } from "./tree.js";

/** Copies what builders changed since the last commit to the quarantine, and takes those changes back. */
export function quarantineCode(tx: Transaction, folder: string, reason: string): void {
  const tree = currentTree(tx);
  const changed = Object.keys(tree.uncommitted);
  if (changed.length === 0) return;
  for (const path of changed.filter((path) => hashIn(tree, path))) {
    keepInQuarantine(tx, join(folder, "code", path), readCode(tx, tree, path));
  }
  restoreFiles(tx, tree, { ...tree.uncommitted });
  tx.emit({ type: "work.quarantined", folder: `quarantine/${folder}`, reason });
}

export function keepInQuarantine(view: Snapshot, path: string, content: string | Buffer): void {
  const file = join(view.roots.quarantine, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { flush: true });
}
