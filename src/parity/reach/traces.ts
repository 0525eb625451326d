import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Statement } from "./statements.js";

/** A file that is measured. A sandbox may show it at any path, so it is known there by its name and its size. */
export interface Source {
  path: string;
  bytes: number;
  /** Its length in UTF-16 units, without a byte order mark. */
  units: number;
  hasMark: boolean;
  statements: Statement[];
}

/** That a file was loaded, and which of its statements ran. */
export interface Trace {
  source: Source;
  ran: Statement[];
}

const Range = z.object({ startOffset: z.int(), endOffset: z.int(), count: z.number() });
const Functions = z.array(z.object({ ranges: z.array(Range) }));
const Coverage = z.object({ result: z.array(z.object({ url: z.string(), functions: z.unknown() })) });

/** From what `adapters/reach.py` writes. */
export function pythonTraces(notes: string, sources: Source[]): Trace[] {
  const byFile = new Map<string, Set<string>>();
  for (const note of notes.split("\0")) {
    const [, event, file] = /^(\w+ \d+) (\d+ .+)$/s.exec(note) ?? [];
    if (event && file) byFile.set(file, (byFile.get(file) ?? new Set<string>()).add(event));
  }
  return [...byFile].flatMap(([file, events]) => {
    const source = sourceAt(file, sources, ({ bytes }) => file.startsWith(`${bytes} `));
    // Defining `def f(): return 1` runs its line too, but outside the function.
    const hasRun = ({ line, lastLine, place }: Statement) => {
      for (let at = line; at <= lastLine; at++) {
        if (events.has(`${place === "function" ? place : "outside"} ${at}`)) return true;
      }
      return false;
    };
    return source ? { source, ran: source.statements.filter(hasRun) } : [];
  });
}

/** From a file that `NODE_V8_COVERAGE` asks for. A process that was killed leaves none, or half of one. */
export function v8Traces(json: string, sources: Source[]): Trace[] {
  try {
    return Coverage.parse(JSON.parse(json)).result.flatMap(({ url, functions }) =>
      url.startsWith("file:") ? scriptTrace(fileURLToPath(url), Functions.parse(functions), sources) : [],
    );
  } catch {
    return [];
  }
}

function scriptTrace(path: string, functions: z.infer<typeof Functions>, sources: Source[]): Trace[] {
  const ranges = functions.flatMap((entry) => entry.ranges);
  const length = ranges[0]?.endOffset ?? 0;
  // `require` keeps a byte order mark, and `import` drops it.
  const source = sourceAt(path, sources, ({ units, hasMark }) => length === units || (hasMark && length === units + 1));
  if (!source) return [];
  const counts = new Uint8Array(length);
  const size = (range: z.infer<typeof Range>) => range.endOffset - range.startOffset;
  // Ranges nest, and the innermost says whether code ran.
  for (const { startOffset, endOffset, count } of ranges.toSorted((a, b) => size(b) - size(a))) {
    counts.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  }
  return [{ source, ran: source.statements.filter(({ offset }) => counts[offset + length - source.units]) }];
}

/** Of the files that fit, the one whose path ends most like this one. */
function sourceAt(path: string, sources: Source[], fits: (source: Source) => boolean): Source | undefined {
  const steps = path.split("/").reverse();
  const shared = (source: Source) => {
    const own = source.path.split("/").reverse();
    const at = own.findIndex((step, depth) => step !== steps[depth]);
    return at < 0 ? own.length + 0.5 : at;
  };
  return sources.filter((source) => fits(source) && shared(source) > 0).sort((a, b) => shared(b) - shared(a))[0];
}
