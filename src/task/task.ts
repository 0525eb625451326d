import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Config } from "../artifacts/config.js";
import { TaskPointer } from "../artifacts/manifest.js";
import { openSessions } from "../artifacts/progress.js";
import { EXIT, UserError } from "../support/errors.js";
import { expandPath, isInside, realPath } from "../support/paths.js";
import { replaceFile } from "../support/replace-file.js";
import { emptyInbox } from "./inbox.js";
import { FORMAT_VERSION, REFS } from "./layout.js";
import { acquire } from "./lock.js";
import { Store, serialize } from "./store.js";

/** Long enough to outwait someone who holds the lock only to post an event. */
const POSTING_SECONDS = 0.5;
const COLLECT_MS = 200;
const SEAT_WAIT_SECONDS = 600;

/** Absolute paths. */
export interface Roots {
  sources: string[];
  contaminated: string;
  clean: string;
  implementation: string;
  quarantine: string;
  references: string[];
}

export interface Task {
  id: string;
  dir: string;
  createdAt: string;
  /** Fixed for the task's life. Sources and references are in the config, since `amend` may change them. */
  roots: Omit<Roots, "sources" | "references">;
  store: Store;
}

/** `--task` and `--base`. */
export interface TaskSelector {
  task?: string;
  base?: string;
}

export function baseFolder(base?: string): string {
  return expandPath(base || process.env.CLEAN_ROOM_BASE || join(homedir(), "Documents", "CleanRoom"));
}

/** The task with that id or in that folder; without one, the latest under the base. */
export function findTask({ task, base }: TaskSelector): Task {
  const folder = baseFolder(base);
  if (task === undefined) {
    const latest = listTasks(folder).at(-1);
    if (latest) return latest;
    throw new UserError("NO_TASK", `There is no task under ${folder}.`, {
      remedy: "Create one with `cleanroom init`, or point at one with --task or --base.",
    });
  }
  const dir = [join(folder, task), expandPath(task)].find((candidate) => existsSync(join(candidate, "task.json")));
  if (dir) return loadTask(dir);
  throw new UserError("UNKNOWN_TASK", `"${task}" is neither a task under ${folder} nor a task's folder.`, {
    remedy: "`cleanroom list` shows the tasks.",
  });
}

/** Oldest first. A folder that does not open is passed over, so that it cannot hide the others. */
export function listTasks(base: string): Task[] {
  const names = existsSync(base) && statSync(base).isDirectory() ? readdirSync(base) : [];
  const open = (name: string) => {
    try {
      return [loadTask(join(base, name))];
    } catch {
      return [];
    }
  };
  return names.flatMap(open).sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

export function loadTask(dir: string): Task {
  const pointer = readPointer(join(dir, "task.json"));
  const at = (path: string) => expandPath(path, dir);
  const { contaminated, clean, implementation, quarantine } = pointer.roots;
  const roots = {
    contaminated: at(contaminated),
    clean: at(clean),
    implementation: at(implementation),
    quarantine: at(quarantine),
  };
  return { id: pointer.task_id, dir, createdAt: pointer.created_at, roots, store: new Store(roots) };
}

export function rootsOf(task: Task, { root_preferences: roots }: Config): Roots {
  const at = (path: string) => expandPath(path, task.dir);
  return {
    ...task.roots,
    sources: roots.source_roots.map(at),
    references: roots.approved_public_reference_roots.map(at),
  };
}

/** Whether `path`, with its links resolved, lies in the task's folder or in one of its roots. */
export function belongsToTask(task: Task, path: string): boolean {
  const config = task.store.peek(REFS.config);
  const roots = Object.values(config ? rootsOf(task, config) : task.roots).flat();
  return [task.dir, ...roots].some((root) => isInside(realPath(root), path));
}

/** Does `work` alone: with no run and no seat at work. */
export function withTaskLock<T>(task: Task, work: () => Promise<T>): Promise<T> {
  return besideSeats(task, async () => {
    const releases: (() => Promise<void>)[] = [];
    try {
      for (const id of sessionsIn(task)) releases.push(await lockSeat(task, id));
      return await work();
    } finally {
      for (const release of releases) await release();
    }
  });
}

/**
 * Does `work` as the only one who changes the task's state, after finishing whatever a crash cut short. Outside seats go
 * on meanwhile, since they only add to their transcripts and to the journal. It journals what others post.
 */
export async function besideSeats<T>(task: Task, work: () => Promise<T>, waitSeconds = POSTING_SECONDS): Promise<T> {
  const release = await acquire(join(task.dir, "lock"), `Task ${task.id}`, waitSeconds);
  const collect = () => emptyInbox(task.roots.contaminated, (event) => task.store.record(event));
  let collecting: NodeJS.Timeout | undefined;
  try {
    task.store.recover();
    collect();
    collecting = setInterval(collect, COLLECT_MS).unref();
    return await work();
  } finally {
    clearInterval(collecting);
    if (collecting) collect();
    await release();
  }
}

/** Whoever holds it alone works in that session. An outside agent may make several calls at once, and they take turns. */
export function lockSeat(task: Task, sessionId: string, waitSeconds = SEAT_WAIT_SECONDS) {
  return acquire(join(task.dir, `lock.${sessionId}`), "The seat", waitSeconds);
}

/** None where the progress is damaged, since no seat is served then. */
function sessionsIn({ store }: Task): string[] {
  try {
    return openSessions(store.peek(REFS.progress)).map(({ session_id }) => session_id);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** The last step of a migration. */
export function raiseFormat({ dir }: Task): void {
  const file = join(dir, "task.json");
  const pointer = readPointer(file);
  if (pointer.format_version < FORMAT_VERSION)
    replaceFile(file, serialize({ ...pointer, format_version: FORMAT_VERSION }));
}

function readPointer(file: string): TaskPointer {
  let value: { format_version?: unknown } | undefined;
  try {
    value = JSON.parse(readFileSync(file, "utf8"));
  } catch {
    value = undefined;
  }
  if (Number(value?.format_version) > FORMAT_VERSION) {
    throw new UserError(
      "TASK_TOO_NEW",
      `${file} is of format ${value?.format_version}; this release reads ${FORMAT_VERSION}.`,
      {
        remedy: "Upgrade cleanroom.",
      },
    );
  }
  const parsed = TaskPointer.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError("TASK_DAMAGED", `${file} is missing or damaged.`, {
    remedy: "Restore it from a backup, or create a new task with `cleanroom init`.",
    exit: EXIT.refused,
  });
}
