import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import { laneOf, type Snapshot, seenFrom, stationOf, type Transaction } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import type { Engine } from "../engine/transaction.js";
import { writesOf } from "../session/transcript.js";
import { sha256 } from "../support/hash.js";
import { removeTree } from "../support/remove-tree.js";
import { replaceFile } from "../support/replace-file.js";
import { sessionFolder } from "../task/layout.js";
import { readRegularFile, settleFile, stageBytes } from "../wall/safe-files.js";
import { laneFolder, workspaceOf } from "./places.js";
import { changeFile, hashIn, putTree } from "./tree.js";

/** Keeps bytes by their hash, so that `restoreFiles` can bring them back. */
export function keepBlob(view: Snapshot, bytes: Buffer): void {
  const file = blobFile(view, sha256(bytes));
  mkdirSync(dirname(file), { recursive: true });
  if (!existsSync(file)) replaceFile(file, bytes);
}

/** Sets files back to kept bytes. The disk follows in `finishWrites`, once the transaction is published. */
export function restoreFiles(tx: Transaction, tree: CodeTree, wanted: Record<string, string | null>): void {
  for (const [path, after] of Object.entries(wanted)) {
    const before = hashIn(tree, path);
    const bytes = before && readRegularFile(join(workspaceOf(tx).root, path));
    if (bytes) keepBlob(tx, bytes);
    tree.restoring[path] = { before, after };
    changeFile(tree, path, after);
  }
  putTree(tx, tree);
}

/** Brings the disk up to what is published: the restoring of each tree, and the removal of what has landed. */
export function finishWrites(engine: Engine): void {
  const { task, state } = engine.snapshot;
  for (const unitId of [null, ...state.progress.lanes.map(({ unit_id }) => unit_id)]) {
    const view = seenFrom(engine.snapshot, unitId);
    const { root, tree: ref } = workspaceOf(view);
    const tree = view.find(ref);
    if (!tree && unitId && existsSync(root)) removeTree(root);
    if (!tree || Object.keys(tree.restoring).length === 0) continue;
    // Removals come first, since a folder may take a file's place.
    for (const [path, change] of Object.entries(tree.restoring).sort(
      ([, a], [, b]) => Number(!b.after) - Number(!a.after),
    )) {
      if (change.after) stageBytes(join(root, path), readFileSync(blobFile(view, change.after)));
      settleFile(root, path, change);
    }
    engine.transact((tx) => tx.put(ref, { ...tree, restoring: {} }));
  }
  for (const unitId of existsSync(laneFolder(task)) ? readdirSync(laneFolder(task)) : []) {
    if (!laneOf(state, unitId)) removeTree(laneFolder(task, unitId));
  }
}

/** A crash may have come between a write's result and its effect. The caller holds the session's lock. */
export function finishLastWrite(view: Snapshot, code = workspaceOf(view).root): void {
  const open = stationOf(view).session;
  const last = open && transcriptOf(view.task, open.session_id).entries.at(-1);
  if (!open || last?.type !== "result") return;
  const out = join(view.task.store.pathOf(sessionFolder(open.session_id)), "out");
  for (const write of writesOf(last)) {
    const [mount, ...names] = write.path.split("/");
    const kept = write.kept && write.after ? readBlob(view, write.after) : undefined;
    settleFile(mount === "code" ? code : out, names.join("/"), write, kept);
  }
}

export function readBlob(view: Snapshot, hash: string): Buffer | undefined {
  return readRegularFile(blobFile(view, hash));
}

function blobFile(view: Snapshot, hash: string): string {
  return join(view.roots.contaminated, "blobs", hash);
}
