import { type Dirent, lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { SkippedEntry, SourceRoot } from "../artifacts/source-index.js";
import { systemCode, UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { categoryOf } from "./file-kinds.js";
import { IGNORED, isOutputFolder } from "./folder-kinds.js";
import { LIMITS, MAX_DEPTH } from "./limits.js";
import type { Aside, PathRules } from "./path-rules.js";

const BINARY =
  /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|xz|jar|whl|class|pyc|wasm|so|dll|dylib|exe|o|a|woff2?|[ot]tf|mp[34])$/i;

export interface Found {
  root: SourceRoot;
  path: string;
  bytes: number;
  aside: Aside | undefined;
}

interface Listing {
  found: Found[];
  skipped: SkippedEntry[];
}

/**
 * Lists the files worth reading, by root and then by path, without opening any. No link is followed.
 * What the rules set aside is listed too, whatever its size, and does not count towards the limits.
 */
export function walkRoots(roots: SourceRoot[], rulesOf?: (root: SourceRoot) => PathRules): Listing {
  const listings = roots.map((root) => {
    const listing = walkRoot(root, [], rulesOf?.(root));
    const hasCode = listing.found.some(({ path }) => categoryOf(path) === "code");
    // A published package may ship nothing but its build.
    return hasCode ? listing : walkRoot(root, ["dist", "build"], rulesOf?.(root));
  });
  const found = listings.flatMap((listing) => listing.found.sort(byPath));
  const counted = found.filter(({ aside }) => !aside);
  const bytes = counted.reduce((sum, file) => sum + file.bytes, 0);
  checkLimits(counted.length, bytes);
  return { found, skipped: listings.flatMap((listing) => listing.skipped.sort(byPath)) };
}

function walkRoot(root: SourceRoot, entered: string[], rules: PathRules | undefined): Listing {
  const { found, skipped }: Listing = { found: [], skipped: [] };
  const skip = (path: string, kind: SkippedEntry["kind"], reason: SkippedEntry["reason"]) =>
    skipped.push({ root_id: root.root_id, path, kind, reason });
  const folders = [{ folder: "", includedOnly: false, depth: 0 }];
  const total = { files: 0, bytes: 0 };

  const addFile = (path: string) => {
    const aside = rules?.byPath(path);
    const size = sizeOrReason(root, path);
    if (aside) {
      if (skipped.at(-1)?.path !== aside.path) skip(aside.path, aside.kind, aside.reason);
      if (typeof size === "number") found.push({ root, path, bytes: size, aside });
    } else if (typeof size === "string") skip(path, "file", size);
    else if (size > LIMITS.max_file_bytes) skip(path, "file", "file-byte-limit");
    else {
      found.push({ root, path, bytes: size, aside });
      total.bytes += size;
      checkLimits(++total.files, total.bytes);
    }
  };

  for (const { folder, includedOnly, depth } of folders) {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(join(root.path, folder), { withFileTypes: true });
    } catch (error) {
      skip(folder || ".", "directory", `walk-error:${systemCode(error)}`);
    }
    const parent = { host: join(root.path, folder), entries, isTop: folder === "" };
    const isOutput = (name: string) => !entered.includes(name) && isOutputFolder(parent, name);
    const enter = (path: string, onlyIncluded: boolean) => {
      if (depth < MAX_DEPTH) return folders.push({ folder: path, includedOnly: onlyIncluded, depth: depth + 1 });
      const aside = rules?.byPath(`${path}/`);
      if (!aside) throw tooDeep(path);
      return skip(aside.path, aside.kind, aside.reason);
    };

    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      // In a worktree or submodule, `.git` is a file that holds a host path.
      if (entry.name === ".git" || (entry.isDirectory() && (IGNORED.test(entry.name) || isOutput(entry.name)))) {
        const opened = entry.name !== ".git" && rules?.opens(entry.name);
        if (opened) enter(path, true);
        if (!opened || !rules?.includes(`${path}/`)) skip(path, "directory", "ignored-directory");
      } else if (entry.isDirectory()) enter(path, includedOnly);
      else if (!includedOnly || rules?.includes(path)) addFile(path);
    }
  }
  return { found, skipped };
}

function sizeOrReason(root: SourceRoot, path: string): number | SkippedEntry["reason"] {
  const host = join(root.path, path);
  try {
    const stats = lstatSync(host);
    if (stats.isSymbolicLink()) {
      return isInside(root.path, realpathSync.native(host)) ? "symlink-inside-root" : "symlink-outside-root";
    }
    if (!stats.isFile()) return "special-file";
    return BINARY.test(path) ? "binary-file" : stats.size;
  } catch (error) {
    return `stat-error:${systemCode(error)}`;
  }
}

export function checkLimits(files: number, bytes: number): void {
  if (files <= LIMITS.max_files && bytes <= LIMITS.max_total_bytes) return;
  const limit =
    files > LIMITS.max_files ? `${LIMITS.max_files.toLocaleString("en")} files` : `${LIMITS.max_total_bytes / 1e6} MB`;
  throw new UserError("SOURCE_TOO_LARGE", `The source is over the limit of ${limit}.`, {
    remedy: "Name only the folders that hold the part to rebuild, or leave some out with --exclude.",
  });
}

function tooDeep(path: string): UserError {
  const top = JSON.stringify(path.split("/", 3).join("/"));
  return new UserError("SOURCE_TOO_LARGE", `The folders below ${top} are nested over the limit of ${MAX_DEPTH} deep.`, {
    remedy: "Leave them out with --exclude, or name a folder further down.",
  });
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
