import type { RunOptions } from "../controller/context.js";
import type { Answer, Question } from "../controller/question.js";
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
  const abort = new AbortController();
  let asking = false;

  const interrupt = () => {
    if (abort.signal.aborted) process.exit(EXIT.interrupted);
    if (!asking) show([[MARKS.warning, " Stopping at a safe point. Press Ctrl-C again to quit at once."]]);
    abort.abort();
  };
  const ask: RunOptions["ask"] = async (question) => {
    asking = true;
    await display.release();
    if (!askers.includes(askPerson)) note([MARKS.warning, ` ${question.title}. It waits for you on the Bridge.`]);
    const answer = await firstAnswer(askers, question, abort.signal);
    asking = false;
    if (answer) show([""]);
    return answer;
  };
  const onIndexing: RunOptions["onIndexing"] = (progress) => {
    narrator.index(progress);
    show();
  };

  task.store.subscribe((entry) => show(narrator.read(entry)));
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work({ signal: abort.signal, ask: askers.length > 0 ? ask : undefined, onIndexing });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await display.release();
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
