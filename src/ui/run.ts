import { fetchForOriginal } from "../admin/fetch-original.js";
import { ROLE_NAMES } from "../artifacts/common.js";
import { exitCodeOf } from "../artifacts/stops.js";
import type { RunOptions } from "../engine/snapshot.js";
import { pendingReviews } from "../runner/answer.js";
import { previewRun } from "../runner/preview.js";
import { type Invocation, runTask } from "../runner/run.js";
import { EXIT } from "../support/errors.js";
import type { Task } from "../task/task.js";
import { summarize } from "../views/summary.js";
import { linkLines } from "./dashboard/links.js";
import { consentOf } from "./fetching.js";
import { type Line, note, type Outcome, styled, table } from "./output.js";
import { askPerson } from "./question.js";
import { nextLine, nextLines, stopLine, summaryLines, taskHeading } from "./summary.js";
import { watch } from "./watch.js";

interface Staging {
  interactive: boolean;
  /** Said before the run, and after its summary. */
  opening?: Line[];
  closing?: Line[];
  dashboardPort?: number;
  /** Whether fetching for the original is approved. */
  fetch?: boolean;
}

/** Runs the task with its progress in view, until it stops. */
export async function showRun(task: Task, options: Invocation, staging: Staging): Promise<Outcome & { json: object }> {
  const { interactive, opening = [], closing = [], dashboardPort, fetch } = staging;
  await fetchForOriginal(task, consentOf(fetch, interactive), options);
  const dashboard =
    dashboardPort === undefined
      ? undefined
      : await (await import("./dashboard/server.js")).openDashboard(task, dashboardPort);
  note(taskHeading(task), ...opening, ...(dashboard ? linkLines(dashboard) : []), "");
  const askers = [...(interactive ? [askPerson] : []), ...(dashboard ? [dashboard.ask] : [])];
  const stop = await watch(task, askers, (hooks) => runTask(task, { ...options, ...hooks })).finally(dashboard?.close);

  const exit = exitCodeOf(stop.id);
  const summary = { ...summarize(task), stop };
  const questions =
    exit === EXIT.stopped || exit === EXIT.refused ? (await pendingReviews(task)).map(({ question }) => question) : [];
  // At a terminal, the person has just seen them.
  const unasked = interactive ? [] : questions;
  return {
    json: { ...summary, question: unasked[0], questions: unasked.length > 0 ? unasked : undefined },
    lines: [...summaryLines(summary), ...closing, ...nextLines(task, summary, questions, { inFull: !interactive })],
    exit,
  };
}

export async function showPreview(task: Task, options: RunOptions): Promise<Outcome> {
  const preview = await previewRun(task, options);
  const { mode, next, steps, seats, sandbox, stop } = preview;
  const facts: [string, string][] = [
    ["Mode", mode],
    ["Sandbox", sandbox ?? "none"],
    ["First", next],
    ["Steps", steps.join(", ")],
    ...seats.map(({ role, model }): [string, string] => [ROLE_NAMES[role], model]),
  ];
  return {
    json: { ...summarize(task), dry_run: preview },
    lines: [
      taskHeading(task),
      "A dry run: nothing was changed.",
      "",
      ...table(facts.filter(([, value]) => value).map(([label, value]) => [styled("dim", label), value])),
      ...(stop ? ["", stopLine(stop)] : []),
      ...(stop?.next_command ? ["", nextLine(stop.next_command)] : []),
    ],
    exit: stop ? exitCodeOf(stop.id) : EXIT.done,
  };
}
