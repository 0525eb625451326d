import type { Answer, Question } from "../engine/question.js";
import type { Invocation } from "../runner/run.js";
import { EXIT } from "../support/errors.js";
import { serial } from "../support/serial.js";
import type { Task } from "../task/task.js";
import { standingOf } from "../views/lanes.js";
import { openDisplay } from "./display.js";
import { Narrator } from "./narrator.js";
import { type Line, MARKS, note } from "./output.js";
import { askPerson } from "./question.js";

/** A place where a person answers. Undefined means "later". */
type Asker = (question: Question, signal: AbortSignal) => Promise<Answer | undefined>;

/** The events after which a lane may stand elsewhere. */
const MOVES = /^(run|step|session|person|incident)\./;
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Shows the task's progress while `work` runs, and gives it the terminal's side of a run: signals and questions. */
export async function watch<T>(task: Task, askers: Asker[], work: (hooks: Invocation) => Promise<T>): Promise<T> {
  const narrator = new Narrator();
  const display = await openDisplay();
  /** While a prompt has the terminal, the lines of other lanes wait here. */
  let held: Line[] | undefined;
  const show = (lines: Line[] = []) => void (held ? held.push(...lines) : display.show(lines, narrator.activity));

  const inTurn = serial();
  const prompt: Asker = (question, signal) =>
    inTurn(async () => {
      if (signal.aborted) return undefined;
      const lines: Line[] = [""];
      held = lines;
      try {
        await display.release();
        return await askPerson(question, signal);
      } finally {
        held = undefined;
        show(lines);
      }
    });
  const ask = (question: Question, signal: AbortSignal) => {
    if (!askers.includes(askPerson)) show([[MARKS.warning, ` ${question.title}. It waits for you on the Bridge.`]]);
    return firstAnswer(
      askers.map((asker) => (asker === askPerson ? prompt : asker)),
      question,
      signal,
    );
  };
  const onIndexing: Invocation["onIndexing"] = (progress) => {
    narrator.index(progress);
    show();
  };

  let looking: NodeJS.Immediate | undefined;
  const look = () => {
    looking = undefined;
    narrator.stand(standingOf(task));
    show();
  };
  task.store.subscribe((entry) => {
    show(narrator.read(entry));
    if (MOVES.test(entry.type)) looking ??= setImmediate(look);
  });
  const hooks = (signal: AbortSignal): Invocation => ({
    signal,
    onIndexing,
    asksAtOnce: true,
    ask: askers.length > 0 ? (question) => ask(question, signal) : undefined,
  });
  try {
    return await interruptible(
      (signal) => work(hooks(signal)),
      (line) => show([line]),
    );
  } finally {
    await inTurn(async () => {});
    // Nothing may take the terminal again once the run is over.
    held = [];
    clearImmediate(looking);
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
  return answer;
}
