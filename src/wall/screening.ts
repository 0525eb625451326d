import type { LeakReach, Match } from "../artifacts/reports.js";
import { mayHoldText } from "../source/every-file.js";
import { LEAK_CHECK_LIMITS } from "../source/limits.js";
import type { Original } from "../source/original.js";
import { INSIDE, textsIn } from "../source/texts-in.js";
import type { Gate } from "./gate.js";
import { isComparable } from "./leak/corpus.js";
import { verdictOf } from "./leak/finding.js";
import type { TableScreen } from "./table-screen.js";

export interface Screening {
  /** `nothing-read` when one side has no text, so that finding no match shows nothing. */
  verdict: ReturnType<typeof verdictOf> | "nothing-read";
  matches: Match[];
  reach: LeakReach;
}

/** The rest are only counted. */
const MAX_LISTED = 200;

/** Compares files of new code with the original, whatever they are called and whatever they hold. */
export function screenCode(
  gate: Gate,
  original: Original,
  files: Iterable<{ path: string; bytes: Buffer }>,
  tables?: TableScreen,
): Screening {
  const matches: Match[] = [];
  const unread: Original["unread"] = [];
  let read = 0;
  for (const { path, bytes } of files) {
    const contents = textsIn(path, bytes, LEAK_CHECK_LIMITS.max_file_bytes);
    read += contents.texts.filter(({ text }) => /\S/.test(text)).length;
    const own = tables?.screen(gate, path, bytes, contents.texts[0]?.text) ?? { gate, matches: [] };
    matches.push(...own.matches);
    for (const part of [...contents.texts, ...contents.scraps]) {
      // Lines of an archive's member, or of a binary's text, are none of the file's.
      const hasLines = part.path === path && part === contents.texts[0];
      for (const { level, kind, length, line, endLine, source } of own.gate.code(part.path, part.text)) {
        const lines = hasLines ? { line, end_line: endLine } : { line: 1, end_line: 1 };
        const theirs = source && { path: source.path, line: source.line, end_line: source.endLine };
        matches.push({ path, level, kind, length, ...lines, source: theirs });
      }
    }
    for (const missed of contents.unread) {
      const gap = mayHoldText(missed);
      unread.push({ ...missed, gap });
      const level = missed.reason === "binary-file" && !missed.path.includes(INSIDE) ? "block" : "review";
      if (gap) matches.push({ path, level, kind: "unreadable", length: 0, line: 1, end_line: 1 });
    }
  }
  const reach = { code: sideOf(read, unread), source: reachInto(original) };
  const found = verdictOf(matches);
  if (found !== "block" && (read === 0 || reach.source.read === 0)) return { verdict: "nothing-read", matches, reach };
  return { verdict: found === "clear" && reach.source.gaps > 0 ? "review" : found, matches, reach };
}

/** How much of the original the leak check knows. With nothing but licences and dependencies, it knows none. */
export function reachInto({ files, unread }: Original): LeakReach["source"] {
  return sideOf(files.some(isComparable) ? files.length : 0, unread);
}

/** How many files on both sides may hold text, and were not read. */
export function gapsIn({ code, source }: LeakReach): number {
  return code.gaps + source.gaps;
}

function sideOf(read: number, unread: Original["unread"]): LeakReach["code"] {
  const counts: Record<string, number> = {};
  for (const { reason } of unread) counts[reason] = (counts[reason] ?? 0) + 1;
  const gaps = unread.filter(({ gap }) => gap);
  const listed = [...gaps, ...unread.filter(({ gap }) => !gap)].slice(0, MAX_LISTED);
  return { read, gaps: gaps.length, unread: counts, listed: listed.map(({ path, reason }) => ({ path, reason })) };
}
