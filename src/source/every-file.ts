import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { systemCode } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { categoryOf } from "./file-kinds.js";
import { IGNORED, isOutputFolder } from "./folder-kinds.js";
import { LEAK_CHECK_LIMITS, LIMITS } from "./limits.js";
import { isGap } from "./skipped.js";
import { type Contents, holdsText, INSIDE, type Text, textsIn, type Unread } from "./texts-in.js";

/** `built` is compiled from the project's own code. `installed` is other people's: dependencies, caches, tools' reports. */
export type Origin = "own" | "built" | "installed";
export type Placed = { root: string; origin: Origin };

/** A `gap` may hold text. All else that is unread has none, or is no part of the tree. */
export type Missed = Unread & Placed & { gap: boolean };
export type Everything = { texts: (Text & Placed)[]; scraps: (Text & Placed)[]; unread: Missed[] };

interface Options {
  /** Folders that belong to something else, and may lie within a root. */
  apart?: string[];
  /** Files that the caller has read, or has no use for. */
  passOver?(file: Placed & { path: string }): boolean;
  /** Called with the totals so far of the project's own text files. */
  onOwn?(files: number, bytes: number): void;
}

type Listed = Placed & { path: string };

const ORIGINS: Origin[] = ["own", "built", "installed"];
const TOOL_FOLDER = /^(CMakeFiles|_deps|\.gradle|reports)$/;
const SAMPLE_BYTES = 8192;

/**
 * Reads every file below the roots, for the leak check. No name, pattern or size hides a file: each is read or listed.
 * Past the limits, the project's own files come first and installed ones last.
 */
export function readEverything(roots: string[], { apart = [], passOver, onOwn }: Options = {}): Everything {
  const all: Everything = { texts: [], scraps: [], unread: [] };
  const miss = ({ root, origin, path }: Listed, reason: string) =>
    all.unread.push({ root, origin, path, reason, gap: mayHoldText({ path, reason }) });
  const listed = roots.flatMap((root) => listFiles(root, roots, apart, miss));
  const spent = { files: 0, bytes: 0 };
  for (const file of ORIGINS.flatMap((origin) => listed.filter((each) => each.origin === origin))) {
    if (passOver?.(file)) continue;
    const room = spent.files < LIMITS.max_files ? LEAK_CHECK_LIMITS.max_total_bytes - spent.bytes : 0;
    const { texts, scraps, unread } = readFile(`${file.root}/${file.path}`, file.path, room);
    for (const text of texts) {
      all.texts.push({ ...file, ...text, origin: originInside(file.origin, text.path) });
      spent.bytes += text.text.length;
    }
    for (const scrap of scraps.filter(({ text }) => text !== "")) {
      all.scraps.push({ ...file, ...scrap });
      spent.bytes += scrap.text.length;
    }
    for (const { path, reason } of unread) miss({ ...file, path }, reason);
    if (texts.length > 0) spent.files++;
    if (file.origin === "own") onOwn?.(spent.files, spent.bytes);
  }
  return all;
}

export function mayHoldText({ path, reason }: Unread): boolean {
  if (reason === "binary-file") return categoryOf(path) === "code";
  return isGap({ reason }) || ["too-large-to-guard", "closed-archive", "symlink-outside-root"].includes(reason);
}

/** One file, through a link if it is one. `room` is in bytes. */
export function readFile(host: string, path: string, room: number = LEAK_CHECK_LIMITS.max_total_bytes): Contents {
  const none = (reason: string): Contents => ({ texts: [], scraps: [], unread: [{ path, reason }] });
  let descriptor: number | undefined;
  try {
    descriptor = openSync(host, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return none("special-file");
    const fits = stats.size <= Math.min(room, LEAK_CHECK_LIMITS.max_file_bytes);
    const bytes = Buffer.allocUnsafe(fits ? stats.size : Math.min(stats.size, SAMPLE_BYTES));
    if (readSync(descriptor, bytes, 0, bytes.length, 0) !== bytes.length) return none("changed-during-read");
    if (fits) return textsIn(path, bytes, Math.min(room, LEAK_CHECK_LIMITS.max_file_bytes));
    if (!holdsText(bytes)) return none("binary-file");
    return none(stats.size > LEAK_CHECK_LIMITS.max_file_bytes ? "file-byte-limit" : "too-large-to-guard");
  } catch (error) {
    if (!systemCode(error)) throw error;
    return none(`read-error:${systemCode(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function listFiles(root: string, roots: string[], apart: string[], miss: (file: Listed, reason: string) => void) {
  const files: Listed[] = [];
  const folders: Listed[] = [{ root, origin: "own", path: "" }];
  for (const folder of folders) {
    const host = folder.path ? `${root}/${folder.path}` : root;
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(host, { withFileTypes: true });
    } catch (error) {
      miss({ ...folder, path: folder.path || "." }, `walk-error:${systemCode(error)}`);
    }
    for (const entry of entries) {
      const { name } = entry;
      const item = { ...folder, path: folder.path ? `${folder.path}/${name}` : name };
      if (entry.isDirectory()) {
        if (name === ".git") miss(item, "ignored-directory");
        else if (apart.includes(`${host}/${name}`)) miss(item, "named-apart");
        else folders.push({ ...item, origin: originOf(folder, host, entries, name) });
      } else if (entry.isFile()) files.push(item);
      else {
        const reason = entry.isSymbolicLink() ? whyNotFollowed(`${host}/${name}`, roots, apart) : "special-file";
        if (reason) miss(IGNORED.test(name) ? { ...item, origin: "installed" } : item, reason);
        else files.push(item);
      }
    }
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function originOf({ origin, path }: Listed, host: string, entries: Dirent[], name: string): Origin {
  if (origin === "installed" || IGNORED.test(name) || (origin === "built" && TOOL_FOLDER.test(name)))
    return "installed";
  if (!isOutputFolder({ host, entries, isTop: path === "" }, name)) return origin;
  return name === "dist" || name === "build" ? "built" : "installed";
}

/** A bundle's map and a packed project hold their dependencies too. */
function originInside(origin: Origin, path: string): Origin {
  const at = path.indexOf(INSIDE);
  if (at < 0) return origin;
  const folders = path.slice(at + INSIDE.length).split("/");
  return origin === "installed" || folders.some((name) => IGNORED.test(name)) ? "installed" : "built";
}

/** A link to a file is followed. One to a folder could lead over the whole disk. */
function whyNotFollowed(link: string, roots: string[], apart: string[]): string | undefined {
  try {
    const target = realpathSync.native(link);
    const isListed = !target.includes("/.git/") && !apart.some((folder) => isInside(folder, target));
    if (isListed && roots.some((root) => isInside(root, target))) return "symlink-inside-root";
    const stats = statSync(target);
    if (stats.isFile()) return undefined;
    return stats.isDirectory() ? "symlink-outside-root" : "special-file";
  } catch (error) {
    const code = systemCode(error);
    return code === "ENOENT" || code === "ELOOP" ? "broken-link" : `stat-error:${code}`;
  }
}
