import { lastSessionIn } from "../decisions/rebuilding.js";
import type { JournalEntry } from "../task/events.js";

/** How a recording treats work that an incident took away. Each is a set of session ids. */
export interface Redone {
  /** Builders' sessions whose work matched the original. */
  leftOut: Set<string>;
  /** Those of them that asked for a split, on which the rest of the run rests. */
  splitting: Set<string>;
  /** The last session of a lane before each of its rebuilds. */
  rebuiltAfter: Set<string>;
}

const BUILDS = ["implement", "polish"];
const MATCHES = ["code-match", "command-output"];

/**
 * A match lies in what a lane's builders wrote since its code last passed the leak check. What passed stays in the
 * recording, so a replay meets a match that only a merge made, or a manager's suspicion, again.
 */
export function redoneIn(entries: JournalEntry[]): Redone {
  const redone: Redone = { leftOut: new Set(), splitting: new Set(), rebuiltAfter: new Set() };
  const decisions = new Map(
    entries.flatMap((e) => (e.type === "incident.closed" ? [[e.incident_id, e.decision]] : [])),
  );
  let unscreened: { session_id: string; unit_id: string | null; splits?: boolean }[] = [];

  for (const [at, entry] of entries.entries()) {
    if (!("unit_id" in entry)) continue;
    // The polish of the whole package names no unit, and works alone.
    const isOwn = ({ unit_id }: { unit_id: string | null }) => unit_id === null || unit_id === entry.unit_id;
    if (entry.type === "session.started" && BUILDS.includes(entry.step)) {
      unscreened.push({ session_id: entry.session_id, unit_id: entry.unit_id });
    } else if (entry.type === "session.ended" && entry.outcome === "left-out") {
      redone.leftOut.add(entry.session_id);
    } else if (entry.type === "step.taken") {
      const builder = BUILDS.includes(entry.step) && unscreened.findLast(isOwn);
      if (builder) builder.splits = entry.result === "split";
      if (/^(screen|close)/.test(entry.step)) unscreened = unscreened.filter((one) => !isOwn(one));
    } else if (entry.type === "incident.opened" || entry.type === "rebuild.replayed") {
      const decision = entry.type === "incident.opened" ? decisions.get(entry.incident_id) : "rebuild";
      if (decision === "accept") continue;
      const last = lastSessionIn(entries.slice(0, at), entry.unit_id);
      const own = unscreened.filter(isOwn);
      const isMatch = entry.type === "rebuild.replayed" || MATCHES.includes(entry.cause);
      const matched = isMatch && own.at(-1)?.session_id === last ? own : [];
      for (const { session_id, splits } of matched) {
        redone.leftOut.add(session_id);
        if (splits) redone.splitting.add(session_id);
      }
      // A match that is still undecided can go on in a replay only as a rebuild.
      if (last && (decision || matched.length > 0)) redone.rebuiltAfter.add(last);
      unscreened = unscreened.filter((one) => !isOwn(one));
    }
  }
  return redone;
}
