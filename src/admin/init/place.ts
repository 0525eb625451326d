import { randomBytes } from "node:crypto";
import { accessSync, constants, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { Slug } from "../../artifacts/common.js";
import { UserError } from "../../support/errors.js";
import { expandPath, isInside, realPath } from "../../support/paths.js";
import { isFolder, isTaken, rootProblems } from "../../task/roots.js";
import { baseFolder, type Roots } from "../../task/task.js";
import type { InitRequest } from "./request.js";

/** Where a new task goes. */
export interface Place {
  id: string;
  dir: string;
  roots: Roots;
  /** References that the config expects inside its task folder, and that nobody has put there. */
  absentReferences: string[];
}

/** Chooses the task's folder and roots, and checks that they can be used. It writes nothing. */
export function placeTask(request: InitRequest): Place {
  const { id, dir, statedDir } = chooseFolder(request);
  const stated = request.config?.root_preferences ?? {};
  const inStatedDir = (path: string) => statedDir !== undefined && isInside(statedDir, path);
  const own = (path: string) => {
    const absolute = expandPath(path, dir);
    return statedDir && inStatedDir(absolute) ? join(dir, relative(statedDir, absolute)) : absolute;
  };
  const statedReferences = (stated.approved_public_reference_roots ?? []).map((path) => expandPath(path));
  const absentReferences = request.references
    ? []
    : statedReferences.filter((path) => inStatedDir(path) && !isTaken(path));
  const presentReferences = statedReferences.filter((path) => !absentReferences.includes(path));
  const roots = {
    sources: folders(request.sources, "--source", stated.source_roots, "source_roots"),
    references: folders(request.references, "--reference", presentReferences, "approved_public_reference_roots"),
    contaminated: own(stated.contaminated_artifact_root ?? "contaminated"),
    clean: own(stated.clean_root ?? "clean"),
    implementation: request.implementation ? expandPath(request.implementation) : own(statedImplementation(request)),
    quarantine: own(stated.quarantine_root ?? "quarantine"),
  };
  const place = { id, dir, roots, absentReferences };
  checkPlace(place);
  return place;
}

/** Whether the folder holds more than a bare repository or a file manager's litter. */
export function hasContent(folder: string): boolean {
  return isFolder(folder) && readdirSync(folder).some((name) => name !== ".git" && name !== ".DS_Store");
}

/**
 * A file's `artifact_base_root` is the task's own folder when it is named like a task, and otherwise the base.
 * When the base or the id is given too, the roots inside that folder move with the task.
 */
function chooseFolder({ base, taskId, config, goal }: InitRequest) {
  const root = config?.artifact_base_root ?? goal?.output_policy?.artifact_base_root;
  const stated = root && expandPath(root);
  const statedDir = stated && /^task-[a-z0-9-]+$/.test(basename(stated)) ? stated : undefined;
  const chosenBase = base || process.env.CLEAN_ROOM_BASE;
  const id = taskId ?? (statedDir && !chosenBase ? basename(statedDir) : `task-${randomBytes(4).toString("hex")}`);
  if (!Slug.safeParse(id).success) {
    throw new UserError("BAD_TASK_ID", `${JSON.stringify(id)} cannot be a task id.`, {
      remedy: "Give --task-id at most 64 lowercase letters, digits and hyphens.",
    });
  }
  return { id, dir: join(baseFolder(chosenBase || (statedDir ? dirname(statedDir) : stated)), id), statedDir };
}

function folders(flagged: string[] | undefined, flag: string, stated: string[] | undefined, field: string): string[] {
  const paths = (flagged ?? stated ?? []).map((path, at) => {
    const absolute = expandPath(path);
    if (path.trim() && isFolder(absolute)) return absolute;
    const origin = flagged ? flag : `The config's root_preferences.${field}[${at}]`;
    const fault = isTaken(absolute) ? "is not a folder" : "does not exist";
    throw new UserError("NO_SUCH_FOLDER", `${origin} names ${path.trim() ? absolute : '""'}, which ${fault}.`, {
      remedy: flagged ? "Name a folder that exists." : `Correct that field, or override it with ${flag}.`,
    });
  });
  return [...new Set(paths)];
}

function statedImplementation({ config, goal }: InitRequest): string {
  const [first, ...more] = config?.root_preferences?.implementation_roots ?? [];
  if (more.length === 0) return first ?? goal?.output_policy?.implementation_root ?? "implementation";
  throw new UserError("SEVERAL_IMPLEMENTATIONS", "A task can have only one implementation root.", {
    remedy: "Keep one in the config's root_preferences.implementation_roots, or choose one with --implementation.",
  });
}

function checkPlace({ id, dir, roots }: Place): void {
  if (isTaken(join(dir, "task.json"))) {
    throw new UserError("TASK_EXISTS", `There is already a task in ${dir}.`, {
      remedy: "Choose another id with --task-id, or another folder with --base.",
    });
  }
  const artifactRoots = [roots.contaminated, roots.clean, roots.quarantine];
  const holders = [...roots.sources, ...roots.references, ...artifactRoots, roots.implementation];
  const holder = holders.find((root) => isInside(realPath(root), realPath(dir)));
  const problems = holder
    ? [`The task's folder ${dir} overlaps the root ${holder}, which would hold it.`]
    : [
        ...rootProblems(id, roots),
        ...artifactRoots.filter(hasContent).map((root) => `${root} is not empty, and a new task needs it to be.`),
        ...[dir, ...artifactRoots, roots.implementation].flatMap(writeProblem),
      ];
  if (problems.length === 0) return;
  throw new UserError("BAD_ROOTS", [...new Set(problems)].join("\n"), {
    remedy: "Choose separate folders with neutral names: see --base, --task-id, --implementation and --reference.",
  });
}

function writeProblem(path: string): string[] {
  if (!isTaken(path)) return writeProblem(dirname(path));
  if (!isFolder(path)) return [`${path} is in the way: a folder is needed there.`];
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return [];
  } catch {
    return [`You may not write to ${path}.`];
  }
}
