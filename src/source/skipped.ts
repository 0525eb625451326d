import type { SkippedEntry } from "../artifacts/source-index.js";

/** Whether the entry should have been read, and could not be. */
export function isGap({ reason }: { reason: string }): boolean {
  return /^(file-byte-limit|changed-during-read)$|-error:/.test(reason);
}

/** Each once, with what a person must know first: secrets, then gaps in coverage or in the leak check. */
export function orderSkipped(entries: SkippedEntry[]): SkippedEntry[] {
  const keyed = new Map(entries.map((entry) => [[rank(entry), entry.root_id, entry.path].join("\0"), entry]));
  return [...keyed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}

function rank(entry: SkippedEntry): number {
  const { reason } = entry;
  const isChoice = ["excluded", "vendored", "generated", "minified", "twin", "gitignored"].includes(reason);
  return [reason === "secret", isGap(entry), reason === "too-large-to-guard", isChoice, true].indexOf(true);
}
