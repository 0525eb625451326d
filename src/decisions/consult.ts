import { type Answer, type Question, sectionsOf } from "../engine/question.js";
import type { Action } from "../engine/schedule.js";
import { isInLane, type Snapshot, seenFrom, stationOf } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { currentUser } from "../support/user.js";
import { handEdits } from "../workspace/hand-edits.js";
import { finishWrites } from "../workspace/restore.js";
import { pauseFor } from "./holds.js";
import { missingDependencies } from "./installing.js";
import type { Pause } from "./pause.js";
import { REVIEWS } from "./reviews.js";

/** A decision that is waiting, with the digest that an answer is bound to. */
export interface Pending {
  pause: Pause;
  question: Question;
  digest: string;
}

export function isPause({ hold, step }: Action): boolean {
  return hold !== undefined || Object.hasOwn(REVIEWS, step);
}

export async function pendingAt(snapshot: Snapshot, action: Action): Promise<Pending> {
  const name = action.hold?.question ?? action.step;
  const pause = action.hold ? pauseFor(action.hold) : (REVIEWS[name as keyof typeof REVIEWS] as Pause);
  const { subject, reasonNeeded = false, ...shown } = await pause.describe(seenFrom(snapshot, action.unit_id));
  const digest = digestOf([name, shown.title, shown.sections, subject]);
  return { pause, digest, question: { unit_id: action.unit_id, pause: name ?? "", ...shown, reasonNeeded } };
}

/** Whether the pause needs nobody: the run is unattended, it is approved as it now is, or its cause is gone. */
export async function passesByItself(snapshot: Snapshot, action: Action): Promise<boolean> {
  const view = seenFrom(snapshot, action.unit_id);
  if (action.hold?.question === "code-edits") return (await handEdits(view)).size === 0;
  if (action.hold?.question === "dependencies") return isInLane(view) && !(await missingDependencies(view));
  if (action.hold) return false;
  if (snapshot.state.manifest.controller_policy.mode === "unattended") return true;
  return stationOf(view).approvals[action.step] === (await pendingAt(snapshot, action)).digest;
}

/** Asks the person at the terminal. Without one, or without an answer, the lane is parked. */
export async function consultPerson(engine: Engine, action: Action): Promise<Halt | undefined> {
  const { ask, signal } = engine.snapshot.options;
  for (let note: string[] = []; ; ) {
    const pending = await pendingAt(engine.snapshot, action);
    const { question, digest } = pending;
    const sections = [...question.sections, ...sectionsOf({ "Not taken": note })];
    const answer = await ask?.({ ...question, sections });
    signal?.throwIfAborted();
    if (!answer) return waitingFor(action, pending);
    try {
      return void (await applyAnswer(engine, action, digest, answer));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      note = [...error.message.split("\n"), error.remedy];
    }
  }
}

/** Takes an answer to what was shown as `digest`, unless that has changed since. Returns what follows from it. */
export async function applyAnswer(engine: Engine, action: Action, digest: string, answer: Answer): Promise<string> {
  const pending = await pendingAt(engine.snapshot, action);
  if (pending.digest !== digest) throw approvalVoid();
  const { pause, question } = pending;
  const { decision, user = currentUser() } = answer;
  const reason = answer.reason?.trim() || undefined;
  if (!reason && (decision === "reject" || question.reasonNeeded)) {
    throw new UserError("REASON_NEEDED", `To ${decision} this, you must give a reason.`, { remedy: "Pass --reason." });
  }

  const approve =
    decision === "approve" && (await pause.approve(seenFrom(engine.snapshot, action.unit_id), { ...answer, reason }));
  engine.transact((outer) => {
    const tx = seenFrom(outer, action.unit_id);
    if (approve) approve(tx);
    else pause.reject(tx, { ...answer, reason: reason ?? "" });
    if (action.hold) stationOf(tx).hold = null;
    else if (approve) stationOf(tx).approvals[question.pause] = digest;
    tx.emit({ type: "person.answered", question: question.pause, decision, digest, reason, user });
  });
  finishWrites(engine);
  return approve ? question.onApprove : question.onReject;
}

export function approvalVoid(): UserError {
  return new UserError("APPROVAL_VOID", "What you were shown has changed since, so your answer does not count.", {
    remedy: "Run `cleanroom resume` to see it as it is now.",
  });
}

function waitingFor({ unit_id, hold }: Action, { question, digest }: Pending): Halt {
  const { id, message } = hold ?? {
    id: "approval-needed" as const,
    message: `${question.title}. It waits for your approval.`,
  };
  const approve = question.reasonNeeded ? ["approve", "--reason", "<why>"] : ["approve"];
  // The safe way on from an incident is to rebuild.
  const command = question.pause === "incident" ? ["incident", "rebuild"] : approve;
  return { id, message, command, asked: [{ unit_id, pause: question.pause, digest }] };
}
