import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import type { Run } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { sha256 } from "../support/hash.js";
import { replaceFile } from "../support/replace-file.js";
import { REFS, sessionFolder } from "../task/layout.js";
import { readRegularFile, settleFile, stageBytes } from "../wall/safe-files.js";
import { changeFile, hashIn, readCode } from "./tree.js";

/** Keeps bytes by their hash, so that `restoreFiles` can bring them back. */
export function keepBlob(run: Run, bytes: Buffer): void {
  const file = blobFile(run, sha256(bytes));
  mkdirSync(dirname(file), { recursive: true });
  if (!existsSync(file)) replaceFile(file, bytes);
}

/** Sets files back to kept bytes. The disk follows in `finishWrites`, once the run is saved. */
export function restoreFiles(run: Run, tree: CodeTree, wanted: Record<string, string | null>): void {
  for (const [path, after] of Object.entries(wanted)) {
    const before = hashIn(tree, path);
    if (before) keepBlob(run, readCode(run, tree, path));
    tree.restoring[path] = { before, after };
    changeFile(tree, path, after);
  }
  run.put(REFS.codeTree, tree);
}

/** Brings the disk up to what is published: the open session's last write, and any restoring. */
export function finishWrites(run: Run): void {
  const { implementation } = run.roots;
  const open = run.state.progress.session;
  const last = open && transcriptOf(run.task, open.session_id).entries.at(-1);
  if (open && last?.type === "result" && last.write) {
    const [mount, ...names] = last.write.path.split("/");
    const out = join(run.task.store.pathOf(sessionFolder(open.session_id)), "out");
    settleFile(mount === "code" ? implementation : out, names.join("/"), last.write);
  }

  const tree = run.find(REFS.codeTree);
  if (!tree || Object.keys(tree.restoring).length === 0) return;
  for (const [path, change] of Object.entries(tree.restoring)) {
    if (change.after) stageBytes(join(implementation, path), readFileSync(blobFile(run, change.after)));
    settleFile(implementation, path, change);
  }
  run.put(REFS.codeTree, { ...tree, restoring: {} });
  run.save();
}

export function readBlob(run: Run, hash: string): Buffer | undefined {
  return readRegularFile(blobFile(run, hash));
}

function blobFile(run: Run, hash: string): string {
  return join(run.roots.contaminated, "blobs", hash);
}
