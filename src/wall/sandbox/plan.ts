import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { systemCode, UserError } from "../../support/errors.js";
import { isInside, realPath } from "../../support/paths.js";
import { type Bind, INSIDE, requestedBinds } from "./layout.js";
import type { SandboxCommand } from "./sandbox.js";
import { systemPaths } from "./system.js";

/** All that a command sees, whichever back end builds it. Fields are in the order of mounting. */
export interface MountPlan {
  links: { inside: string; target: string }[];
  /** Private, writable, and gone when the command ends. */
  temporary: string[];
  /** Host paths have their links resolved. A bind comes after the one that it lies in. */
  binds: Bind[];
  /** Paths in the binds to cover with something empty and read-only. None lies in another. */
  masks: { inside: string; folder: boolean }[];
  /** The same for a back end without mounts: host paths, with their links resolved. */
  hidden: string[];
}

export function planMounts(command: SandboxCommand): MountPlan {
  const links = systemLinks();
  const system = systemPaths().filter((path) => !links.some(({ inside }) => inside === path));
  const binds = [...system.map((host) => ({ host, inside: host, writable: false })), ...requestedBinds(command)].map(
    (bind) => ({ ...bind, host: existing(bind) }),
  );
  const hidden = outermost(command.hidden.flatMap(resolveHidden));
  const covered = binds.map((bind) => ({ bind, paths: hiddenIn(bind, hidden) }));
  return {
    links,
    hidden,
    temporary: ["/tmp", "/dev/shm", INSIDE.home],
    binds: [...binds, ...covered.flatMap(({ bind, paths }) => pins(bind, paths))].sort(
      (a, b) => a.inside.length - b.inside.length,
    ),
    masks: covered.flatMap(({ bind, paths }) =>
      paths.map((path) => ({ inside: insidePath(bind, path), folder: statSync(path).isDirectory() })),
    ),
  };
}

/** The system's paths that only lead into others, such as `/bin`. They stay links, so that one mask covers both names. */
export function systemLinks(): MountPlan["links"] {
  const system = systemPaths();
  return system
    .filter((path) => lstatSync(path).isSymbolicLink() && leadsInto(system, path))
    .map((inside) => ({ inside, target: relative(dirname(inside), realPath(inside)) }));
}

function leadsInto(folders: string[], link: string): boolean {
  const target = realPath(link);
  return folders.some((folder) => isInside(folder, target));
}

function existing({ host, inside }: Bind): string {
  if (existsSync(host)) return realPath(host);
  throw new UserError("SANDBOX_BAD_MOUNT", `The folder for ${inside} is missing or cannot be read.`, {
    remedy: `Restore ${host} and try again.`,
  });
}

/** A path behind a locked folder is hidden by that folder, since its owner could unlock it from inside. */
function resolveHidden(path: string): string[] {
  try {
    return [realpathSync.native(path)];
  } catch (error) {
    if (systemCode(error) === "EACCES") return resolveHidden(dirname(resolve(path)));
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(systemCode(error) ?? "")) return [];
    throw error;
  }
}

function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !foldersAbove(path).some((folder) => all.has(folder)));
}

/** A bind that lies in a hidden folder is hidden as a whole. */
function hiddenIn(bind: Bind, hidden: string[]): string[] {
  if (!hidden.some((path) => isInside(path, bind.host))) return hidden.filter((path) => isInside(bind.host, path));
  if (!bind.writable) return [bind.host];
  throw new UserError("SANDBOX_BAD_MOUNT", "The scratch folder lies in a folder that commands must not see.", {
    remedy: `Keep ${bind.host} outside the source and every other hidden folder.`,
  });
}

/** Mount points cannot be renamed, so these stop one command from moving a hidden path to where the next would see it. */
function pins(bind: Bind, hidden: string[]): Bind[] {
  if (!bind.writable) return [];
  return [...new Set(hidden.flatMap(foldersAbove))]
    .filter((folder) => folder !== bind.host && isInside(bind.host, folder))
    .map((host) => ({ host, inside: insidePath(bind, host), writable: true }));
}

export function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

function insidePath(bind: Bind, host: string): string {
  return join(bind.inside, relative(bind.host, host));
}
