import { EXIT } from "../support/errors.js";
import { plural, someOf } from "../support/text.js";
import type { Match, ScanFinding, ScanResult } from "../wall/scan.js";
import { type Line, MARKS, type Outcome, styled } from "./output.js";
import { sideBySide, wrapped } from "./scan-layout.js";

const MAX_SHOWN = 20;
const MIN_WIDTH = 20;
const LIMITS =
  "This check finds shared wording, code and names. It cannot see a paraphrased algorithm, a copied design or a " +
  "short copied formula, and it is no legal opinion.";

const DESCRIPTIONS: Record<Match["kind"], (length: number) => string> = {
  exact: () => "the same code as in the source",
  renamed: (length) => `${length} tokens follow the source, apart from names`,
  words: (length) => `${length} words are the same as in the source`,
  "private-name": () => "a name that is private to the source, or on your denylist",
  "source-path": () => "a path or folder name of the source",
  "code-shape": () => "the shape of code, a diff or a stack trace",
};

export function showScan(result: ScanResult, columns = 100): Outcome {
  return {
    json: result,
    exit: result.verdict === "block" ? EXIT.refused : EXIT.done,
    get lines() {
      return reportLines(result, Math.max(columns, MIN_WIDTH));
    },
  };
}

function reportLines(result: ScanResult, width: number): Line[] {
  const { verdict, findings, skipped } = result;
  const blocking = findings.filter(({ level }) => level === "block").length;
  const compared = `${plural(result.checked_files, "file")} against ${plural(result.source_files, "source file")}`;
  const counts = verdict === "clear" ? "no findings" : `${blocking} blocking, ${findings.length - blocking} for review`;
  const hidden = findings.length - MAX_SHOWN;
  return [
    ...findings.slice(0, MAX_SHOWN).flatMap((finding) => [...linesOf(finding, width), ""]),
    ...(hidden > 0 ? wrapped(`${plural(hidden, "more finding")} not shown. --json lists all.`, width) : []),
    ...(skipped.length > 0 ? wrapped(`Skipped: ${someOf(skipped.map(({ file }) => file))}.`, width) : []),
    ...unreadLines("what was checked", result.unread.checked, width),
    ...unreadLines("the source", result.unread.source, width),
    ...marked(verdict, `Verdict: ${verdict}. Checked ${compared}: ${counts}.`, width),
    ...wrapped(LIMITS, width).map((line) => styled("dim", line)),
  ];
}

function unreadLines(side: string, counts: Record<string, number>, width: number): Line[] {
  const parts = Object.entries(counts).map(([reason, count]) => `${count} ${reason}`);
  return parts.length > 0 ? wrapped(`Not read in ${side}: ${parts.join(", ")}.`, width) : [];
}

function linesOf(finding: ScanFinding, width: number): Line[] {
  const { file, level, line } = finding;
  if (finding.kind === "unreadable") {
    const outcome = level === "block" ? "so the check fails" : "so it may hide a copy";
    return marked(level, `${level} ${file}: could not be read (${finding.reason}), ${outcome}`, width);
  }
  const { kind, length, json_path, source } = finding;
  const place = `${file}:${line}${json_path ? ` ${json_path}` : ""}`;
  const sides = source ? [finding, source] : [finding];
  return [
    ...marked(level, `${level} ${place}: ${DESCRIPTIONS[kind](length)}`, width),
    ...(source ? wrapped(`source: ${source.file}:${source.line}`, width - 2).map((part) => `  ${part}`) : []),
    ...sideBySide(sides, width - 2).map((row) => `  ${row}`),
  ];
}

function marked(verdict: ScanResult["verdict"], text: string, width: number): Line[] {
  const mark = { clear: MARKS.done, review: MARKS.warning, block: MARKS.failed }[verdict];
  return wrapped(text, width - 2).map((part, at) => [at === 0 ? mark : " ", " ", styled("bold", part)]);
}
