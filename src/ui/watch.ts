import type { Answer, Question } from "../engine/question.js";
import type { RunOptions } from "../engine/snapshot.js";
import { EXIT } from "../support/errors.js";
import type { Task } from "../task/task.js";
import { openDisplay } from "./display.js";
import { Narrator } from "./narrator.js";
import { type Line, MARKS, note } from "./output.js";
import { askPerson } from "./question.js";

/** A place where a person answers. Undefined means "later". */
type Asker = (question: Question, signal: AbortSignal) => Promise<Answer | undefined>;

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Shows the task's progress while `work` runs, and gives it the terminal's side of a run: signals and questions. */
export async function watch<T>(task: Task, askers: Asker[], work: (hooks: RunOptions) => Promise<T>): Promise<T> {
  const narrator = new Narrator();
  const display = await openDisplay();
  const show = (lines: Line[] = []) => display.show(lines, narrator.activity);
  let asking = false;

  const ask = async (question: Question, signal: AbortSignal) => {
    asking = true;
    await display.release();
    if (!askers.includes(askPerson)) note([MARKS.warning, ` ${question.title}. It waits for you on the Bridge.`]);
    const answer = await firstAnswer(askers, question, signal);
    asking = false;
    if (answer) show([""]);
    return answer;
  };
  const onIndexing: RunOptions["onIndexing"] = (progress) => {
    narrator.index(progress);
    show();
  };

  task.store.subscribe((entry) => show(narrator.read(entry)));
  const hooks = (signal: AbortSignal): RunOptions => ({
    signal,
    onIndexing,
    ask: askers.length > 0 ? (question) => ask(question, signal) : undefined,
  });
  try {
    return await interruptible(
      (signal) => work(hooks(signal)),
      (line) => !asking && show([line]),
    );
  } finally {
    await display.release();
  }
}

/** The first Ctrl-C aborts the signal that `work` gets, and the second ends the process. */
export async function interruptible<T>(
  work: (signal: AbortSignal) => Promise<T>,
  say: (line: Line) => void = note,
): Promise<T> {
  const abort = new AbortController();
  const interrupt = () => {
    if (abort.signal.aborted) process.exit(EXIT.interrupted);
    say([MARKS.warning, " Stopping at a safe point. Press Ctrl-C again to quit at once."]);
    abort.abort();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(abort.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** Asks in each place at once, and takes the question back from the others when one has answered. */
async function firstAnswer(askers: Asker[], question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const answered = new AbortController();
  const asking = askers.map((ask) => ask(question, AbortSignal.any([signal, answered.signal])));
  const answer = await Promise.race(asking);
  answered.abort();
  await Promise.all(asking);
  return answer;
}
