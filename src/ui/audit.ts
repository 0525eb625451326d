import { setImmediate } from "node:timers/promises";
import { type AuditFilter, entryFilter, followJournal, readJournal } from "../report/audit.js";
import { describeEvent, isDenial, oneLine } from "../report/audit-events.js";
import type { JournalEntry } from "../task/events.js";
import type { Task } from "../task/task.js";
import { type Line, note, paint, styled } from "./output.js";

interface LogOptions extends AuditFilter {
  all?: boolean;
  follow?: boolean;
}

const ROUTINE = ["artifacts.published", "model.replied"];
const SIGNALS = ["SIGINT", "SIGTERM"] as const;
const ENTRIES_BETWEEN_PAUSES = 1000;

/** Prints the journal as text, up to its end or its first broken line. */
export async function showLog(task: Task, options: LogOptions): Promise<void> {
  const passes = entryFilter(options);
  const hidden = options.all || options.type ? [] : ROUTINE;
  const stopping = new AbortController();
  const stop = () => stopping.abort();
  if (options.follow) for (const signal of SIGNALS) process.once(signal, stop);
  try {
    let shown = false;
    for await (const entry of options.follow ? followJournal(task, stopping.signal) : readJournal(task)) {
      // A signal's handler runs only when the event loop gets a turn.
      if (entry.seq % ENTRIES_BETWEEN_PAUSES === 0) await setImmediate();
      if (!passes(entry) || hidden.includes(entry.type)) continue;
      shown = true;
      if (!(await write(`${paint(logLine(entry), process.stdout)}\n`))) return;
    }
    if (!shown && !options.follow) note("No event matches.");
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

/** Writes to stdout no faster than it is read, and stops when the reader has gone. */
export async function printPieces(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) if (!(await write(piece))) return;
}

function logLine(entry: JournalEntry): Line {
  const sentence = oneLine(describeEvent(entry));
  return [
    styled("dim", oneLine(`${String(entry.seq).padStart(5)}  ${entry.time.replace(/\.\d+Z$/, "Z")}  `)),
    oneLine(`${entry.type.padEnd(22)}  `),
    isDenial(entry) ? styled("yellow", sentence) : sentence,
  ];
}

function write(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}
