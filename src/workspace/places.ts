import { join } from "node:path";
import type { Snapshot } from "../engine/snapshot.js";
import { laneRef, REFS, type Ref } from "../task/layout.js";
import type { Task } from "../task/task.js";

export interface Workspace {
  /** The folder that holds the code. */
  root: string;
  tree: Ref<"code-tree">;
  /** Holds the copies that commands run in. */
  scratch: string;
}

/** A lane builds in a plain folder of its own. Outside a lane, the code is the implementation. */
export function workspaceOf({ task, lane }: Pick<Snapshot, "task" | "lane">): Workspace {
  if (!lane)
    return { root: task.roots.implementation, tree: REFS.codeTree, scratch: join(task.dir, "scratch", "whole") };
  const folder = laneFolder(task, lane.unit_id);
  return {
    root: join(folder, "code"),
    tree: laneRef("contaminated", lane.unit_id, "code-tree"),
    scratch: join(folder, "scratch"),
  };
}

export function laneFolder({ dir }: Task, unitId = ""): string {
  return join(dir, "lanes", unitId);
}
