import { EXIT, UserError } from "../support/errors.js";
import { someOf } from "../support/text.js";
import type { Run } from "./snapshot.js";

/** Stops the run unless each of `refs` is on the disk as it was published. */
export function requireIntact(run: Run, refs: string[], consequence: string): void {
  const edited = run.task.store.edited(refs);
  if (edited.length === 0) return;
  throw new UserError("ARTIFACT_DAMAGED", `Changed during the run: ${someOf(edited)}. ${consequence}`, {
    remedy: "`cleanroom refocus` sets the changed file aside and restores what was published.",
    exit: EXIT.stopped,
  });
}
