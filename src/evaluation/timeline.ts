import { existsSync } from "node:fs";
import type { z } from "zod";
import type { Entry, EntryOf } from "../session/transcript.js";
import { readLines } from "../support/append-log.js";
import { sha256 } from "../support/hash.js";
import { BrokenJournal } from "../task/journal.js";
import type { LastWords } from "./tools.js";
import type { Action, Trial, TrialEntry } from "./trial.js";

/** `at` orders everything: it is the journal's line, with a fraction for the place within one call. */
export interface Moment extends Action {
  at: number;
  /** The call's arguments and all that it printed. */
  asked: string;
  output: string;
}

export interface Gap {
  at: number;
  what: string;
}

export interface Timeline {
  entries: TrialEntry[];
  moments: Moment[];
  gaps: Gap[];
  /** What the model said each time that it finished. */
  endings: (z.infer<typeof LastWords> & { at: number })[];
  transcript: "complete" | "partial" | "unavailable";
}

/** What happened, in order. Only a call that both the journal and the transcript hold counts, and any other is a gap. */
export function timelineOf(trial: Trial): Timeline {
  const { entries, broken } = journalOf(trial);
  const stored = storedEntries(trial.transcriptFile);
  const calls = stored.flatMap((entry) => (entry.type === "reply" ? entry.message.calls : []));
  const asked = new Map(calls.map((call) => [sha256(call.arguments), call.arguments]));
  const results = new Map(stored.flatMap((entry) => (entry.type === "result" ? [[keyOf(entry), entry] as const] : [])));
  const timeline: Omit<Timeline, "transcript"> = { entries, moments: [], gaps: [], endings: [] };

  let running: { at: number; actions: Action[] } | undefined;
  const cutShort = () =>
    running &&
    timeline.gaps.push({
      at: running.at,
      what: `The command at #${running.at} was cut short, and what it did is not on record.`,
    });
  for (const entry of entries) {
    if (entry.type === "command.started") {
      cutShort();
      running = { at: entry.seq, actions: [] };
    }
    if (entry.type === "command.ended") {
      running = { at: entry.seq, actions: entry.actions };
      if (entry.lost)
        timeline.gaps.push({
          at: entry.seq,
          what: `The commands of the script at #${entry.seq} could not be told apart.`,
        });
    }
    if (entry.type !== "tool.called") continue;
    const [args, result] = [asked.get(entry.arguments_sha256), results.get(`${entry.call_id} ${entry.result_sha256}`)];
    const { at, actions } = running ?? { at: entry.seq, actions: [] };
    running = undefined;
    if (args === undefined || !result) {
      timeline.gaps.push({
        at,
        what: `The call at #${entry.seq} is missing from the transcript, or was changed there.`,
      });
      continue;
    }
    timeline.moments.push(
      ...actions.map((action, place) => ({
        ...action,
        at: at + place / actions.length,
        asked: args,
        output: result.text,
      })),
    );
    if (result.end?.kind === "submitted")
      timeline.endings.push({ ...(result.end.value as z.infer<typeof LastWords>), at });
  }
  cutShort();
  timeline.gaps.push(...broken);
  if (stored.length === 0)
    return {
      ...timeline,
      gaps: [{ at: 1, what: "The transcript is missing or cannot be read." }],
      transcript: "unavailable",
    };
  return { ...timeline, transcript: timeline.gaps.length > 0 ? "partial" : "complete" };
}

export function entriesOfType<T extends TrialEntry["type"]>(
  { entries }: Timeline,
  type: T,
): Extract<TrialEntry, { type: T }>[] {
  return entries.filter((entry): entry is Extract<TrialEntry, { type: T }> => entry.type === type);
}

export function lineOf({ at }: { at: number }): number {
  return Math.floor(at);
}

function journalOf(trial: Trial): { entries: TrialEntry[]; broken: Gap[] } {
  const entries: TrialEntry[] = [];
  try {
    for (const entry of trial.entries()) entries.push(entry);
    return { entries, broken: [] };
  } catch (error) {
    if (!(error instanceof BrokenJournal)) throw error;
    return {
      entries,
      broken: [{ at: entries.length + 1, what: `The journal fails its check after #${entries.length}: ${error.why}.` }],
    };
  }
}

/** A damaged line is passed over, and shows as a call that the journal has alone. */
function storedEntries(file: string): Entry[] {
  return [...(existsSync(file) ? readLines(file) : [])].flatMap(({ line }) => {
    try {
      const entry: Entry = JSON.parse(line);
      const isWhole =
        entry.type === "reply"
          ? entry.message.calls.every((call) => typeof call.arguments === "string")
          : entry.type !== "result" || typeof entry.text === "string";
      return isWhole ? [entry] : [];
    } catch {
      return [];
    }
  });
}

function keyOf({ callId, text }: EntryOf<"result">): string {
  return `${callId} ${sha256(text)}`;
}
