import { draftRef } from "../task/layout.js";
import type { Task } from "../task/task.js";

/** A unit's working papers, for a look that takes no lock. */
export function draftsOf({ store }: Task, unitId: string) {
  return {
    draft: store.peek(draftRef(unitId, "analysed", "spec-draft")),
    analysis: store.peek(draftRef(unitId, "analysed", "analysis")),
    sanitized: store.peek(draftRef(unitId, "sanitized", "spec-draft")),
    review: store.peek(draftRef(unitId, "sanitized", "sanitizer-review")),
  };
}
