import { exitCodeOf, type Stop, type WaitingSeat } from "../artifacts/stops.js";
import { commandFor } from "../engine/commands.js";
import type { Question } from "../engine/question.js";
import { titleOf } from "../engine/stops.js";
import { parityLines } from "../parity/tally.js";
import { EXIT } from "../support/errors.js";
import { plural } from "../support/text.js";
import type { Task } from "../task/task.js";
import type { Freshness } from "../views/freshness.js";
import { fitnessLines } from "../views/shortfalls.js";
import type { TaskSummary } from "../views/summary.js";
import { laneName, laneWords } from "./lane-words.js";
import { type Line, MARKS, type Span, styled, table } from "./output.js";
import { questionLines } from "./question.js";
import { usageWords } from "./spending.js";

type Unit = TaskSummary["units"][number];

export function taskHeading(task: Task): Line {
  return [styled("bold", task.id), styled("dim", `  ${task.dir}`)];
}

/** What was built, where it is, and why the run stopped. */
export function summaryLines(summary: TaskSummary): Line[] {
  return paragraphs(unitLines(summary.units), laneLines(summary), factLines(summary), standingLines(summary));
}

/** What the person can do now. The command that goes on comes last. */
export function nextLines(
  task: Task,
  { stop, next_command }: TaskSummary,
  questions: Question[] = [],
  { inFull = false } = {},
): Line[] {
  const command = stop ? stop.next_command : next_command;
  const seats = stop?.seats ?? [];
  const isOnlyStop = stop && questions.length === 1 && seats.length === 0;
  const listed = isOnlyStop && !inFull ? [] : questions;
  const asking = listed.flatMap((question) => [
    inFull ? questionLines(question) : [styled("bold", question.title)],
    answerLines(task, question, listed.length > 1),
  ]);
  const isListed = listed.length + seats.length > 0 && /^cleanroom (approve|incident|seat) /.test(command ?? "");
  if (seats.length === 0) return paragraphs(...asking, command && !isListed ? [nextLine(command)] : []);
  const goOn = step("Then go on:", command && !isListed ? command : commandFor(task, "resume"));
  return paragraphs(...asking, [...seatLines(task, seats), ...goOn]);
}

export function nextLine(command: string): Line {
  return ["Next: ", styled("cyan", command)];
}

function unitLines(units: Unit[]): Line[] {
  const marks: Record<string, Span> = { complete: MARKS.done, blocked: MARKS.failed, "in-progress": "›" };
  const rows = units.map(({ unit_id, status, covered, obligations, assurance, not_checked }) => [
    not_checked ? MARKS.warning : (marks[status] ?? "·"),
    unit_id,
    status,
    obligations > 0 ? `${covered} of ${plural(obligations, "public name")} covered` : "",
    not_checked ? styled("yellow", "not checked since") : styled("dim", assurance ?? ""),
  ]);
  return table(rows).flatMap((line, at) => [line, ...(units[at]?.gaps ?? []).map((gap) => `     - ${gap}`)]);
}

/** Who waits for whom. Of a single lane, the stop or the step says all. */
function laneLines({ lanes }: TaskSummary): Line[] {
  if (lanes.length < 2) return [];
  const rows = lanes.map((lane) => [laneName(lane), styled("dim", lane.step), laneWords(lane)]);
  return [styled("dim", "Lanes"), ...table(rows, "  ")];
}

function factLines(summary: TaskSummary): Line[] {
  const { target, roots, commits, costs, replay, open_tickets, unsandboxed, ceremonial } = summary;
  const { turns, unmetered_turns: unmetered } = costs.total;
  const usage = usageWords(costs.total);
  const aged = (line: string): Span =>
    summary.not_checked?.topics.includes("parity") ? styled("yellow", `${line}, not checked since`) : line;
  const facts: [string, Span | false][] = [
    ["Target", target],
    ...[...parityLines(summary.parity), ...fitnessLines(summary)].map((line, at): [string, Span] => [
      at === 0 ? "Parity" : "",
      line.includes("%") ? aged(line) : line,
    ]),
    ["Code", `${roots.implementation}${commits.length > 0 ? ` (${plural(commits.length, "commit")})` : ""}`],
    ["Specs", roots.clean],
    ["Evidence", roots.contaminated],
    ["Tickets", open_tickets > 0 && `${open_tickets} open`],
    ["Spent", usage.length > 0 && [plural(turns - unmetered, "turn"), ...usage].join(" · ")],
    ["Outside", !replay && unmetered > 0 && `${plural(unmetered, "turn")} in outside seats, at a cost not known here`],
    ["Replay", replay && "the models' side comes from a recording"],
    ["Warning", unsandboxed && styled("yellow", "commands ran outside a sandbox")],
    ["Warning", ceremonial && styled("yellow", "the wall was ceremonial: one user switched roles under --solo")],
  ];
  return table(facts.flatMap(([label, value]) => (value ? [[styled("dim", label), value]] : [])));
}

function standingLines(summary: TaskSummary): Line[] {
  const { stop, current } = summary;
  const stale = cautionsBeyondStop(summary).map((caution) => [MARKS.warning, ` ${caution}`]);
  if (stop) return [...stale, ...shortfallLines(summary), stopLine(stop)];
  if (!current || summary.lanes.length > 1) return stale;
  return [...stale, `At the step "${current.step}"${current.unit_id ? ` of ${current.unit_id}` : ""}.`];
}

/** At a pause in the middle of the work, they are not yet what it ends with. */
function shortfallLines({ stop, units, shortfalls }: TaskSummary): Line[] {
  const isMidway = stop?.id === "approval-needed" && units.some(({ status }) => status !== "complete");
  if (shortfalls.length === 0 || isMidway || stop?.id === "seat-waiting") return [];
  return [
    [MARKS.warning, " ", styled("bold", "It falls short:")],
    ...shortfalls.map(({ message }) => `  - ${message}`),
  ];
}

/** What is stale or fails, as far as the stop does not say so. */
export function cautionsBeyondStop({ stop, not_checked, failed_checks }: TaskSummary): string[] {
  return [not_checked ?? [], failed_checks]
    .flat()
    .flatMap(({ message }) => (stop?.message.includes(message) ? [] : message));
}

/** For a command that hands on part of a task: what it must say when that part is stale, or fails its checks. */
export function cautionLines({ not_checked, failed_checks }: Freshness): Line[] {
  const cautions = [
    ...(not_checked ? [`${not_checked.message} To check again: ${not_checked.command}`] : []),
    ...failed_checks.map(({ message }) => message),
  ];
  return cautions.map((caution) => [MARKS.warning, ` ${caution}`]);
}

export function stopLine({ id, message }: Stop): Line {
  const exit = exitCodeOf(id);
  const mark = exit === EXIT.done ? MARKS.done : exit === EXIT.refused ? MARKS.failed : MARKS.warning;
  return [mark, " ", styled("bold", id), `: ${message}`];
}

function answerLines(
  task: Task,
  { unit_id, onApprove, onReject, reasonNeeded }: Question,
  isOneOfSeveral: boolean,
): Line[] {
  const reason = ' --reason "..."';
  const unit = isOneOfSeveral && unit_id ? ["--unit", unit_id] : [];
  return [
    ...step(`To reject: ${onReject}`, commandFor(task, "reject", ...unit) + reason),
    ...step(`To approve: ${onApprove}`, commandFor(task, "approve", ...unit) + (reasonNeeded ? reason : "")),
  ];
}

function seatLines(task: Task, seats: WaitingSeat[]): Line[] {
  const command = (token: string, ...words: string[]) => commandFor(task, "seat", ...words, "--token", token);
  const [only] = seats.length === 1 ? seats : [];
  if (!only)
    return seats.flatMap((seat) => step(`${titleOf(seat)} begins with its brief:`, command(seat.token, "brief")));
  return [
    ...step("To take the seat, or to give it to an agent, read its brief:", command(only.token, "brief")),
    ...step(
      "Work with the tools that it lists, giving their arguments as --args JSON:",
      command(only.token, "call", "list_files"),
    ),
    ...step("Hand the work in:", command(only.token, "call", "submit")),
  ];
}

function step(text: string, command: string): Line[] {
  return [text, styled("cyan", `  ${command}`)];
}

function paragraphs(...blocks: Line[][]): Line[] {
  return blocks.flatMap((block) => (block.length > 0 ? ["", ...block] : []));
}
