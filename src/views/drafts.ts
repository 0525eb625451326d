import { draftRef, REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";

/** A unit's working papers, for a look that takes no lock. Left out, the unit is the one in hand. */
export function draftsOf({ store }: Task, unitId = store.peek(REFS.progress)?.iteration?.unit_id ?? "") {
  return {
    draft: store.peek(draftRef(unitId, "analysed", "spec-draft")),
    analysis: store.peek(draftRef(unitId, "analysed", "analysis")),
    sanitized: store.peek(draftRef(unitId, "sanitized", "spec-draft")),
    review: store.peek(draftRef(unitId, "sanitized", "sanitizer-review")),
  };
}
