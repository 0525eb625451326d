import { cpSync, existsSync, mkdtempSync, opendirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Surface } from "../artifacts/surface.js";
import { pythonImports } from "../original/python-imports.js";
import { type Setup, setupAt } from "../original/setup.js";
import { type OriginalSubject, subjectOf } from "../original/subject.js";
import { SHIPPED_FOLDER, ship } from "../parity/shipping/ship.js";
import { readSurface } from "../parity/surface/read.js";
import { systemCode, UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";
import { makeWritable, removeTree } from "../support/remove-tree.js";
import { entries } from "../wall/sandbox/system.js";
import type { Room } from "./room.js";

const FOLDER_FAULTS: Record<string, string> = { ENOENT: "does not exist", ENOTDIR: "is no folder" };

type Loading = Omit<OriginalSubject, "scratch" | "execute">;

/** One side, ready to run. */
export interface Tree {
  setup: Setup;
  /** What users would load, on the host: the installed copy, or else the tree itself. */
  loadedFrom: string;
  surface: Surface | { not_loaded: string };
  printsOnLoading?: boolean;
  /** It could not be built, so there is nothing to load in any other way. */
  isUnprepared?: boolean;
  /** What could not be checked, and why. */
  unchecked: string[];
  /** Code that the tree has and does not ship. */
  leftOut: string[];
  /** Lends `work` this side with a scratch folder of its own, so that no run sees what another left behind. */
  withSubject<T>(work: (subject: OriginalSubject) => Promise<T>): Promise<T>;
}

export function folderOf(flag: string, path: string | undefined): string {
  if (path === undefined)
    throw new UserError("MISSING_FLAGS", `${flag} is missing.`, {
      remedy: "Give --source and --code, each with a folder.",
    });
  try {
    opendirSync(expandPath(path)).closeSync();
    return realPath(expandPath(path));
  } catch (error) {
    const fault = FOLDER_FAULTS[systemCode(error) ?? ""] ?? `cannot be read (${systemCode(error)})`;
    throw new UserError("BAD_FOLDER", `${path} ${fault}.`, { remedy: `Give ${flag} a package's top folder.` });
  }
}

/** Undefined: it is no Node or Python package. Of several Python packages, the one called `wanted` is taken. */
export function setupOfTree(root: string, wanted?: string): Setup | undefined {
  const found = setupAt(root);
  if (found?.library?.adapter === "python" && pythonImports(root).some(({ name }) => name === wanted))
    return setupAt(root, { module: wanted });
  if (found) return found;
  if (existsSync(join(root, "index.js"))) return setupAt(root, { language: "JavaScript" });
  const [only, other] = entries(root, /^[^.].*\.[cm]?js$/);
  return only && !other ? setupAt(root, { language: "JavaScript", module: basename(only) }) : undefined;
}

/** Packs and installs the tree, as `name` if one is given. The host paths in `hidden` look empty to it. */
export async function shippedTree(room: Room, setup: Setup, hidden: string[], name?: string): Promise<Tree> {
  const place = room.placeFor(setup, hidden);
  const scratch = mkdtempSync(join(room.folder, "side-"));
  const shipped = await ship(subjectOf(setup, room.backend, place(scratch)), name);
  if ("failure" in shipped) return { ...treeInPlace(room, setup, hidden), surface: { not_loaded: shipped.failure } };
  const { subject, unchecked, leftOut } = shipped;
  const isInstalled = subject.root.startsWith(SHIPPED_FOLDER) && makeWritable(join(scratch, SHIPPED_FOLDER));
  const { scratch: _, execute: __, ...loading } = subject;
  const withSubject = lender(room, place, loading, isInstalled ? scratch : undefined);
  const loadedFrom = isInstalled ? join(scratch, subject.root) : setup.root;
  return { setup, loadedFrom, ...(await withSubject(loaded)), unchecked, leftOut, withSubject };
}

/** The tree, loaded where it lies. */
export async function unshippedTree(room: Room, setup: Setup, hidden: string[]): Promise<Tree> {
  const tree = treeInPlace(room, setup, hidden);
  return { ...tree, ...(await tree.withSubject(loaded)) };
}

async function loaded(subject: OriginalSubject): Promise<Pick<Tree, "surface" | "printsOnLoading">> {
  let printsOnLoading = false;
  const surface = await readSurface(subject, undefined, () => {
    printsOnLoading = true;
  });
  return { surface, printsOnLoading };
}

export function treeInPlace(room: Room, setup: Setup, hidden: string[]): Omit<Tree, "surface"> {
  const place = room.placeFor(setup, hidden);
  const { scratch: _, execute: __, ...loading } = subjectOf(setup, room.backend, place(join(room.folder, "side")));
  return { setup, loadedFrom: setup.root, unchecked: [], leftOut: [], withSubject: lender(room, place, loading) };
}

/** All scratch folders lie side by side, so a path from one holds from each. */
export function lender(
  room: Room,
  place: ReturnType<Room["placeFor"]>,
  loading: Loading,
  installedIn?: string,
): Tree["withSubject"] {
  return async (work) => {
    const scratch = mkdtempSync(join(room.folder, "run-"));
    try {
      if (installedIn) {
        const options = { recursive: true, verbatimSymlinks: true };
        cpSync(join(installedIn, SHIPPED_FOLDER), join(scratch, SHIPPED_FOLDER), options);
      }
      return await work({ ...loading, ...place(scratch) });
    } finally {
      removeTree(scratch);
    }
  };
}
