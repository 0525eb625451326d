import { randomUUID } from "node:crypto";
import type { Answer, Question } from "../../engine/question.js";
import { answerTask, pendingReviews, type Review } from "../../runner/answer.js";
import { UserError } from "../../support/errors.js";
import { html } from "../../support/html.js";
import { note } from "../../support/page.js";
import { loadTask, type Task } from "../../task/task.js";
import { failureOf } from "../failure.js";
import { LATER } from "../question.js";
import { bridge } from "./bridge.js";
import { cleanRoom } from "./clean.js";
import { dirtyRoom } from "./dirty.js";
import type { View, ViewName } from "./view.js";

export const VIEWS: Record<ViewName, View> = { bridge, dirty: dirtyRoom, clean: cleanRoom };

/** An edit by hand leaves no trace in the journal. */
const LOOK_AGAIN_MS = 5000;

export interface Panel {
  id: string;
  wide: boolean;
  markup: string;
}

/** A task as the dashboard shows it, and the way back for a decision. */
export class Board {
  readonly task: Task;
  /** What a run in this process asks, by digest. */
  private readonly asked = new Map<string, Review & { settle(answer: Answer | undefined): void }>();

  constructor(task: Task) {
    this.task = task;
  }

  /** While it stays the same, so does each view. */
  get version(): string {
    return `${this.task.store.journal.size} ${[...this.asked.keys()]} ${Math.floor(Date.now() / LOOK_AGAIN_MS)}`;
  }

  /** Throws when the task cannot be read, as it may not while a step is being published. */
  async panels(name: ViewName): Promise<Panel[]> {
    // Opened afresh, since another process may be writing to it.
    const task = loadTask(this.task.dir);
    const reviews = async () => {
      const live = this.asked.size > 0;
      return (live ? [...this.asked.values()] : await pendingReviews(task)).map((review) => ({ ...review, live }));
    };
    const view = VIEWS[name];
    return Object.entries(await view.panels({ task, reviews })).map(([heading, body]) => ({
      id: heading.toLowerCase().replace(/\W+/g, "-"),
      wide: view.wide.includes(heading),
      markup: html`<h2>${heading}</h2>${body}`.markup,
    }));
  }

  /** An error may name a host path or a source file, so the clean room is told only that there is one. */
  trouble(name: ViewName, error: unknown): Panel[] {
    const { message, remedy } = failureOf(error);
    const said = name === "clean" ? ["The task cannot be shown now.", "Ask whoever runs it."] : [message, remedy];
    return [{ id: "trouble", wide: true, markup: note("bad", ...said).markup }];
  }

  /** Puts a live run's question on the Bridge. Undefined means "later". */
  ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    return new Promise((resolve) => {
      const digest = randomUUID();
      const withdraw = () => settle(undefined);
      const settle = (answer: Answer | undefined) => {
        signal.removeEventListener("abort", withdraw);
        this.asked.delete(digest);
        resolve(answer);
      };
      this.asked.set(digest, { question, digest, settle });
      if (signal.aborted) withdraw();
      else signal.addEventListener("abort", withdraw);
    });
  }

  /** Takes an answer to what was shown as `digest`, and says what follows. */
  async answer(digest: string, answer: Answer | undefined): Promise<string> {
    const asked = this.asked.get(digest);
    if (asked) {
      asked.settle(answer);
      return answer ? "Your answer went to the run." : LATER;
    }
    if (this.asked.size > 0 || !answer)
      throw new UserError("APPROVAL_VOID", "That question no longer waits.", {
        remedy: "Look at the queue as it is now.",
      });
    const { message, next_command } = await answerTask(loadTask(this.task.dir), answer, digest);
    return `${message} Next: ${next_command}`;
  }
}
