import { spawnSync } from "node:child_process";
import { lstatSync } from "node:fs";
import { RelativePath } from "../artifacts/common.js";
import type { CodeTree } from "../artifacts/progress.js";
import { FileHashes } from "../wall/file-hashes.js";
import { STAGING_NAME } from "../wall/safe-files.js";
import { gitEnvironment, HARMLESS, LIST_FILES } from "./git-settings.js";
import { hashIn } from "./tree.js";

/** What tools leave in a project, even where no `.gitignore` says so. */
export const LITTER = /(^|\/)(node_modules|__pycache__|\.venv|\.pytest_cache|\.DS_Store)(\/|$)/;

/** The files that differ from the tree, with their hashes on disk. `listed` is what git sees in the folder. */
export function editsIn(folder: string, tree: CodeTree, listed: string[], hashes = new FileHashes()) {
  const added = listed
    .filter((path) => !Object.hasOwn(tree.files, path))
    .filter((path) => RelativePath.safeParse(path).success && !LITTER.test(path) && !path.endsWith(STAGING_NAME));
  const edits = new Map<string, string | null>();
  for (const path of [...added, ...Object.keys(tree.files)].sort()) {
    const hash = hashes.of(`${folder}/${path}`) ?? null;
    if (hash !== hashIn(tree, path)) edits.set(path, hash);
  }
  return edits;
}

/** As `Git.files`, for a look that does not wait. Undefined when git cannot say. */
export function peekFiles(folder: string): string[] | undefined {
  const options = { cwd: folder, env: gitEnvironment(), encoding: "utf8", maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync("git", [...HARMLESS, ...LIST_FILES], options);
  return status === 0 ? stdout.split("\0").filter(Boolean) : undefined;
}

export function isExecutable(folder: string, path: string): boolean {
  return ((lstatSync(`${folder}/${path}`, { throwIfNoEntry: false })?.mode ?? 0) & 0o100) !== 0;
}
