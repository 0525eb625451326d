import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type Origin, readEverything, readFile } from "../source/every-file.js";
import { isGap } from "../source/skipped.js";
import { INSIDE } from "../source/texts-in.js";
import { checkLimits } from "../source/walk.js";
import { UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";

/** `file` leads there from where the user stands; `path` is inside the folder that they named. */
export type ScanFile = { file: string; path: string; text: string; origin: Origin };

/** Without a `level`, it holds no text or is no part of the tree. */
export type Unread = { file: string; reason: string; level?: "review" | "block" };

/** `scraps` are the stretches of text in binary files. */
export type Files = { read: ScanFile[]; installed: ScanFile[]; scraps: ScanFile[]; unread: Unread[] };

/** Reads all that the folders hold, but for the folders of `apart`, which are real paths and may lie within them. */
export function readFolders(folders: string[], flag: string, apart: string[] = []): Files & { roots: string[] } {
  const typed = new Map(folders.map((folder) => [realFolder(folder, flag), folder]));
  const roots = [...typed.keys()];
  const all = readEverything(roots, { apart, onOwn: checkLimits });
  const named = ({ root, path }: { root: string; path: string }) => join(typed.get(root) ?? root, path);
  const placed = (files: typeof all.texts) => files.map((file) => ({ ...file, file: named(file) }));
  const texts = placed(all.texts);
  const unread = all.unread.map(({ gap, ...missed }): Unread => {
    const { origin, path, reason } = missed;
    // One zero byte can make a file binary, and must not hide its code.
    const fails = origin !== "installed" && !path.includes(INSIDE) && (isGap(missed) || reason === "binary-file");
    return { file: named(missed), reason, ...(gap && { level: fails ? "block" : "review" }) };
  });
  const read = texts.filter(({ origin }) => origin !== "installed");
  if (folders.length > 0) requireText(read, unread, flag);
  return {
    read,
    installed: texts.filter(({ origin }) => origin === "installed"),
    scraps: placed(all.scraps),
    unread,
    roots,
  };
}

/** A file that is named must be read whole. */
export function readNamedFiles(names: string[], flag: string): Files {
  const files: Files = { read: [], installed: [], scraps: [], unread: [] };
  for (const file of new Set(names)) {
    const { texts, unread } = readFile(existing(file, flag, "file"), basename(file));
    const named = (path: string) => file + path.slice(basename(file).length);
    for (const { path, text } of texts) files.read.push({ file: named(path), path, text, origin: "own" });
    for (const { path, reason } of unread) files.unread.push({ file: named(path), reason, level: "block" });
  }
  requireText(files.read, files.unread, flag);
  return files;
}

/** A check of nothing, or against nothing, has not passed. A file that fails the check says so itself. */
export function requireText(files: { text: string }[], unread: Unread[], flag: string): void {
  if (files.some(({ text }) => /\S/.test(text)) || unread.some(({ level }) => level === "block")) return;
  throw new UserError("SCAN_EMPTY", `${flag} holds no text file that a scan can compare.`, {
    remedy: "Name what holds the files. Empty and binary files, licences and installed dependencies are not enough.",
  });
}

export function realFolder(typed: string, flag: string): string {
  return existing(typed, flag, "folder");
}

function existing(typed: string, flag: string, kind: "file" | "folder"): string {
  const real = realPath(expandPath(typed));
  const exists = typed !== "" && existsSync(real);
  if (exists && statSync(real).isDirectory() === (kind === "folder")) return real;
  const fault = exists ? `is not a ${kind}` : "does not exist";
  throw new UserError("SCAN_PATH", `${JSON.stringify(typed)} ${fault}.`, { remedy: `Give ${flag} a ${kind}.` });
}
