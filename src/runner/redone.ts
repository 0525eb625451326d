import type { Task } from "../task/task.js";

/** What a recording leaves out: work that matched the original, and that a fresh session did again. */
export interface Redone {
  sessions: Set<string>;
  /** The journal's `seq` of each step that was taken again only for that. */
  steps: Set<number>;
}

/** The first session that has written a unit's code since its last commit. */
interface Writer {
  session: string;
  isAlone: boolean;
  isRebuilt?: boolean;
}

/**
 * Only a session that the rest of the run owes nothing to can go: it wrote all the code that was quarantined, no session
 * came after it, and no lane landed before the work began again.
 */
export function redoneIn({ store }: Task): Redone {
  const redone: Redone = { sessions: new Set(), steps: new Set() };
  const writers = new Map<string | null, Writer>();
  const matched = new Map<string, Writer | undefined>();
  for (const entry of store.journal.entries()) {
    const unit = "unit_id" in entry ? (entry.unit_id ?? null) : null;
    const writer = writers.get(unit);
    if (entry.type === "session.started") {
      if (writer) writer.isAlone = false;
      else if (entry.step === "implement") writers.set(unit, { session: entry.session_id, isAlone: true });
    } else if (entry.type === "incident.opened" && entry.cause === "code-match") {
      matched.set(entry.incident_id, writer);
    } else if (entry.type === "incident.closed" && entry.decision === "rebuild") {
      const suspect = matched.get(entry.incident_id);
      if (suspect) suspect.isRebuilt = true;
    } else if (entry.type === "step.taken" && entry.step === "commit") {
      writers.delete(unit);
      for (const other of writers.values()) other.isAlone = false;
    } else if (entry.type === "step.taken" && entry.step === "branch" && writer?.isRebuilt && writer.isAlone) {
      redone.sessions.add(writer.session);
      redone.steps.add(entry.seq);
      writers.delete(unit);
    }
  }
  return redone;
}
