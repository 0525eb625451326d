import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { type Task, withTaskLock } from "../task/task.js";
import { finishWrites } from "./code/restore.js";
import { commandFor } from "./commands.js";
import { Run } from "./context.js";
import { nextStep } from "./next-step.js";
import { applyAnswer, pendingAt } from "./people/consult.js";
import type { Answer, Question } from "./question.js";
import { refuseArchived } from "./recovery/archive.js";
import { recordStatus } from "./status.js";

/** `approve` and `reject`: answers what the last run stopped to ask. */
export function answerTask(task: Task, answer: Answer): Promise<{ message: string; next_command: string }> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const shown = task.store.peek(REFS.status)?.shown;
    if (!shown) {
      throw new UserError("NOTHING_TO_ANSWER", `Task ${task.id} is not waiting for a decision.`, {
        remedy: "`cleanroom status` says where it stands.",
      });
    }
    const run = new Run(task);
    const message = await applyAnswer(run, nextStep(run.state), shown.digest, answer);
    run.save();
    finishWrites(run);
    recordStatus(task, null);
    return { message, next_command: commandFor(task, "resume") };
  });
}

/** What the last run stopped to ask, if it did. */
export async function pendingQuestion(task: Task): Promise<Question | undefined> {
  if (!task.store.peek(REFS.status)?.shown) return undefined;
  const run = new Run(task);
  return (await pendingAt(run, nextStep(run.state)))?.question;
}
