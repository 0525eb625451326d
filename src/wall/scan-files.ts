import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { categoryOf } from "../source/file-kinds.js";
import { readTextAt } from "../source/read.js";
import { isGap } from "../source/skipped.js";
import { walkRoots } from "../source/walk.js";
import { UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";

/** `file` leads there from where the user stands; `path` is inside the folder that they named. */
export type ScanFile = { file: string; path: string; text: string };
export type Unread = { file: string; reason: string };

/** `skipped` is left out by rule. `failed` should have been read. */
export type Files = { read: ScanFile[]; skipped: Unread[]; failed: Unread[] };

/** Reads the folders with no regard to `.gitignore`, or to what is vendored or generated: none of that may hide code. */
export function readFolders(folders: string[], flag: string): Files & { roots: string[] } {
  const files: Files = { read: [], skipped: [], failed: [] };
  const typed = new Map(folders.map((folder) => [existing(folder, flag, "folder"), folder]));
  for (const [real, folder] of typed) {
    const root = { root_id: flag, path: real };
    const leaveOut = (path: string, reason: string) => {
      // One zero byte makes a file binary, and must not hide its code.
      const failed = isGap({ reason }) || (reason === "binary-file" && categoryOf(path) === "code");
      files[failed ? "failed" : "skipped"].push({ file: join(folder, path), reason });
    };
    const { found, skipped } = walkRoots([root]);
    for (const { path, reason } of skipped) leaveOut(path, reason);
    for (const { path } of found) {
      const reading = readTextAt(`${real}/${path}`);
      if ("reason" in reading) leaveOut(path, reading.reason);
      else files.read.push({ file: join(folder, path), path, text: reading.text });
    }
  }
  if (folders.length > 0 && files.read.length + files.failed.length === 0) {
    throw new UserError("SCAN_EMPTY", `${flag} holds no text file that a scan reads.`, {
      remedy: "Name the folder that holds the files. Dependencies, build output and links in it are skipped.",
    });
  }
  return { ...files, roots: [...typed.keys()] };
}

/** A file that is named is never skipped. */
export function readNamedFiles(names: string[], flag: string): Files {
  const files: Files = { read: [], skipped: [], failed: [] };
  for (const file of new Set(names)) {
    const real = existing(file, flag, "file");
    const reading = readTextAt(real);
    if ("reason" in reading) files.failed.push({ file, reason: reading.reason });
    else files.read.push({ file, path: basename(file), text: reading.text });
  }
  return files;
}

function existing(typed: string, flag: string, kind: "file" | "folder"): string {
  const real = realPath(expandPath(typed));
  const exists = typed !== "" && existsSync(real);
  if (exists && statSync(real).isDirectory() === (kind === "folder")) return real;
  const fault = exists ? `is not a ${kind}` : "does not exist";
  throw new UserError("SCAN_PATH", `${JSON.stringify(typed)} ${fault}.`, { remedy: `Give ${flag} a ${kind}.` });
}
