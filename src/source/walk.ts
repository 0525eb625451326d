import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { SkippedEntry, SourceRoot } from "../artifacts/source-index.js";
import { systemCode, UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { categoryOf, isManifest } from "./file-kinds.js";
import { LIMITS } from "./limits.js";
import type { Aside, PathRules } from "./path-rules.js";
import { shipsOnlyBuild } from "./shipped-build.js";

const IGNORED = /^(\.(git|hg|svn|venv|tox|next|(mypy|pytest|ruff)_cache)|node_modules|venv|__pycache__)$/;
const OUTPUT = /^(dist|build|target|coverage)$/;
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
    const listing = walkRoot(root, OUTPUT, rulesOf?.(root));
    const hasCode = listing.found.some(({ path }) => categoryOf(path) === "code");
    // A published package may ship nothing but its build.
    return hasCode ? listing : walkRoot(root, /^(target|coverage)$/, rulesOf?.(root));
  });
  const found = listings.flatMap((listing) => listing.found.sort(byPath));
  const counted = found.filter(({ aside }) => !aside);
  const bytes = counted.reduce((sum, file) => sum + file.bytes, 0);
  checkLimits(counted.length, bytes);
  return { found, skipped: listings.flatMap((listing) => listing.skipped.sort(byPath)) };
}

function walkRoot(root: SourceRoot, output: RegExp, rules: PathRules | undefined): Listing {
  const { found, skipped }: Listing = { found: [], skipped: [] };
  const skip = (path: string, kind: SkippedEntry["kind"], reason: SkippedEntry["reason"]) =>
    skipped.push({ root_id: root.root_id, path, kind, reason });
  const folders = [{ folder: "", includedOnly: false }];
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

  for (const { folder, includedOnly } of folders) {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(join(root.path, folder), { withFileTypes: true });
    } catch (error) {
      skip(folder || ".", "directory", `walk-error:${systemCode(error)}`);
    }
    // Away from the top of a project, or as a Python package, `build` or `coverage` is ordinary source.
    const isProject = folder === "" || entries.some((entry) => isManifest(entry.name));
    const isOutput = (name: string) =>
      isProject &&
      output.test(name) &&
      !existsSync(join(root.path, folder, name, "__init__.py")) &&
      !shipsOnlyBuild(join(root.path, folder), entries, name);

    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      // In a worktree or submodule, `.git` is a file that holds a host path.
      if (entry.name === ".git" || (entry.isDirectory() && (IGNORED.test(entry.name) || isOutput(entry.name)))) {
        const opened = entry.name !== ".git" && rules?.opens(entry.name);
        if (opened) folders.push({ folder: path, includedOnly: true });
        if (!opened || !rules?.includes(`${path}/`)) skip(path, "directory", "ignored-directory");
      } else if (entry.isDirectory()) folders.push({ folder: path, includedOnly });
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

function checkLimits(files: number, bytes: number): void {
  if (files <= LIMITS.max_files && bytes <= LIMITS.max_total_bytes) return;
  const limit =
    files > LIMITS.max_files ? `${LIMITS.max_files.toLocaleString("en")} files` : `${LIMITS.max_total_bytes / 1e6} MB`;
  throw new UserError("SOURCE_TOO_LARGE", `The source is over the limit of ${limit}.`, {
    remedy: "Name only the folders that hold the part to rebuild, or leave some out with --exclude.",
  });
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
