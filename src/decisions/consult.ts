import type { Answer, Question } from "../engine/question.js";
import { advance } from "../engine/rounds.js";
import type { Next } from "../engine/schedule.js";
import type { Run } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { currentUser } from "../support/user.js";
import { handEdits } from "../workspace/hand-edits.js";
import { pauseFor } from "./holds.js";
import type { Pause } from "./pause.js";
import { REVIEWS } from "./reviews.js";

/** A decision that is waiting, with the digest that an answer is bound to. */
export interface Pending {
  pause: Pause;
  question: Question;
  digest: string;
}

export async function pendingAt(run: Run, next: Next): Promise<Pending | undefined> {
  const name = next.kind === "hold" ? next.hold.question : next.kind === "step" ? next.step : "";
  const pause = next.kind === "hold" ? pauseFor(next.hold) : isReview(name) ? REVIEWS[name] : undefined;
  if (!pause) return undefined;
  const { subject, reasonNeeded = false, ...shown } = await pause.describe(run);
  const digest = digestOf([name, shown.title, shown.sections, subject]);
  return { pause, digest, question: { pause: name, ...shown, reasonNeeded } };
}

/** Passes a pause that needs nobody, asks the person at the terminal, or stops at once. */
export async function consultPerson(run: Run, next: Next): Promise<Halt | undefined> {
  const { manifest, progress } = run.state;
  if (next.kind === "step" && manifest.controller_policy.mode === "unattended") return void advance(run);
  if (progress.hold?.question === "code-edits" && (await handEdits(run)).size === 0) {
    progress.hold = null;
    return undefined;
  }

  for (let note: string[] = []; ; ) {
    const pending = await pendingAt(run, next);
    if (!pending) throw new Error("Only a pause is put to a person.");
    const { question, digest } = pending;
    if (next.kind === "step" && progress.approvals[next.step] === digest) return void advance(run);

    const sections = [...question.sections, ...(note.length > 0 ? [{ heading: "Not taken", lines: note }] : [])];
    const answer = await run.options.ask?.({ ...question, sections });
    run.options.signal?.throwIfAborted();
    if (!answer) return waitingFor(next, pending);
    try {
      return void (await applyAnswer(run, next, digest, answer));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      note = [...error.message.split("\n"), error.remedy];
    }
  }
}

/** Takes an answer to what was shown as `digest`, unless that has changed since. Returns what follows from it. */
export async function applyAnswer(run: Run, next: Next, digest: string, answer: Answer): Promise<string> {
  const pending = await pendingAt(run, next);
  if (pending?.digest !== digest) {
    throw new UserError("APPROVAL_VOID", "What you were shown has changed since, so your answer does not count.", {
      remedy: "Run `cleanroom resume` to see it as it is now.",
    });
  }
  const { pause, question } = pending;
  const { decision, user = currentUser() } = answer;
  const reason = answer.reason?.trim() || undefined;
  if (!reason && (decision === "reject" || question.reasonNeeded)) {
    throw new UserError("REASON_NEEDED", `To ${decision} this, you must give a reason.`, { remedy: "Pass --reason." });
  }

  const { progress } = run.state;
  if (decision === "approve") await pause.approve(run, { ...answer, reason });
  else await pause.reject(run, { ...answer, reason: reason ?? "" });
  if (next.kind === "hold") progress.hold = null;
  else if (decision === "approve") progress.approvals[question.pause] = digest;
  run.emit({ type: "person.answered", question: question.pause, decision, digest, reason, user });
  return decision === "approve" ? question.onApprove : question.onReject;
}

function waitingFor(next: Next, { question, digest }: Pending): Halt {
  const { id, message } =
    next.kind === "hold"
      ? next.hold
      : { id: "approval-needed" as const, message: `${question.title}. It waits for your approval.` };
  const approve = question.reasonNeeded ? ["approve", "--reason", "<why>"] : ["approve"];
  // The safe way on from an incident is to rebuild.
  const command = question.pause === "incident" ? ["incident", "rebuild"] : approve;
  return { id, message, command, shown: { pause: question.pause, digest } };
}

function isReview(name: string): name is keyof typeof REVIEWS {
  return Object.hasOwn(REVIEWS, name);
}
