import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { RelativePath } from "../artifacts/common.js";
import type { CodeTree } from "../artifacts/progress.js";
import { gateOf } from "../engine/sight.js";
import { outsideLanes, type Snapshot, type Transaction } from "../engine/snapshot.js";
import { LEAK_CHECK_LIMITS } from "../source/limits.js";
import { textsIn } from "../source/texts-in.js";
import { sha256 } from "../support/hash.js";
import { REFS } from "../task/layout.js";
import { CopyFinder } from "../wall/copies.js";
import { isBlocking } from "../wall/gate.js";
import { Git } from "./git.js";
import { editsIn, isExecutable } from "./on-disk.js";
import { workspaceOf } from "./places.js";
import { keepBlob } from "./restore.js";
import { changeFile, currentTree, foldWrites, hashIn, putTree, readCode } from "./tree.js";

/** Takes in what is in the implementation before the first plan. */
export async function openImplementation(view: Snapshot): Promise<(tx: Transaction) => void> {
  mkdirSync(view.roots.implementation, { recursive: true });
  await new Git(view.roots.implementation).ensure(view.goal.end_goal.destination_kind !== "new-project");
  const edits = await handEdits(view);
  return (tx) => adoptEdits(tx, edits);
}

/** The files that differ from the tree, with their hashes on disk. Ignored files and links are no part of it. */
export async function handEdits(view: Snapshot): Promise<Map<string, string | null>> {
  const { root, tree } = workspaceOf(view);
  if (view.lane && !view.find(tree)) return new Map();
  const listed = view.lane ? filesBelow(root) : await new Git(root).files();
  return editsIn(root, currentTree(view), listed, view.codeHashes);
}

function filesBelow(root: string): string[] {
  const entries = existsSync(root) ? readdirSync(root, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => relative(root, join(entry.parentPath, entry.name)));
}

/**
 * Takes in what a person put there. Each file passes the gate, or is masked from clean roles and their commands. In a
 * lane's folder the edits join the lane's work, and land with it.
 */
export function adoptEdits(tx: Transaction, edits: Map<string, string | null>): void {
  foldWrites(tx);
  const tree = currentTree(tx);
  const landed = tx.lane && currentTree(outsideLanes(tx));
  for (const [path, hash] of edits) {
    if (landed?.files[path]) keepBlob(tx, readCode(outsideLanes(tx), landed, path));
    changeFile(tree, path, hash);
  }
  if (!tx.lane) tree.uncommitted = {};
  const present = [...edits].flatMap(([path, hash]) => (hash ? [path] : []));
  const masked = toMask(tx, tree, present);
  putTree(tx, { ...tree, masked: [...tree.masked.filter((path) => !edits.has(path)), ...masked] });
  const executable = present.filter((path) => isExecutable(workspaceOf(tx).root, path));
  if (edits.size > 0) tx.emit({ type: "code.adopted", paths: [...edits.keys()], masked, executable });
}

/** Those of a person's files that match the original. A file's name is shown to clean roles too, so it counts. */
export function toMask(view: Snapshot, tree: CodeTree, paths: string[]): string[] {
  const copies = new CopyFinder(view.read(REFS.index), view.goal.blocklist);
  const gate = gateOf(view);
  const matches = (path: string) => {
    const { texts, scraps } = textsIn(path, readCode(view, tree, path), LEAK_CHECK_LIMITS.max_file_bytes);
    return [{ path, text: path }, ...texts, ...scraps].some((part) => gate.code(part.path, part.text).some(isBlocking));
  };
  return paths.filter((path) => copies.isVendored(path) || matches(path));
}

/** The files whose state in the work tree is the user's own, uncommitted work. */
export async function dirtyFiles(view: Snapshot, tree: CodeTree): Promise<string[]> {
  const committed = await new Git(view.roots.implementation).committed();
  const differs = (path: string) => {
    const id = committed.get(path);
    if (!id) return true;
    if (view.blobHashes.get(id) === hashIn(tree, path)) return false;
    const bytes = readCode(view, tree, path);
    // A checkout may have turned the line ends of the commit into CRLF.
    const forms = [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")];
    const blobId = (form: Buffer) =>
      createHash(id.length === 40 ? "sha1" : "sha256")
        .update(`blob ${form.length}\0`)
        .update(form)
        .digest("hex");
    if (!forms.some((form) => blobId(form) === id)) return true;
    view.blobHashes.set(id, sha256(bytes));
    return false;
  };
  const isGone = (path: string) => !existsSync(`${view.roots.implementation}/${path}`);
  const deleted = [...committed.keys()].filter(
    (path) => hashIn(tree, path) === null && RelativePath.safeParse(path).success && isGone(path),
  );
  const isUsers = (path: string) => !Object.hasOwn(tree.uncommitted, path);
  return [...Object.keys(tree.files).filter((path) => isUsers(path) && differs(path)), ...deleted.filter(isUsers)];
}

/** What no lane may change. Without commits, nothing of the user's could end up in one. */
export async function usersOwnFiles(view: Snapshot): Promise<string[]> {
  const whole = outsideLanes(view);
  return view.config.pipeline.commit ? dirtyFiles(whole, currentTree(whole)) : [];
}
