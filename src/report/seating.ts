import { withoutHostPath } from "../artifacts/config.js";
import type { JournalEntry } from "../task/events.js";

export type EntryOf<T extends JournalEntry["type"]> = Extract<JournalEntry, { type: T }>;

export function entriesOf<T extends JournalEntry["type"]>(entries: JournalEntry[], type: T): EntryOf<T>[] {
  return entries.filter((entry): entry is EntryOf<T> => entry.type === type);
}

/** Whether the controller held the whole conversation, played a recording, or only answered tool calls. */
export function seatingOf(model: string): "controlled" | "recorded" | "outside" {
  if (model.startsWith("replay:")) return "recorded";
  return model === "external" || model.startsWith("agent:") ? "outside" : "controlled";
}

/** A recording or an agent may be named by a host path, which says nothing to a reader. */
export function modelLabel(model: string): string {
  if (seatingOf(model) === "recorded") return "a recording";
  return model === "external" ? "an outside seat" : withoutHostPath(model);
}
