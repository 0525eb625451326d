import type { ProgramOutcome } from "../artifacts/cases.js";
import { RelativePath } from "../artifacts/common.js";
import { sha256 } from "../support/hash.js";
import { describeFolderEntry, parentsOf, readEntries } from "./case-entries.js";
import { exactTextOf, readCaseFolder, textOf } from "./case-folder.js";
import { MAX_OUTPUT_BYTES } from "./program-script.js";

/** Takes out of a result the paths at which it was made. */
export type Neutral = (bytes: Buffer) => Buffer;
type Left = Pick<ProgramOutcome, "files" | "entries">;

/** An optional field counts only where `expected` has it. What a dying script says of its error never does. */
export function sameRun(expected: ProgramOutcome, actual: ProgramOutcome): boolean {
  const { exit_code, stdout, stderr, files, entries, died_of } = expected;
  if (exit_code !== actual.exit_code || stdout !== actual.stdout) return false;
  if (expected.leaks === false && actual.leaks) return false;
  if (died_of !== undefined && died_of !== actual.died_of) return false;
  if (stderr !== undefined && !died_of && stderr.trim() !== (actual.stderr ?? "").trim()) return false;
  return !files || (sameListing(files, actual.files) && (!entries || sameListing(entries, actual.entries)));
}

/** The contents of the files in a working folder, and nothing else of it. */
export function filesIn(folder: string, neutral: Neutral): Left | undefined {
  const found = readCaseFolder(folder, MAX_OUTPUT_BYTES);
  const named = found && [...found].filter(([path]) => RelativePath.safeParse(path).success);
  return named && { files: Object.fromEntries(named.map(([path, bytes]) => [path, textOf(neutral(bytes))])) };
}

/** All that a user would see of a working folder. `entries` leaves out what goes without saying, given `files`. */
export function everythingIn(folder: string, neutral: Neutral): Left | undefined {
  const found = readEntries(folder, MAX_OUTPUT_BYTES);
  if (!found) return undefined;
  const parents = parentsOf(found.keys()).add(".");
  const files: Record<string, string> = {};
  const entries: Record<string, string> = found.has(".") ? {} : { ".": "removed" };
  for (const [path, raw] of found) {
    const entry = { ...raw, bytes: raw.bytes && neutral(raw.bytes) };
    const content = entry.kind === "file" ? entry.bytes : undefined;
    const isListed = content && path !== "__proto__" && RelativePath.safeParse(path).success;
    if (isListed) files[path] = exactTextOf(content);
    const isPlain = isListed
      ? entry.mode === "644" && !entry.hardLinkOf
      : entry.kind === "folder" && entry.mode === "755" && parents.has(path);
    const holding = content && !isListed ? `, holding ${sha256(content)}` : "";
    if (!isPlain) entries[path === "." ? path : `./${path}`] = describeFolderEntry(entry) + holding;
  }
  return { files, entries };
}

/** A path that ends in a slash is a folder, which `files` does not list. */
function sameListing(expected: Record<string, string>, actual: Record<string, string> = {}): boolean {
  const [wanted, found] = [expected, actual].map((listing) => {
    const listed = Object.entries(listing).filter(([path]) => !path.endsWith("/"));
    return JSON.stringify(listed.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return wanted === found;
}
