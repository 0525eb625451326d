import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import { type LaneTransaction, outsideLanes, type Work } from "../engine/snapshot.js";
import { sha256 } from "../support/hash.js";
import { removeTree } from "../support/remove-tree.js";
import { laneRef, REFS } from "../task/layout.js";
import { readRegularFile } from "../wall/safe-files.js";
import { mergeFile } from "./merge-file.js";
import { isExecutable } from "./on-disk.js";
import { isUnder } from "./ownership.js";
import { workspaceOf } from "./places.js";
import { keepBlob, readBlob, restoreFiles } from "./restore.js";
import { mergeSkeleton, skeletonOf } from "./skeleton.js";
import { currentTree, hashIn, putTree, readCode } from "./tree.js";

/** Gives the lane the code that has landed, with its own changes on top. Returns the paths where the two conflict. */
export function catchUp(tx: LaneTransaction, usersOwn: string[]): string[] {
  const landed = currentTree(outsideLanes(tx));
  if (!tx.find(workspaceOf(tx).tree)) checkOut(tx, landed);
  mergeSkeleton(tx);

  const tree = currentTree(tx);
  const base = baseOf(tree);
  const wanted: Record<string, string | null> = {};
  const conflicts: string[] = [];
  for (const path of Object.keys({ ...base, ...landed.files })) {
    const [before, ours, theirs] = [base[path] ?? null, hashIn(tree, path), hashIn(landed, path)];
    if (theirs === before || theirs === ours) continue;
    const bytes = theirs ? readCode(outsideLanes(tx), landed, path) : undefined;
    if (bytes) keepBlob(tx, bytes);
    wanted[path] = theirs;
    if (ours === before) continue;
    // Nothing of a masked file may be merged into one that a builder sees.
    const merged =
      ours && bytes && !landed.masked.includes(path)
        ? mergeFile(before ? readBlob(tx, before) : undefined, readCode(tx, tree, path), bytes)
        : undefined;
    if (merged) keepBlob(tx, merged.bytes);
    wanted[path] = merged ? sha256(merged.bytes) : (theirs ?? ours);
    if (!merged?.clean) conflicts.push(path);
  }
  // One cannot be a file where the other is a folder.
  const arrived = Object.keys(wanted).filter((path) => wanted[path]);
  for (const path of Object.keys(tree.uncommitted).filter((own) => hashIn(tree, own) && !(own in wanted))) {
    if (!arrived.some((other) => isUnder(other, path) || isUnder(path, other))) continue;
    wanted[path] = null;
    conflicts.push(path);
  }

  const ownMasked = tree.masked.filter((path) => Object.hasOwn(tree.uncommitted, path));
  restoreFiles(tx, tree, wanted);
  putTree(tx, {
    ...tree,
    uncommitted: changesFrom(landed, tree),
    masked: [...new Set([...landed.masked, ...ownMasked])],
    protected: usersOwn,
    accepted: { ...landed.accepted, ...tree.accepted },
  });
  return conflicts;
}

/** No state names the folder yet, so a copy that a crash cuts short is simply made again. */
export function checkOut(tx: LaneTransaction, tree: CodeTree): void {
  const { root } = workspaceOf(tx);
  removeTree(root);
  mkdirSync(root, { recursive: true });
  for (const path of Object.keys(tree.files)) {
    const bytes = readRegularFile(join(tx.roots.implementation, path));
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (bytes)
      writeFileSync(join(root, path), bytes, { mode: isExecutable(tx.roots.implementation, path) ? 0o777 : 0o666 });
  }
  putTree(tx, { ...tree, restoring: {} });
}

/** Whether the implementation has changed since the lane last caught up with it. */
export function isBehind(work: Work): boolean {
  const [base, { files }] = [baseOf(currentTree(work)), currentTree(outsideLanes(work))];
  return Object.keys({ ...base, ...files }).some((path) => base[path] !== files[path]);
}

/** Makes the lane's tree and skeleton the implementation's. It must not be behind. */
export function land(tx: LaneTransaction): void {
  const [own, whole] = [currentTree(tx), outsideLanes(tx)];
  const tree = currentTree(whole);
  const changed = Object.keys(own.uncommitted);
  for (const path of changed) if (hashIn(own, path)) keepBlob(tx, readCode(tx, own, path));
  restoreFiles(whole, tree, Object.fromEntries(changed.map((path) => [path, hashIn(own, path)])));
  putTree(whole, { ...tree, uncommitted: {}, masked: own.masked, accepted: own.accepted });
  mergeSkeleton(tx);
  tx.put(REFS.skeleton, skeletonOf(tx));
  dropWorkspace(tx);
}

/** The folder follows in `finishWrites`. */
export function dropWorkspace(tx: LaneTransaction): void {
  tx.remove(workspaceOf(tx).tree);
  for (const side of ["clean", "contaminated"] as const) tx.remove(laneRef(side, tx.lane.unit_id, "skeleton-manifest"));
}

/** The files as they were before the lane's own changes. */
function baseOf({ files, uncommitted }: CodeTree): Record<string, string | undefined> {
  const base: Record<string, string | undefined> = Object.assign(Object.create(null), files);
  for (const [path, before] of Object.entries(uncommitted)) base[path] = before ?? undefined;
  return base;
}

function changesFrom(base: CodeTree, tree: CodeTree): CodeTree["uncommitted"] {
  const paths = Object.keys({ ...tree.uncommitted, ...base.files, ...tree.files });
  return Object.fromEntries(
    paths.filter((path) => hashIn(base, path) !== hashIn(tree, path)).map((path) => [path, hashIn(base, path)]),
  );
}
