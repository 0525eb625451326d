import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf } from "../artifacts/stops.js";
import { scorecardPage } from "../evaluation/page.js";
import { scorecardOf } from "../evaluation/scorecard.js";
import { proceed } from "../evaluation/seat.js";
import type { Trial, TrialEntry } from "../evaluation/trial.js";
import { oneLine } from "../report/audit-events.js";
import { EXIT } from "../support/errors.js";
import { expandPath } from "../support/paths.js";
import { serialize } from "../task/store.js";
import { type Line, MARKS, note, type Outcome, type Span, styled, table } from "./output.js";
import { nextLine } from "./summary.js";
import { interruptible } from "./watch.js";

const COLOURS: Record<string, "green" | "red" | "yellow"> = {
  PASS: "green",
  READY: "green",
  FAIL: "red",
  "NOT READY": "red",
  BLOCKED: "yellow",
};

/** Does `first`, and then lets the model work with its commands in view. What `first` returns joins the JSON. */
export async function showTrial(
  trial: Trial,
  maxCostUsd: number | undefined,
  first: () => object | undefined = () => ({}),
): Promise<Outcome> {
  trial.subscribe((entry) => note(...progressLines(entry)));
  const { stop, more } = await trial.locked(async () => {
    const more = first();
    note(heading(trial));
    return { more, stop: await interruptible((signal) => proceed(trial, { maxCostUsd, signal })) };
  });
  const done = stop.id === "finished";
  return {
    json: { evaluation_id: trial.record.evaluation_id, evaluation_dir: trial.dir, stop, ...more },
    lines: [
      "",
      [done ? MARKS.done : MARKS.warning, " ", styled("bold", stop.id), `: ${stop.message}`],
      ...(done ? [["To stage a change: ", styled("cyan", trial.command("change", "--requirement", "FILE"))]] : []),
      ...(stop.next_command ? [nextLine(stop.next_command)] : []),
    ],
    exit: stop.id === "finished" ? EXIT.done : exitCodeOf(stop.id),
  };
}

export async function showScorecard(trial: Trial, out: string | undefined): Promise<Outcome> {
  const card = await trial.locked(() => scorecardOf(trial));
  const files = {
    json: join(trial.dir, "scorecard.json"),
    html: out ? expandPath(out) : join(trial.dir, "scorecard.html"),
  };
  writeFileSync(files.json, serialize(card));
  writeFileSync(files.html, scorecardPage(card));
  const mark = (verdict: string): Span => styled(COLOURS[verdict] ?? "dim", verdict);
  return {
    json: { ...card, files },
    lines: [
      heading(trial),
      "",
      ...table(
        card.dimensions.map(({ verdict, title, failure }) => [
          mark(verdict),
          title,
          failure ? `${failure.cause}: ${failure.why}` : "",
        ]),
      ),
      "",
      ...table([
        ["Release", mark(card.release.status)],
        ["Staged change", mark(card.staged_change.status)],
        ["Transcript", card.transcript.status],
        ["Scorecard", files.html],
        ["", files.json],
      ]),
    ],
    exit: card.dimensions.some(({ verdict }) => verdict === "FAIL") ? EXIT.failed : EXIT.done,
  };
}

function heading({ record, dir }: Trial): Line {
  return [styled("bold", record.evaluation_id), styled("dim", `  ${dir}`)];
}

function progressLines(entry: TrialEntry): Line[] {
  if (entry.type === "model.waiting")
    return [[MARKS.warning, ` Waits ${Math.ceil(entry.seconds)} s to try again: ${entry.reason}`]];
  if (entry.type !== "command.ended") return [];
  return entry.actions.map(({ command, exit_code, changed }) => [
    exit_code === 0 ? MARKS.done : MARKS.warning,
    ` ${oneLine(command.replace(/\s+/g, " ").slice(0, 100))}`,
    styled("dim", changed.length > 0 ? `  ${oneLine(changed.slice(0, 3).join(", "))}` : ""),
  ]);
}
