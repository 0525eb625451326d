import { withoutHostPath } from "../artifacts/config.js";
import type { JournalEntry } from "../task/events.js";

export type EntryOf<T extends JournalEntry["type"]> = Extract<JournalEntry, { type: T }>;

export function entriesOf<T extends JournalEntry["type"]>(entries: JournalEntry[], type: T): EntryOf<T>[] {
  return entries.filter((entry): entry is EntryOf<T> => entry.type === type);
}

type Seating = "controlled" | "recorded" | "outside";

/** Whether the controller held the whole conversation, played a recording, or only answered tool calls. */
export function seatingOf(model: string): Seating {
  if (model.startsWith("replay:")) return "recorded";
  return model === "external" || model.startsWith("agent:") ? "outside" : "controlled";
}

/** A recording or an agent may be named by a host path, which says nothing to a reader. */
export function modelLabel(model: string): string {
  if (seatingOf(model) === "recorded") return "a recording";
  return model === "external" ? "an outside seat" : withoutHostPath(model);
}

/** How a session was really filled, from its start to its end. */
export interface Sitting {
  /** "confined": by an agent in the sandbox, each time that one was started. */
  seating: Seating | "confined";
  /** The addresses that confined agents could reach. */
  addresses: string[];
  /** Why an agent ran outside the sandbox. */
  reasons: string[];
}

/** A session may change hands at an amendment, so its first model does not settle this. */
export function sittingsOf(entries: JournalEntry[]): Map<EntryOf<"session.started">, Sitting> {
  const sittings = new Map<EntryOf<"session.started">, Sitting>();
  const open = new Map<string, { sitting: Sitting; awaitsAgent: boolean; held: boolean }>();
  for (const entry of entries) {
    if (entry.type === "task.amended") for (const state of open.values()) state.held = false;
    if (entry.type === "session.started") {
      const sitting: Sitting = { seating: seatingOf(entry.model), addresses: [], reasons: [] };
      sittings.set(entry, sitting);
      open.set(entry.session_id, {
        sitting,
        awaitsAgent: entry.model.startsWith("agent:"),
        held: sitting.seating !== "outside",
      });
    }
    const state = "session_id" in entry && open.get(entry.session_id ?? "");
    if (!state) continue;
    const { sitting } = state;
    if (entry.type === "model.replied") state.held = true;
    else if (entry.type === "agent.started" && entry.sandbox !== null) {
      if (state.awaitsAgent || sitting.seating === "controlled") sitting.seating = "confined";
      sitting.addresses.push(...entry.addresses);
      Object.assign(state, { awaitsAgent: false, held: true });
    } else if (entry.type === "agent.started" || (entry.type === "tool.called" && !state.held)) {
      if (entry.type === "agent.started" && entry.sandbox === null) sitting.reasons.push(entry.reason);
      sitting.seating = "outside";
      state.awaitsAgent = false;
    }
  }
  return sittings;
}
