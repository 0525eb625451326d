import { mkdtempSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { CaseInput } from "../../artifacts/cases.js";
import type { Reach } from "../../artifacts/reach.js";
import { realPath } from "../../support/paths.js";
import { someOf } from "../../support/text.js";
import { runCases } from "../run-cases.js";
import type { Library, Subject } from "../subject.js";
import { holdsCode, knowing, linesIn } from "./counting.js";
import type { Counted, Coverage, Mark } from "./coverage.js";
import { type CodeFile, LOADING, type Meter, reachOf, rowOf, unmeasured } from "./meter.js";

/** Whether each line ran, by file and line. */
type Marks = Map<string, Map<number, boolean>>;
type Run = { marks: Marks; answered: CaseInput[]; reasons: string[] } | { obstacle: string };

/** The meter of a compiled library. It builds the library with counters when it is first used. */
export function compiledMeter(subject: Subject, library: Library, coverage: Coverage, files: CodeFile[]): Meter {
  let ready: ReturnType<typeof runnerOf> | undefined;
  return async (inputs) => {
    ready ??= runnerOf(subject, library, coverage);
    const runner = await ready;
    if ("obstacle" in runner) return unmeasured(runner.obstacle);
    let run = await runner.run(inputs);
    if ("marks" in run && run.answered.length === 0 && inputs.length > 0)
      return unmeasured(`No case was answered by the build that counts lines: ${run.reasons[0]?.slice(0, 300)}`);
    // An input without an answer tests nothing.
    if ("marks" in run && run.answered.length < inputs.length) run = await runner.run(run.answered);
    if ("obstacle" in run) return unmeasured(run.obstacle);
    return reachIn(files, coverage, run.marks, runner.loaded);
  };
}

async function runnerOf(subject: Subject, library: Library, coverage: Coverage) {
  const folder = `./${basename(mkdtempSync(join(subject.scratch, ".cleanroom-reach-")))}`;
  const counted = await coverage.instrument(subject, folder);
  if ("obstacle" in counted) return counted;
  const run = (inputs: CaseInput[]) => runCounted(subject, library, counted, folder, inputs);
  const loading = await run(counted.adapter ? [LOADING] : []);
  return "obstacle" in loading ? loading : { run, loaded: loading.marks };
}

async function runCounted(
  subject: Subject,
  library: Library,
  { scripts, adapter = [], command, setUp = "", read }: Counted,
  folder: string,
  inputs: CaseInput[],
): Promise<Run> {
  const readings: Awaited<ReturnType<Counted["read"]>>[] = [];
  const execute = async (argv: string[]) => {
    const result = await subject.execute(knowing(folder, `${setUp}\nexec "$@"`, argv));
    readings.push(await read());
    return result;
  };
  const outcomes = await runCases({ ...subject, execute, command, library: { ...library, scripts, adapter } }, inputs);
  if (readings.length === 0) readings.push(await read());
  const marks: Marks = new Map();
  for (const reading of readings) {
    if ("obstacle" in reading) return reading;
    for (const mark of reading) add(marks, mark);
  }
  const reasons = outcomes.flatMap((outcome) => ("no_answer" in outcome ? outcome.no_answer : []));
  return { marks, reasons, answered: inputs.filter((_, at) => !("no_answer" in (outcomes[at] ?? {}))) };
}

function add(marks: Marks, { file, line, hasRun }: Mark): void {
  const lines = marks.get(file) ?? new Map<number, boolean>();
  marks.set(file, lines.set(line, hasRun || (lines.get(line) ?? false)));
}

async function reachIn(files: CodeFile[], coverage: Coverage, marks: Marks, loaded: Marks): Promise<Reach> {
  const own = new Set(coverage.files());
  const placed = files.map((entry) => {
    // What was built may be a copy of the source.
    const file = relative(realPath(coverage.folder), realPath(entry.host));
    return { ...entry, file: file.startsWith("../") ? entry.path : file };
  });
  const rows: Reach["files"] = [];
  for (const { path, spans, file } of placed.filter((entry) => own.has(entry.file))) {
    const [ran, atLoading, text] = [marks.get(file), loaded.get(file), linesIn(coverage.folder, file)];
    const known = [...(ran?.keys() ?? []), ...(atLoading?.keys() ?? [])];
    const unknown = ((await coverage.bodiesIn?.(file)) ?? [])
      .filter(({ from, to }) => !known.some((line) => from <= line && line <= to))
      .flatMap(({ lines }) => lines);
    const counted = [...known, ...unknown].filter((line) => holdsCode(text[line] ?? "") && !atLoading?.get(line));
    const missed = counted.filter((line) => !ran?.get(line));
    rows.push(rowOf(path, counted, missed, spans));
  }
  const outside = placed.filter(({ file }) => !own.has(file)).map(({ path }) => path);
  const leftOut =
    outside.length > 0 ? `Not part of the library's build, so not measured: ${someOf(outside)}.` : undefined;
  if (rows.every(({ total }) => total === 0)) return unmeasured(leftOut ?? "Its coverage tool found no line of code.");
  return reachOf(rows, leftOut);
}
