import { EXIT, UserError } from "../support/errors.js";
import { someOf } from "../support/text.js";
import type { Snapshot } from "./snapshot.js";

/** Stops the run unless each of `refs` is on the disk as it was published. */
export function requireIntact(view: Snapshot, refs: string[], consequence: string): void {
  const edited = view.task.store.edited(refs);
  if (edited.length === 0) return;
  throw new UserError("ARTIFACT_DAMAGED", `Changed during the run: ${someOf(edited)}. ${consequence}`, {
    remedy: "`cleanroom refocus` sets the changed file aside and restores what was published.",
    exit: EXIT.stopped,
  });
}
