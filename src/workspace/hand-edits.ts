import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { RelativePath } from "../artifacts/common.js";
import type { CodeTree } from "../artifacts/progress.js";
import type { Run } from "../engine/snapshot.js";
import { holdForPerson } from "../engine/units.js";
import { LEAK_CHECK_LIMITS } from "../source/limits.js";
import { textsIn } from "../source/texts-in.js";
import { sha256 } from "../support/hash.js";
import { someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { CopyFinder } from "../wall/copies.js";
import { isBlocking } from "../wall/gate.js";
import { Git } from "./git.js";
import { editsIn, isExecutable } from "./on-disk.js";
import { currentTree, foldWrites, hashIn, readCode } from "./tree.js";

/** Holds the run when the disk differs from the tree. What is there before the first plan is simply taken in. */
export async function hasHandEdits(run: Run): Promise<boolean> {
  if (!run.find(REFS.codeTree)) {
    mkdirSync(run.roots.implementation, { recursive: true });
    await new Git(run.roots.implementation).ensure(run.goal.end_goal.destination_kind !== "new-project");
    await adoptEdits(run);
    run.save();
  }
  const edits = [...(await handEdits(run)).keys()];
  if (edits.length === 0) return false;
  holdForPerson(
    run,
    "approval-needed",
    `The implementation was edited outside cleanroom: ${someOf(edits)}.`,
    "code-edits",
  );
  return true;
}

/** The files that differ from the tree, with their hashes on disk. Ignored files and links are no part of it. */
export async function handEdits(run: Run): Promise<Map<string, string | null>> {
  const { implementation } = run.roots;
  return editsIn(implementation, currentTree(run), await new Git(implementation).files(), run.codeHashes);
}

/** Takes in what a person put there. Each file passes the gate, or is masked from clean roles and their commands. */
export async function adoptEdits(run: Run): Promise<void> {
  foldWrites(run);
  const edits = await handEdits(run);
  const tree = currentTree(run);
  for (const [path, hash] of edits) {
    if (hash === null) delete tree.files[path];
    else tree.files[path] = hash;
  }
  const present = [...edits].flatMap(([path, hash]) => (hash ? [path] : []));
  const masked = toMask(run, tree, present);
  tree.masked = [...tree.masked.filter((path) => !edits.has(path)), ...masked];
  // A builder's session may be open, and must not build on these edits and have them committed.
  if (run.config.pipeline.commit) tree.protected = await dirtyFiles(run, tree);
  run.put(REFS.codeTree, tree);
  const executable = present.filter((path) => isExecutable(run.roots.implementation, path));
  if (edits.size > 0) run.emit({ type: "code.adopted", paths: [...edits.keys()], masked, executable });
}

/** Those of a person's files that match the original. A file's name is shown to clean roles too, so it counts. */
export function toMask(run: Run, tree: CodeTree, paths: string[]): string[] {
  const copies = new CopyFinder(run.read(REFS.index), run.goal.blocklist);
  const { gate } = run.wall;
  const matches = (path: string) => {
    const { texts, scraps } = textsIn(path, readCode(run, tree, path), LEAK_CHECK_LIMITS.max_file_bytes);
    return [{ path, text: path }, ...texts, ...scraps].some((part) => gate.code(part.path, part.text).some(isBlocking));
  };
  return paths.filter((path) => copies.isVendored(path) || matches(path));
}

/** The files whose state in the work tree is the user's own, uncommitted work. */
export async function dirtyFiles(run: Run, tree: CodeTree): Promise<string[]> {
  const committed = await new Git(run.roots.implementation).committed();
  const differs = (path: string) => {
    const id = committed.get(path);
    if (!id) return true;
    if (run.blobHashes.get(id) === hashIn(tree, path)) return false;
    const bytes = readCode(run, tree, path);
    // A checkout may have turned the line ends of the commit into CRLF.
    const forms = [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")];
    const blobId = (form: Buffer) =>
      createHash(id.length === 40 ? "sha1" : "sha256")
        .update(`blob ${form.length}\0`)
        .update(form)
        .digest("hex");
    if (!forms.some((form) => blobId(form) === id)) return true;
    run.blobHashes.set(id, sha256(bytes));
    return false;
  };
  const isGone = (path: string) => !existsSync(`${run.roots.implementation}/${path}`);
  const deleted = [...committed.keys()].filter(
    (path) => hashIn(tree, path) === null && RelativePath.safeParse(path).success && isGone(path),
  );
  const isUsers = (path: string) => !Object.hasOwn(tree.uncommitted, path);
  return [...Object.keys(tree.files).filter((path) => isUsers(path) && differs(path)), ...deleted.filter(isUsers)];
}
