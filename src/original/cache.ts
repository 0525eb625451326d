import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { cacheFolder, type Shelf } from "../support/cache-folder.js";
import { systemCode, UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { removeTree } from "../support/remove-tree.js";
import { acquire } from "../task/lock.js";

const KEPT_MS = 14 * 24 * 3600_000;
/** It lies beside the files, so no sandbox can write it. */
const NOTE = "note.json";

export interface Failure {
  failure: string;
}

export interface Entry<Note> {
  /** Nothing may change it. */
  folder: string;
  note: Note;
}

/** Fills an empty folder, and returns what is to be kept beside it as JSON. */
export type Fill<Note> = (folder: string) => Promise<{ note: Note } | Failure>;

/** `key` is all that the entry's content depends on. */
export function findEntry<Note>(shelf: Shelf, key: unknown): Entry<Note> | undefined {
  const place = placeOf(shelf, key);
  try {
    const note: Note = JSON.parse(readFileSync(join(place, NOTE), "utf8"));
    const folder = join(place, "files");
    if (!lstatSync(folder).isDirectory()) return undefined;
    utimesSync(place, new Date(), new Date());
    return { folder, note };
  } catch {
    return undefined;
  }
}

/** The entry, filled first if it is not there. One process fills it while others wait, and it appears whole or not at all. */
export async function cached<Note>(
  shelf: Shelf,
  key: unknown,
  fill: Fill<Note>,
  signal?: AbortSignal,
): Promise<Entry<Note> | Failure> {
  const found = findEntry<Note>(shelf, key);
  if (found) return found;
  const place = placeOf(shelf, key);
  const release = await lock(shelf, `${place}.lock`, signal);
  try {
    return findEntry<Note>(shelf, key) ?? (await filled(place, fill));
  } finally {
    await release();
    sweep(cacheFolder(shelf));
  }
}

function placeOf(shelf: Shelf, key: unknown): string {
  return join(cacheFolder(shelf), digestOf(key).slice(0, 32));
}

async function filled<Note>(place: string, fill: Fill<Note>): Promise<Entry<Note> | Failure> {
  const stage = mkdtempSync(`${place}.new-`);
  try {
    mkdirSync(join(stage, "files"));
    const result = await fill(join(stage, "files"));
    if ("failure" in result) return result;
    writeFileSync(join(stage, NOTE), JSON.stringify(result.note), { flush: true });
    removeTree(place);
    renameSync(stage, place);
    return { folder: join(place, "files"), note: result.note };
  } finally {
    removeTree(stage);
  }
}

async function lock(shelf: Shelf, path: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      mkdirSync(cacheFolder(shelf), { recursive: true, mode: 0o700 });
      return await acquire(path, "A build", 1);
    } catch (error) {
      if (error instanceof UserError) continue;
      throw new UserError("BAD_CACHE", `${cacheFolder(shelf)} cannot be written (${systemCode(error)}).`, {
        remedy: "Set CLEAN_ROOM_CACHE to a folder that can.",
        cause: error,
      });
    }
  }
}

/** An old entry is renamed first, so that no one finds half of it. */
function sweep(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    try {
      if (path.endsWith(".lock") || Date.now() - lstatSync(path).mtimeMs < KEPT_MS) continue;
      renameSync(path, `${path}.old`);
      removeTree(`${path}.old`);
    } catch (error) {
      // Another process is sweeping too.
      if (!systemCode(error)) throw error;
    }
  }
}
