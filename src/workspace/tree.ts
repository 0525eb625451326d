import { join } from "node:path";
import type { CodeTree, OpenSession } from "../artifacts/progress.js";
import { type Snapshot, stationOf, type Transaction } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { decodeText } from "../support/encoding.js";
import { EXIT, UserError } from "../support/errors.js";
import { digestOf, sha256 } from "../support/hash.js";
import type { Task } from "../task/task.js";
import { readRegularFile } from "../wall/safe-files.js";
import { workspaceOf } from "./places.js";

const EMPTY: CodeTree = { files: {}, masked: [], uncommitted: {}, protected: [], accepted: {}, restoring: {} };

/** The code as it should be now: the stored tree, with the open session's writes. */
export function currentTree(view: Snapshot): CodeTree {
  return withOpenWrites(view.task, view.find(workspaceOf(view).tree) ?? EMPTY, stationOf(view).session);
}

export function withOpenWrites(task: Task, stored: CodeTree, open: OpenSession | null): CodeTree {
  const tree = { ...structuredClone({ ...stored, files: {} }), files: { ...stored.files } };
  const writes = open ? transcriptOf(task, open.session_id).writes.slice(open.writes_folded) : [];
  for (const { path, after } of writes) {
    if (path.startsWith("code/")) changeFile(tree, path.slice("code/".length), after);
  }
  return tree;
}

/** Notes in `tree` that a file now has this hash, or is gone, and is yet to be committed. */
export function changeFile(tree: CodeTree, path: string, hash: string | null): void {
  if (!Object.hasOwn(tree.uncommitted, path)) tree.uncommitted[path] = hashIn(tree, path);
  if (tree.uncommitted[path] === hash) delete tree.uncommitted[path];
  if (hash === null) delete tree.files[path];
  else tree.files[path] = hash;
}

export function hashIn({ files }: CodeTree, path: string): string | null {
  return (Object.hasOwn(files, path) && files[path]) || null;
}

export function foldWrites(tx: Transaction): void {
  const open = stationOf(tx).session;
  const written = open ? transcriptOf(tx.task, open.session_id).writes : [];
  if (written.some(({ path }) => path.startsWith("code/"))) putTree(tx, currentTree(tx));
  if (open) open.writes_folded = written.length;
}

export function visibleFiles({ files, masked }: CodeTree): Readonly<Record<string, string>> {
  if (masked.length === 0) return files;
  const hidden = new Set(masked);
  return Object.fromEntries(Object.entries(files).filter(([path]) => !hidden.has(path)));
}

/** What verification, screening and the commit are bound to. */
export function treeHash(tree: CodeTree): string {
  return digestOf(visibleFiles(tree));
}

/** A file's bytes, which must be those that the tree lists. */
export function readCode(view: Snapshot, tree: CodeTree, path: string): Buffer {
  const bytes = readRegularFile(join(workspaceOf(view).root, path));
  if (bytes && sha256(bytes) === hashIn(tree, path)) return bytes;
  throw new UserError("CODE_CHANGED", `${path} was changed by hand while a step was using it.`, {
    remedy: "Run `cleanroom resume`, which shows the change and asks whether to take it in.",
    exit: EXIT.stopped,
  });
}

/** Empty for a binary file. */
export function readCodeText(view: Snapshot, tree: CodeTree, path: string): string {
  return decodeText(readCode(view, tree, path))?.text ?? "";
}

export function putTree(tx: Transaction, tree: CodeTree): void {
  tx.put(workspaceOf(tx).tree, tree);
}
