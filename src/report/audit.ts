import { setTimeout } from "node:timers/promises";
import { ROLE_NAMES } from "../artifacts/common.js";
import { UserError } from "../support/errors.js";
import type { JournalEntry } from "../task/events.js";
import { BrokenJournal, type Position, START } from "../task/journal.js";
import type { Task } from "../task/task.js";
import { isDenial } from "./audit-events.js";

/** An entry must pass every filter that is given, and within a list match any one value. */
export interface AuditFilter {
  /** Short names or ids. */
  role?: string[];
  unit?: string[];
  session?: string[];
  /** Whole types, or their part before the dot. */
  type?: string[];
  /** An ISO time or date, in UTC unless it says otherwise, or a duration back from now. Both ends are included. */
  since?: string;
  until?: string;
  denials?: boolean;
}

export type EntryTest = (entry: JournalEntry) => boolean;

const POLL_MS = 200;
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

/** Throws a UserError for a filter that makes no sense. */
export function entryFilter(filter: AuditFilter, nowMs = Date.now()): EntryTest {
  const roles = filter.role?.map(roleIdOf);
  const since = filter.since === undefined ? -Infinity : timeOf("since", filter.since, nowMs);
  const until = filter.until === undefined ? Infinity : timeOf("until", filter.until, nowMs);
  if (since > until) throw badFilter("--since is later than --until.", "Swap them, or leave one out.");
  const among = (wanted: string[] | undefined, value: unknown) => !wanted?.length || wanted.some((it) => it === value);
  return (entry) => {
    const { role, unit_id, session_id }: Record<string, unknown> = { ...entry };
    const time = Date.parse(entry.time);
    return (
      among(roles, role) &&
      among(filter.unit, unit_id) &&
      among(filter.session, session_id) &&
      (among(filter.type, entry.type) || among(filter.type, entry.type.split(".")[0])) &&
      !(time < since || time > until) &&
      (!filter.denials || isDenial(entry))
    );
  };
}

/** Checks the whole chain at once, and then gives the entries that pass, up to the line that was checked last. */
export function checkedEntries(task: Task, passes: EntryTest): Iterable<JournalEntry> {
  let last = 0;
  for (const { seq } of readJournal(task)) last = seq;
  return (function* () {
    for (const entry of readJournal(task)) {
      if (passes(entry)) yield entry;
      if (entry.seq === last) return;
    }
  })();
}

/** Every entry so far. A task's journal begins with its creation, so an empty one is broken. */
export function* readJournal(task: Task): Generator<JournalEntry> {
  requireJournal(task);
  yield* task.store.journal.entries();
}

/** Every entry after `from`, and then each new one, until `signal` aborts. No line is read twice. */
export async function* followJournal(
  task: Task,
  signal: AbortSignal,
  from: Position = START,
): AsyncGenerator<JournalEntry> {
  requireJournal(task);
  for (let last = from; !signal.aborted; ) {
    for (const { entry, position } of task.store.journal.entriesAfter(last)) {
      last = position;
      yield entry;
      if (signal.aborted) return;
    }
    await setTimeout(POLL_MS, undefined, { signal }).catch(() => {});
  }
}

function requireJournal({ store }: Task): void {
  if (store.journal.size > 0) return;
  throw new BrokenJournal(store.pathOf("contaminated/journal.jsonl"), 1, "it is missing or empty");
}

function roleIdOf(name: string): string {
  if (name === "monitor" || name === "lead") return name;
  const id = Object.entries(ROLE_NAMES).find((names) => names.includes(name))?.[0];
  if (id) return id;
  throw badFilter(`"${name}" is not a role.`, `The roles are ${Object.values(ROLE_NAMES).join(", ")}.`);
}

function timeOf(end: "since" | "until", text: string, nowMs: number): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (amount) return nowMs - Number(amount) * (UNIT_MS[unit] ?? 0);
  const [, date = "", clock, zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(`${date}T${clock ?? "00:00"}${zone}`);
  // Date.parse takes 30 February for a day in March.
  if (!Number.isNaN(time) && new Date(date).toJSON()?.startsWith(date))
    return end === "until" && !clock ? time + DAY_MS - 1 : time;
  throw badFilter(
    `--${end} cannot be "${text}".`,
    "Give a date (2026-03-01), a time (2026-03-01T14:30Z) or a duration back from now (90s, 10m, 2h, 3d, 1w).",
  );
}

function badFilter(message: string, remedy: string): UserError {
  return new UserError("BAD_FILTER", message, { remedy });
}
