import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXIT, UserError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { replaceFile } from "../../support/replace-file.js";
import type { Reach } from "./reach.js";

/** A file as it was before the agent first wrote it with a tool of its own. */
interface NotedWrite {
  /** As the seat names it. */
  path: string;
  file: string;
  before: Buffer | undefined;
}

/** Not under TMPDIR, which an agent may set differently for its hooks. */
const FOLDER = `/tmp/cleanroom-seats-${process.getuid?.()}`;
const HOOK_ID = /^session-[0-9a-f]{32}$/;

/** It names no task and opens no seat, so a source-denied role may see it. */
export function hookIdOf(token: string): string {
  return `session-${sha256(`hook ${token}`).slice(0, 32)}`;
}

export function isHookId(id: string): boolean {
  return HOOK_ID.test(id);
}

export function register(id: string, reach: Reach): void {
  mkdirSync(join(ownFolder(), id, "writes"), { recursive: true });
  replaceFile(join(FOLDER, id, "reach.json"), JSON.stringify(reach));
  for (const other of readdirSync(FOLDER)) {
    if (existsSync(join(FOLDER, other, "reach.json")) && !lookUp(other))
      rmSync(join(FOLDER, other), { recursive: true, force: true });
  }
}

/** Undefined unless the session is still open. */
export function lookUp(id: string): Reach | undefined {
  try {
    const reach: Reach = JSON.parse(readFileSync(join(ownFolder(), id, "reach.json"), "utf8"));
    const progress = JSON.parse(readFileSync(reach.seat?.progressFile ?? "", "utf8"));
    const isOpen = [progress, ...(progress.lanes ?? [])].some(
      ({ session }) => session && hookIdOf(session.token) === id,
    );
    return isOpen ? reach : undefined;
  } catch {
    return undefined;
  }
}

export function noteWrite(id: string, path: string, file: string): void {
  const note = join(FOLDER, id, "writes", sha256(file));
  const before = existsSync(file) ? readFileSync(file, "base64") : undefined;
  if (!existsSync(note)) writeFileSync(note, JSON.stringify({ path, file, before }));
}

export function takeNotedWrites(id: string): NotedWrite[] {
  if (!existsSync(join(FOLDER, id))) return [];
  const folder = join(ownFolder(), id, "writes");
  return readdirSync(folder).map((name) => {
    const { path, file, before } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    rmSync(join(folder, name));
    return { path, file, before: before === undefined ? undefined : Buffer.from(before, "base64") };
  });
}

function ownFolder(): string {
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  const stats = lstatSync(FOLDER);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return FOLDER;
  throw new UserError("HOOK_FOLDER_UNSAFE", `${FOLDER} is not a folder of yours alone.`, {
    remedy: "Remove it.",
    exit: EXIT.refused,
  });
}
