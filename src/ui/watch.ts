import type { RunOptions } from "../controller/context.js";
import { EXIT } from "../support/errors.js";
import type { Task } from "../task/task.js";
import { openDisplay } from "./display.js";
import { Narrator } from "./narrator.js";
import { type Line, MARKS } from "./output.js";
import { askPerson } from "./question.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Shows the task's progress while `work` runs, and gives it the terminal's side of a run: signals and questions. */
export async function watch<T>(task: Task, interactive: boolean, work: (hooks: RunOptions) => Promise<T>): Promise<T> {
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
    const answer = await askPerson(question, abort.signal);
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
    return await work({ signal: abort.signal, ask: interactive ? ask : undefined, onIndexing });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await display.release();
  }
}
