import { cpSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT, UserError } from "../support/errors.js";
import { replaceFile } from "../support/replace-file.js";
import { someOf } from "../support/text.js";
import type { Task } from "../task/task.js";

/** A new folder of the quarantine, as a ref. */
export function quarantineFolder({ store }: Task, purpose: string): string {
  return `quarantine/${purpose}/${store.journal.length}`;
}

/** Moves whatever is at these refs below `folder`, and puts back what was published there, if anything was. */
export function setAsideAndRestore({ store }: Task, refs: string[], folder: string): void {
  const lost = refs.filter((ref) => store.inventory.has(ref) && store.original(ref) === undefined);
  if (lost.length > 0) {
    throw new UserError("BEYOND_REPAIR", `The spare copy of ${someOf(lost)} is changed or gone too.`, {
      remedy: "Restore the task's folder from a backup, or begin again with `cleanroom start-over`.",
      exit: EXIT.refused,
    });
  }
  for (const ref of refs) {
    const path = store.pathOf(ref);
    if (lstatSync(path, { throwIfNoEntry: false })) {
      cpSync(path, store.pathOf(`${folder}/${ref}`), { recursive: true, verbatimSymlinks: true });
      rmSync(path, { recursive: true });
    }
    const published = store.original(ref);
    if (published === undefined) continue;
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, published);
  }
  if (refs.length > 0) store.record({ type: "work.quarantined", folder, reason: "Changed outside cleanroom." });
}
