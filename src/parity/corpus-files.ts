import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { readRegularFile } from "../wall/safe-files.js";

/** A result must fit the adapters' limit, and is often larger than its input. */
const MOST_FILE_BYTES = 250_000;
const MOST_ENTRIES = 100_000;
const PASSED_OVER = /^\.(git|hg|svn|DS_Store|gitkeep)$/;

export interface CorpusFile {
  /** From the corpus's folder. */
  path: string;
  bytes: Buffer;
  /** Undefined for a binary file. */
  text: string | undefined;
}

export interface Skipped {
  file: string;
  reason: string;
}

/** The most that a corpus may give. */
export interface Room {
  cases: number;
  bytes: number;
}

/** Its different files, by path. Where they are too many, hashes of their paths choose, so that every folder has its share. */
export function readCorpus(folder: string, room: Room): { files: CorpusFile[]; skipped: Skipped[] } {
  const paths = pathsIn(folder);
  if (paths.length === 0) throw refusal(`The corpus ${folder} holds no files.`);
  const [files, skipped, seen]: [CorpusFile[], Skipped[], Set<string>] = [[], [], new Set()];
  let left = room.bytes;
  const obstacleTo = (path: string) => {
    const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
    if (!stats?.isFile()) return "It is no regular file, and links are not followed.";
    if (stats.size > MOST_FILE_BYTES) return `It is over the limit of ${MOST_FILE_BYTES / 1000} kB.`;
    const isFull = files.length === room.cases || stats.size > left;
    return isFull ? `At most ${room.cases} files are taken, of ${room.bytes / 1e6} MB in all.` : undefined;
  };
  const lots = paths.map((path) => ({ path, lot: sha256(path) })).sort((a, b) => (a.lot < b.lot ? -1 : 1));
  for (const { path } of lots) {
    const obstacle = obstacleTo(path);
    const bytes = obstacle ? undefined : readRegularFile(join(folder, path));
    if (!bytes) skipped.push({ file: path, reason: obstacle ?? "It cannot be read." });
    else if (seen.size < seen.add(sha256(bytes)).size) {
      files.push({ path, bytes, text: isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined });
      left -= bytes.length;
    }
  }
  skipped.sort((a, b) => (a.file < b.file ? -1 : 1));
  if (files.length === 0) throw refusal(`No file of ${folder} can be used. ${skipped[0]?.file}: ${skipped[0]?.reason}`);
  return { files: files.sort((a, b) => (a.path < b.path ? -1 : 1)), skipped };
}

function pathsIn(folder: string): string[] {
  const [folders, paths]: [string[], string[]] = [[""], []];
  for (const prefix of folders) {
    for (const entry of entriesOf(join(folder, prefix)).filter(({ name }) => !PASSED_OVER.test(name))) {
      if (entry.isDirectory()) folders.push(`${prefix}${entry.name}/`);
      else paths.push(prefix + entry.name);
    }
    if (folders.length + paths.length > MOST_ENTRIES)
      throw refusal(`The corpus ${folder} is over the limit of ${MOST_ENTRIES.toLocaleString("en")} files.`);
  }
  return paths;
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw refusal(`The corpus cannot be read: ${messageOf(error)}`);
  }
}

function refusal(message: string): UserError {
  return new UserError("BAD_CORPUS", message, { remedy: "Give --corpus a folder of files that the original takes." });
}
