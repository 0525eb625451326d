import type { FileSegment, Metrics } from "../artifacts/source-index.js";
import { LIMITS } from "./limits.js";

const BYTES_PER_TOKEN = 4;
const SEGMENT_BYTES = LIMITS.max_batch_tokens * BYTES_PER_TOKEN;
/** Where to cut, best first: before a top-level declaration, at a blank line, at any line's end. */
const BREAKS = [/^.*\n\r?\n(?=\S)/s, /^.*\n\r?\n/s, /^.*\n/s];

/** `bytes` counts the text as UTF-8, which is how a model is sent it. */
export function measure(text: string): Metrics {
  const bytes = Buffer.byteLength(text);
  const lines = countBreaks(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
  return { bytes, lines, estimated_tokens: Math.ceil(bytes / BYTES_PER_TOKEN) };
}

/** Consecutive parts that each fit a batch. None for a file that fits whole. */
export function segmentsOf(fileId: string, text: string): FileSegment[] {
  const segments: FileSegment[] = [];
  if (Buffer.byteLength(text) <= SEGMENT_BYTES) return segments;
  for (let rest = text, line = 1; rest !== ""; ) {
    const part = firstPart(rest);
    const metrics = measure(part);
    const ordinal = segments.length + 1;
    segments.push({
      segment_id: `segment-${fileId}-${String(ordinal).padStart(4, "0")}`,
      file_id: fileId,
      ordinal,
      start_line: line,
      end_line: line + metrics.lines - 1,
      metrics,
    });
    line += countBreaks(part);
    rest = rest.slice(part.length);
  }
  return segments;
}

function firstPart(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(SEGMENT_BYTES));
  const most = text.slice(0, read);
  if (read === text.length) return most;
  const cuts = BREAKS.map((pattern) => pattern.exec(most)?.[0]);
  return cuts.find((cut) => cut && cut.length > read * 0.75) ?? cuts.at(-1) ?? most;
}

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
