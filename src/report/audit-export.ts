import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import { printable } from "../support/text.js";
import type { JournalEntry } from "../task/events.js";
import type { Task } from "../task/task.js";
import { describeEvent } from "./audit-events.js";
import { writeOutFile } from "./out-file.js";

export type ExportFormat = "json" | "csv";

const FIELDS = ["seq", "time", "type", "session_id", "role", "unit_id", "tool", "path", "outcome"];
const CHAIN = ["prev", "hash"];

export function formatOf(out = ""): ExportFormat {
  return extname(out).toLowerCase() === ".csv" ? "csv" : "json";
}

/** The export, piece by piece. */
export function exportText(task: Task, entries: Iterable<JournalEntry>, format: ExportFormat): Iterable<string> {
  return format === "csv" ? csvText(entries) : jsonText(task, entries);
}

export async function exportToFile(task: Task, entries: Iterable<JournalEntry>, format: ExportFormat, out: string) {
  let events = 0;
  function* counted() {
    for (const entry of entries) {
      events += 1;
      yield entry;
    }
  }
  const file = await writeOutFile(task, out, (temporary) =>
    pipeline(exportText(task, counted(), format), createWriteStream(temporary, { mode: 0o600 })),
  );
  return { file, format, events };
}

/** The escapes that `printable` writes are JSON's own, so each entry reads back unchanged. */
function* jsonText(task: Task, entries: Iterable<JournalEntry>): Generator<string> {
  yield `{"task_id":${printable(JSON.stringify(task.id))},"events":[`;
  let separator = "";
  for (const entry of entries) {
    yield `${separator}\n${printable(JSON.stringify(entry))}`;
    separator = ",";
  }
  yield "\n]}\n";
}

function* csvText(entries: Iterable<JournalEntry>): Generator<string> {
  // Without the byte order mark, Excel does not read UTF-8.
  yield stringify([[...FIELDS, "description", "details", ...CHAIN]], { bom: true, record_delimiter: "windows" });
  for (const entry of entries) {
    const fields: Record<string, unknown> = { ...entry };
    const details = Object.entries(fields).filter(([key]) => !FIELDS.includes(key) && !CHAIN.includes(key));
    const row = [...FIELDS.map((key) => fields[key]), describeEvent(entry), Object.fromEntries(details)];
    yield stringify([[...row, entry.prev, entry.hash]], {
      record_delimiter: "windows",
      quoted_string: true,
      escape_formulas: true,
      cast: { string: cellText, object: (value) => cellText(JSON.stringify(value)) },
    });
  }
}

/** `escape_formulas` looks at the first character only, and a spreadsheet may skip blanks before a formula. */
function cellText(text: string): string {
  return printable(text).replace(/^(?=[\s\p{Cf}])/u, "'");
}
