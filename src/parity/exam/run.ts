import { lstatSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { RelativePath } from "../../artifacts/common.js";
import { makeWritable } from "../../support/remove-tree.js";
import { shellLine } from "../../support/text.js";
import { readRegularFile } from "../../wall/safe-files.js";
import type { ExamTest } from "./exam.js";
import { inRoom, ROOM, type Sitting } from "./room.js";
import { testFilesOf } from "./runners.js";
import { pythonImportsOf } from "./ways-in.js";

const Event = z.object({
  /** A test that began. Without a result after it, it ended the process. */
  started: z.string().min(1).optional(),
  id: z.string().min(1).optional(),
  file: RelativePath.optional().catch(undefined),
  /** `<file>:<line>` of the test's definition. */
  at: z.string().optional().catch(undefined),
  outcome: z.enum(["passed", "failed", "skipped"]).optional(),
  message: z.string().default(""),
  /** Why a file, or the whole run, did not load. */
  problem: z.string().optional(),
});
type Event = z.infer<typeof Event>;

export type Result = Pick<Event, "file" | "at" | "message"> & { outcome: NonNullable<Event["outcome"]> };

export interface Run {
  results: Map<string, Result>;
  /** By file, why it gave no results, or not all. */
  problems: Map<string, string>;
  /** The same for tests of no known file. */
  problem: string;
}

export const PATIENCE_SECONDS = 30;
const MOST_STALLS = 5;
const MOST_RESTARTS = 25;
const MOST_EVENT_BYTES = 64 * 1024 * 1024;
const STALLED = "cleanroom: stalled";
const ERROR_LINE = /^(?:E\s+|\s*Exception during run: )?([\w.]*(?:Error|Exception)\b(?: \[\w+\])?: .*)/m;

/**
 * Runs all files that are not spared, since one test may lean on another. A file that stays silent is then run by itself,
 * so that one which ends the process fails alone. `expected` are the tests that the original reported.
 */
export function runExam(sitting: Sitting, expected?: ExamTest[]): Promise<Run> {
  const { exam, contents, runner } = sitting;
  return inRoom(sitting, async (enter) => {
    const run: Run = { results: new Map(), problems: new Map(), problem: "" };
    const attempt = attempter(sitting, enter, run);
    const lineFor = (files: string[]) => `exec env ${runner.line(contents)} ${shellLine(argumentsFor(sitting, files))}`;
    const files = testFilesOf(exam, contents).filter((file) => !sitting.spared?.includes(file));
    if (exam.command) await attempt(exam.command);
    else if (!runner.isByFile && files.length > 0) await attempt(lineFor(files));

    const isSilent = (file: string) =>
      expected
        ? expected.some((test) => test.file === file && !run.results.has(test.id))
        : !exam.command && ![...run.results.values()].some((result) => result.file === file);
    for (const file of new Set([...files, ...(expected ?? []).flatMap((test) => test.file ?? [])])) {
      if (isSilent(file) && !run.problems.has(file)) await attempt(lineFor([file]), file);
    }
    return run;
  });
}

/** unittest would name a module by its path, which for a test inside a package in `src/` is not its import name. */
function argumentsFor({ exam, contents, runner }: Sitting, files: string[]): string[] {
  const grafts = runner.name === "unittest" ? Object.entries(pythonImportsOf(exam, contents).grafts) : [];
  return files.map((file) => {
    const [name, folder] = grafts.find(([, folder]) => file.startsWith(`${folder}/`)) ?? [];
    return folder ? name + file.slice(folder.length, -".py".length).replaceAll("/", ".") : file.replace(/^-/, "./-");
  });
}

/** Its function runs a line, again behind each test that ends the process, and adds what is new to `run`. */
function attempter({ exam, subject }: Sitting, enter: string, run: Run) {
  const seconds = exam.patienceSeconds ?? PATIENCE_SECONDS;
  let [read, stalls, restarts] = [0, 0, 0];
  return async function attempt(line: string, file?: string): Promise<void> {
    if (stalls >= MOST_STALLS) return;
    const { output, timedOut } = await subject.execute(["sh", "-c", `${enter}\n${watched(line, seconds)}`]);
    const isStalled = timedOut || output.includes(STALLED);
    if (isStalled) stalls++;
    const events = eventsIn(subject.scratch).slice(read);
    read += events.length;

    const ending = isStalled ? "It did not end in time." : "It ended the process.";
    const hasCrashed = addResults(run, events, ending);
    for (const event of events) if (event.file && event.problem) run.problems.set(event.file, steady(event.problem));
    const said = events.findLast((event) => event.problem && !event.file)?.problem;
    const problem = steady(
      said ?? (isStalled ? ending : (ERROR_LINE.exec(stripVTControlCharacters(output))?.[1] ?? lastLine(output))),
    );
    if (hasCrashed && restarts++ < MOST_RESTARTS) return attempt(line, file);
    if (!file) run.problem = problem;
    else if (!run.problems.has(file)) run.problems.set(file, problem);
  };
}

/** Within one attempt a failure stands, whatever else is said of that test. Returns whether one was left unfinished. */
function addResults({ results }: Run, events: Event[], ending: string): boolean {
  const found = new Map<string, Result>();
  for (const { id, file, at, outcome, message } of events) {
    if (id && outcome && found.get(id)?.outcome !== "failed")
      found.set(id, { file, at, outcome, message: steady(message) });
  }
  const unfinished = events.filter(({ started }) => started && !found.has(started));
  for (const { started = "", file, at } of unfinished)
    found.set(started, { file, at, outcome: "failed", message: ending });
  for (const [id, result] of found) if (!results.has(id)) results.set(id, result);
  return unfinished.length > 0;
}

/** The sandbox ends whatever the line leaves running. */
function watched(line: string, seconds: number): string {
  return `sh -c ${shellLine([line])} </dev/null & tests=$!
(
  idle=0
  while [ $idle -lt ${seconds} ] && sleep 1 >/dev/null 2>&1; do
    now=$(wc -c <"$room/events")
    if [ "$now" = "$size" ]; then idle=$((idle + 1)); else idle=0; size=$now; fi
  done
  echo '${STALLED}'; kill -9 $tests
) & watcher=$!
wait $tests; kill $watcher 2>/dev/null`;
}

/** The code under test could write this file, or put anything in its place. */
function eventsIn(scratch: string): Event[] {
  makeWritable(scratch);
  const path = join(scratch, ROOM, "events");
  if (!makeWritable(join(scratch, ROOM))) return [];
  if ((lstatSync(path, { throwIfNoEntry: false })?.size ?? 0) > MOST_EVENT_BYTES) return [];
  return (readRegularFile(path)?.toString().split("\n") ?? []).flatMap((line) => {
    try {
      return [Event.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

function lastLine(output: string): string {
  return output.trim().split("\n").at(-1)?.slice(0, 300) ?? "";
}

/** Without what differs from run to run. */
export function steady(message: string): string {
  return stripVTControlCharacters(message)
    .replace(/\bat 0x[\da-f]{6,}/gi, "at 0x…")
    .replace(/[^\s'"(]*\/\.cleanroom-exam\/tree\//g, "")
    .toWellFormed();
}
