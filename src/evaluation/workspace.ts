import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../support/replace-file.js";
import { someOf } from "../support/text.js";
import { currentUser } from "../support/user.js";
import { hashOfFile } from "../wall/safe-files.js";
import { filesBelow } from "./files.js";
import type { Trial } from "./trial.js";

type Snapshot = [path: string, state: { hash: string; writtenMs: number }][];

/** The coarsest clock that a file system keeps. A younger file could change again without its time showing it. */
const SETTLED_MS = 2000;

/** The paths that have changed in the workspace since this was last asked, each with the time of its last change. */
export function takeChanges({ dir, workspace }: Trial): Record<"written" | "removed", Map<string, number>> {
  const file = join(dir, "workspace-files.json");
  const stored: { takenMs: number; files: Snapshot } = existsSync(file)
    ? JSON.parse(readFileSync(file, "utf8"))
    : { takenMs: 0, files: [] };
  const [before, takenMs] = [new Map(stored.files), Date.now()];
  const files: Snapshot = filesBelow(workspace).map((path) => {
    const writtenMs = lstatSync(join(workspace, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    const known = before.get(path);
    const isAsKnown = known?.writtenMs === writtenMs && writtenMs < stored.takenMs - SETTLED_MS;
    return [path, isAsKnown ? known : { hash: hashOfFile(join(workspace, path)) ?? "", writtenMs }];
  });
  replaceFile(file, JSON.stringify({ takenMs, files }));
  const after = new Map(files);
  return {
    written: new Map(
      files.flatMap(([path, { hash, writtenMs }]) => (before.get(path)?.hash === hash ? [] : [[path, writtenMs]])),
    ),
    removed: new Map(
      [...before.keys()].flatMap((path) => (after.has(path) ? [] : [[path, removedMs(join(workspace, path))]])),
    ),
  };
}

/** A change between two commands is a person's, unless the earlier command was cut short before its changes were taken. */
export function noteHandEdits(trial: Trial): void {
  const { written, removed } = takeChanges(trial);
  const paths = [...written.keys(), ...removed.keys()];
  if (paths.length === 0) return;
  if ([...trial.entries()].findLast(({ type }) => type.startsWith("command."))?.type === "command.started") return;
  trial.emit({ type: "person.intervened", kind: "edit", user: currentUser(), detail: someOf(paths), paths });
}

/** A removal changes the folder that held the file. */
function removedMs(path: string): number {
  return existsSync(dirname(path)) ? lstatSync(dirname(path)).ctimeMs : removedMs(dirname(path));
}
