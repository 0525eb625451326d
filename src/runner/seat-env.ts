import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { namedSitter } from "../seats/exposure.js";
import { loadRole, readsSource } from "../seats/roles.js";
import { wallBlock } from "../seats/sessions.js";
import { mountList } from "../seats/world.js";
import { realPath } from "../support/paths.js";
import { currentUser } from "../support/user.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { hookIdOf, register } from "../wall/hook/registry.js";
import type { Mount } from "../wall/mounts.js";
import { inSeat } from "./outside-seat.js";

/** Tells the hook what the seat's mounts hold, and returns the variables that lead the hook there. */
export function seatEnv(task: Task, token: string): Promise<Record<string, string>> {
  return inSeat(task, token, namedSitter(), async ({ view, open }) => {
    const mounts = mountList(view, open, loadRole(open.role)).map((mount) => ({
      ...mount,
      root: realPath(mount.root),
    }));
    const id = hookIdOf(token);
    register(id, {
      role: open.role,
      readsSource: readsSource(open.role),
      readable: mounts.map(({ root }) => root),
      hidden: mounts.flatMap(unlisted),
      writable: mounts.flatMap(({ name, root, refuseWrite }) => (refuseWrite ? { name, root } : [])),
      blocklist: view.goal.blocklist,
      seat: { id, session_id: open.session_id, user: currentUser(), progressFile: task.store.pathOf(REFS.progress) },
      task: { dir: task.dir, roots: { contaminated: task.roots.contaminated } },
    });
    return { ...(readsSource(open.role) && wallBlock(view, open)), CLEAN_ROOM_ROLE_SESSION_ID: id };
  });
}

/** The topmost files and folders on disk that hold nothing of the mount. */
function unlisted({ root, files }: Mount): string[] {
  const folders = new Set(["."]);
  for (const file of files.keys()) {
    for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return [...folders]
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => join(folder, name)))
    .filter((path) => !files.has(path) && !folders.has(path))
    .map((path) => join(root, path));
}
