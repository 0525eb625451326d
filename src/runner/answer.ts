import { applyAnswer, pendingAt } from "../decisions/consult.js";
import { refuseArchived } from "../engine/archive.js";
import { commandFor } from "../engine/commands.js";
import type { Answer, Question } from "../engine/question.js";
import { advance } from "../engine/rounds.js";
import { nextStep } from "../engine/schedule.js";
import { Run } from "../engine/snapshot.js";
import { stopOf } from "../engine/stops.js";
import { handOff } from "../pipeline/specify/hand-off.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { type Task, withTaskLock } from "../task/task.js";
import { finishWrites } from "../workspace/restore.js";
import { checkTask } from "./preflight.js";
import { recordStatus } from "./status.js";

/** A question, and the digest that an answer to it is bound to. */
export interface Review {
  question: Question;
  digest: string;
}

/** `approve` and `reject`: answers what the last run stopped to ask. `seen` is the digest of what the person saw. */
export function answerTask(
  task: Task,
  answer: Answer,
  seen?: string,
): Promise<{ message: string; next_command: string }> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const shown = task.store.peek(REFS.status)?.shown;
    if (!shown) {
      throw new UserError("NOTHING_TO_ANSWER", `Task ${task.id} is not waiting for a decision.`, {
        remedy: "`cleanroom status` says where it stands.",
      });
    }
    const run = new Run(task);
    const message = await applyAnswer(run, nextStep(run.state), seen ?? shown.digest, answer);
    run.save();
    finishWrites(run);
    recordStatus(task, null);
    return { message, next_command: commandFor(task, "resume") };
  });
}

/** What the last run stopped to ask, if it did. */
export async function pendingReview(task: Task): Promise<Review | undefined> {
  if (!task.store.peek(REFS.status)?.shown) return undefined;
  const run = new Run(task);
  const pending = await pendingAt(run, nextStep(run.state));
  return pending && { question: pending.question, digest: pending.digest };
}

/** Takes an approved spec across the wall, and starts no role. */
export function handOffApproved(task: Task): Promise<string> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const unfit = checkTask(task);
    if (unfit) throw notReady(unfit.message);
    const run = new Run(task);
    const next = nextStep(run.state);
    const pending = await pendingAt(run, next);
    if (pending?.question.pause !== "review-handoff") throw notReady("No spec stands at the wall.");
    if (run.state.progress.approvals["review-handoff"] !== pending.digest)
      throw notReady("The spec is not approved as it is now.");
    advance(run);
    const halt = await handOff(run);
    run.save();
    recordStatus(task, halt ? stopOf(task, halt) : null);
    if (halt) throw notReady(halt.message);
    return "It has crossed the wall.";
  });
}

function notReady(why: string): UserError {
  return new UserError("NOTHING_TO_HAND_OFF", why, {
    remedy: "Nothing crossed. See where the task stands, and review what waits.",
  });
}
