import { MOST_SLOWDOWN } from "../artifacts/examination.js";
import { LEAST_REACH } from "../artifacts/reach.js";
import { compareTrees } from "../comparison/compare-trees.js";
import type { Example, Origin, ParityRequest, Report } from "../comparison/report.js";
import { describeInput, describeOutcome } from "../parity/outcomes.js";
import { EXIT } from "../support/errors.js";
import { plural, someOf } from "../support/text.js";
import { type Line, MARKS, type Outcome, type Span, styled, table } from "./output.js";
import { visible } from "./visible.js";
import { watched } from "./watched.js";

const MOST = { examples: 10, missing: 15, failures: 10, dropped: 5, earlier: 3, scriptLines: 12, characters: 300 };
const EXITS = { same: EXIT.done, different: EXIT.failed, "nothing-compared": EXIT.usage };

export function watchParity(request: ParityRequest): Promise<Report> {
  return watched((signal, status) => compareTrees({ ...request, signal, onStage: (words) => status(`${words}…`) }));
}

/** The details come first, so that the table and the verdict are what stays on the screen. */
export function showParity(report: Report): Outcome {
  const { examples, missing, exam, not_loaded, notes, original, candidate } = report;
  const failures = exam?.failures.map(({ id, message }) => `${id}: ${message}`) ?? [];
  const side = ({ name, language }: Report["original"]) => `${cut(name)} (${language})`;
  return {
    json: { ...report, reach: { ...report.reach, lines: report.reach.lines ?? { reached: 0, total: 0 } } },
    exit: EXITS[report.verdict],
    lines: [
      ...listing("The new code does not load", not_loaded?.split("\n") ?? [], Number.POSITIVE_INFINITY),
      ...examples.slice(0, MOST.examples).flatMap(exampleLines),
      ...more(examples.length - MOST.examples, "more difference", ""),
      ...listing("Missing in the new code", not_loaded ? [] : missing, MOST.missing, report.command),
      ...listing("The original's tests that fail on the new code", failures, MOST.failures, exam?.command),
      ...droppedLines(report.dropped),
      styled("bold", `${side(candidate)} against the original ${side(original)}`),
      ...table(rowsOf(report), "  "),
      ...notes.map((note) => [MARKS.warning, ` ${cut(note, 600)}`]),
      verdictLine(report),
    ],
  };
}

function exampleLines(example: Example): Line[] {
  const { input, after, count, original, candidate, differences, command, loaded_by } = example;
  const alike = count > 1 ? `, and ${count - 1} more like it` : "";
  const shown = "script" in input ? input.script.trimEnd().split("\n") : [describeInput(input)];
  const rows = (label: string, texts: string[], style?: "green" | "red") =>
    texts.map((text, at): Span[] => [at ? "" : label, style ? styled(style, visible(text)) : visible(text)]);
  const some = (texts: string[], most: number) =>
    texts.length > most ? [...texts.slice(0, most), `… and ${texts.length - most} more`] : texts;
  return [
    [MARKS.failed, " ", styled("bold", originWords(example)), loaded_by ? `, loaded by ${loaded_by}` : "", alike],
    ...table(
      [
        ...rows("after", some(after.map(describeInput), MOST.earlier)),
        ...rows(
          "script" in input ? "script" : "input",
          some(shown, MOST.scriptLines).map((text) => cut(text, 600)),
        ),
        ...rows("original", [outcomeWords(original)], "green"),
        ...rows("new code", [outcomeWords(candidate)], "red"),
        // One that only sets the two results side by side says nothing new.
        ...rows(
          "differs",
          differences.filter((text) => !text.includes("; expected: ")),
        ),
      ],
      "  ",
    ),
    ...againLines(command),
    "",
  ];
}

function outcomeWords(outcome: Example["original"]): string {
  const hasNoFiles = "files" in outcome && Object.keys(outcome.files ?? {}).length === 0;
  return describeOutcome(hasNoFiles ? { ...outcome, files: undefined } : outcome);
}

function againLines(command: string | undefined): Line[] {
  return command ? ["  To see it again:", `    ${command}`] : [];
}

function droppedLines(dropped: Report["dropped"]): Line[] {
  if (dropped.length === 0) return [];
  return [
    [MARKS.warning, " ", styled("bold", "Dropped, since the original sets no standard for them")],
    ...dropped.slice(0, MOST.dropped).map((entry) => `  ${originWords(entry)}: ${cut(entry.reason)}`),
    ...more(dropped.length - MOST.dropped, "more case", "  "),
    "",
  ];
}

function originWords({ from, line, name = "" }: Origin): string {
  if (from === "corpus") return `The corpus file ${cut(name)}`;
  if (from === "loading") return "Loading the package";
  if (from === "constant") return `The constant ${cut(name)}`;
  return `${from === "case" ? "Case" : "The case on line"} ${line}${name && ` (${cut(name, 100)})`}`;
}

function listing(title: string, items: string[], most: number, command?: string): Line[] {
  if (items.length === 0) return [];
  const shown = items.slice(0, most).map((item) => `  ${cut(item)}`);
  return [
    [MARKS.failed, " ", styled("bold", title)],
    ...shown,
    ...more(items.length - most, "more line", "  "),
    ...againLines(command),
    "",
  ];
}

function more(count: number, noun: string, indent: string): Line[] {
  return count > 0 ? [`${indent}${plural(count, noun)} not shown. --json lists all.`] : [];
}

function rowsOf(report: Report): Span[][] {
  const { total, matched, dropped, surface, missing, constants, exam, reach, speed, not_loaded } = report;
  const row = (isGood: boolean, label: string, text: string, bad = MARKS.failed) => [
    isGood ? MARKS.done : bad,
    label,
    text,
  ];
  const rows: Span[][] = [];
  if (total + dropped.length > 0) {
    const why = report.undefined_behaviour > 0 ? `, ${report.undefined_behaviour} for undefined behaviour` : "";
    const aside = dropped.length > 0 ? `; ${dropped.length} dropped${why}` : "";
    rows.push(row(matched === total && total > 0, "Cases", `${outOf(matched, total)} match${aside}`));
  }
  if (surface > 0 && !not_loaded)
    rows.push(
      row(missing.length === 0, "Surface", `${plural(surface, "public name")}, ${missing.length || "none"} missing`),
    );
  if (constants.total > 0)
    rows.push(
      row(constants.matched === constants.total, "Constants", `${outOf(constants.matched, constants.total)} match`),
    );
  if (exam) {
    const text = `${outOf(exam.passed, exam.total)} pass; ${exam.set_apart} set apart`;
    rows.push(row(exam.passed === exam.total && exam.total > 0, "Exam", text));
  }
  if (total > 0) rows.push(row(isWellReached(report), "Reach", reachWords(reach), MARKS.warning));
  if (speed) {
    const text = `${speed.ratio.toFixed(1)} times the original's time on ${plural(speed.cases, "case")}`;
    rows.push(row(speed.ratio <= MOST_SLOWDOWN, "Speed", text, MARKS.warning));
  }
  return rows;
}

function isWellReached({ reach: { lines } }: Report): boolean {
  return lines !== null && lines.reached >= LEAST_REACH * lines.total;
}

function reachWords({ lines, files, sample, obstacle = "" }: Report["reach"]): string {
  if (!lines) return `not measured. ${cut(obstacle)}`;
  const worst = files
    .filter(({ unreached }) => unreached.length > 0)
    .sort((a, b) => b.unreached.length - a.unreached.length);
  const where =
    worst.length > 0
      ? `; unreached in ${cut(
          someOf(
            worst.map(({ path }) => path),
            2,
          ),
        )}`
      : "";
  return `${sample ? `a sample of ${sample} cases runs` : "the cases run"} ${outOf(lines.reached, lines.total)} of the original's lines${where}`;
}

function verdictLine(report: Report): Line {
  const { verdict, total, exam, reach, speed } = report;
  if (verdict === "different") return [MARKS.failed, " ", styled("bold", "The new code is not a drop-in.")];
  if (verdict === "nothing-compared")
    return [MARKS.failed, " ", styled("bold", "No behaviour could be compared, so nothing has passed.")];
  if (total === 0 && !exam) {
    const advice = " Give --cases, --corpus or --exam to compare it.";
    return [MARKS.warning, " ", styled("bold", "Nothing is missing, but no behaviour was compared."), advice];
  }
  const share = reach.lines
    ? `only ${Math.floor((100 * reach.lines.reached) / reach.lines.total)}% of the original`
    : "";
  const buts = [
    ...(report.dropped.length > 0 ? [`${plural(report.dropped.length, "case")} could not be compared`] : []),
    ...(total > 0 && !isWellReached(report)
      ? [share ? `${reach.sample ? "the sample reaches" : "the cases reach"} ${share}` : "reach was not measured"]
      : []),
    ...(speed && speed.ratio > MOST_SLOWDOWN ? [`the new code takes ${speed.ratio.toFixed(1)} times as long`] : []),
  ];
  const text = `No difference was found${buts.length > 0 ? `, but ${buts.join(", and ")}` : ""}.`;
  return [buts.length > 0 ? MARKS.warning : MARKS.done, " ", styled("bold", text)];
}

function outOf(part: number, whole: number): string {
  return `${part.toLocaleString("en-US")} of ${whole.toLocaleString("en-US")}`;
}

/** One line of bounded length, whatever either side put in it. */
function cut(text: string, most = MOST.characters): string {
  const line = text.trimEnd().replace(/\s*\n\s*/g, " ");
  return visible(line.length > most ? `${line.slice(0, most).toWellFormed()}…` : line);
}
