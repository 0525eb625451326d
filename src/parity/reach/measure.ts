import { readFileSync } from "node:fs";
import type { CaseInput } from "../../artifacts/cases.js";
import { classify } from "../../source/file-kinds.js";
import { NOT_LOADED } from "../library.js";
import type { Subject } from "../subject.js";
import { compiledMeter } from "./compiled.js";
import { type CodeFile, LOADING, type Meter, reachOf, rowOf, unmeasured } from "./meter.js";
import { type Statement, statementsIn } from "./statements.js";
import type { Source, Trace } from "./traces.js";
import { runTraced, type Traced } from "./tracing.js";

/** Each Node process leaves up to a megabyte of notes. */
const PROCESSES_AT_ONCE = 100;
const HOLDS_ONLY_TYPES = /\.(d\.[cm]?ts|pyi)$/;

const lineOf = ({ line }: Statement) => line;

/**
 * Reads `files` and traces the library's loading, once. The meter then tells which of their lines some inputs run on the original.
 * docs/reach.md says which lines count. With `lines`, an
 * `obstacle` names files that were left out. Leave out inputs that are known to have no answer: they count for nothing,
 * and cost a second run.
 */
export async function meterOf(subject: Subject, files: CodeFile[]): Promise<Meter> {
  const { library } = subject;
  if (library?.coverage) return compiledMeter(subject, library, library.coverage, files);
  const { sources, foreign } = await readSources(files);
  const size = (list: { bytes: number }[]) => list.reduce((sum, { bytes }) => sum + bytes, 0);
  const leftOut = foreign.length > 0 ? leftOutWords(foreign.map(({ path }) => path)) : undefined;
  if (sources.length === 0 || size(foreign) > size(sources))
    return async () => unmeasured(leftOut ?? "There is no code to measure.");

  const loading = subject.library && (await runTraced(subject, [LOADING], sources));
  const failure = loading?.outcomes.flatMap((outcome) => ("no_answer" in outcome ? outcome.no_answer : []))[0];
  if (failure?.startsWith(NOT_LOADED)) return async () => unmeasured(failure);
  const loaded = new Ran();
  loaded.add(loading?.traces ?? []);
  const spans = new Map(files.map((file) => [file.path, file.spans]));
  const known = new Map<CaseInput[], Traced>();

  return async (inputs) => {
    const reached = new Ran();
    let isTraced = loading?.isTraced ?? inputs.length === 0;
    for (const batch of batchesOf(inputs, [...known.keys()])) {
      const traced = known.get(batch) ?? (await traceAnswered(subject, batch, sources));
      known.set(batch, { ...traced, outcomes: [] });
      if (traced.isCut) return unmeasured("The coverage tool wrote more than can be read.");
      reached.add(traced.traces);
      isTraced ||= traced.isTraced;
    }
    if (!isTraced) return unmeasured("No case was answered by a Node or Python process with its coverage tool on.");
    const rows = sources.map((source) => {
      const counted = countedIn(source, loaded, reached, subject);
      // A line is reached if each statement that starts on it ran.
      const missed = counted.filter((statement) => !reached.statements.has(statement));
      return rowOf(source.path, counted.map(lineOf), missed.map(lineOf), spans.get(source.path));
    });
    return reachOf(rows, leftOut);
  };
}

class Ran {
  readonly files = new Set<Source>();
  readonly statements = new Set<Statement>();

  add(traces: Trace[]): void {
    for (const { source, ran } of traces) {
      this.files.add(source);
      for (const statement of ran) this.statements.add(statement);
    }
  }
}

/** What loading runs shows nothing of the cases. Nor can a library's caller change which way its top level went. */
function countedIn(source: Source, loaded: Ran, reached: Ran, { command }: Subject): Statement[] {
  const isSettled = loaded.files.has(source) && !command;
  const counted = source.statements.filter(
    (statement) =>
      !loaded.statements.has(statement) &&
      (statement.place === "function" || (statement.place === "branch" && !isSettled)),
  );
  const isUnloaded = !loaded.files.has(source) && !reached.files.has(source);
  return counted.length === 0 && isUnloaded ? source.statements.slice(0, 1) : counted;
}

async function readSources(files: CodeFile[]) {
  const sources: Source[] = [];
  const foreign: { path: string; bytes: number }[] = [];
  for (const { path, host } of files.filter((file) => !HOLDS_ONLY_TYPES.test(file.path))) {
    const content = readFileSync(host);
    const whole = content.toString();
    const text = whole.replace(/^\ufeff/, "");
    const language = classify(path, text).language.toLowerCase();
    const file = { path, bytes: content.length };
    if (language !== "javascript" && language !== "python") foreign.push(file);
    else {
      const statements = await statementsIn(text, language);
      sources.push({ ...file, units: text.length, hasMark: text !== whole, statements });
    }
  }
  return { sources, foreign };
}

function leftOutWords([first, ...more]: string[]): string {
  return `Only JavaScript and Python are measured, not ${first}${more.length > 0 ? ` and ${more.length} more` : ""}.`;
}

/** Calls share one process. Any other input has its own, so an `earlier` batch of those serves again if all of it is asked for. */
function batchesOf(inputs: CaseInput[], earlier: CaseInput[][]): CaseInput[][] {
  const apart = new Set<CaseInput>(inputs.filter((input) => !("calls" in input)));
  const again = earlier.filter((batch) => batch.every((input) => apart.has(input)));
  for (const input of again.flat()) apart.delete(input);
  const others = [...apart];
  const batches: CaseInput[][] = [inputs.filter((input) => "calls" in input), ...again];
  while (others.length > 0) batches.push(others.splice(0, PROCESSES_AT_ONCE));
  return batches.filter((batch) => batch.length > 0);
}

/** An input without an answer tests nothing, and a crash takes the notes of the others with it. */
async function traceAnswered(subject: Subject, inputs: CaseInput[], sources: Source[]): Promise<Traced> {
  const traced = await runTraced(subject, inputs, sources);
  const answered = inputs.filter((_, at) => !("no_answer" in (traced.outcomes[at] ?? {})));
  return answered.length === inputs.length ? traced : runTraced(subject, answered, sources);
}
