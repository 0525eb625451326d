import type { Asked } from "../artifacts/status.js";
import { applyAnswer, approvalVoid, isPause, pendingAt } from "../decisions/consult.js";
import { refuseArchived } from "../engine/archive.js";
import { commandFor } from "../engine/commands.js";
import type { Answer, Question } from "../engine/question.js";
import { type Action, actionOf, ready } from "../engine/schedule.js";
import { type LaneTransaction, laneOf, type Snapshot, seenFrom, stationOf } from "../engine/snapshot.js";
import { stopOf } from "../engine/stops.js";
import { snapshotOf } from "../engine/transaction.js";
import { handOff } from "../pipeline/specify/hand-off.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { type Task, withTaskLock } from "../task/task.js";
import { openAlone } from "../workspace/migration.js";
import { conclude } from "./conclude.js";
import { checkTask } from "./preflight.js";
import { publishRenderings, recordStatus } from "./status.js";

/** A question, and the digest that an answer to it is bound to. */
export interface Review {
  question: Question;
  digest: string;
}

/** `approve` and `reject`: answers one of the questions that the last run stopped to ask. `seen` is the digest of what the person saw. */
export function answerTask(
  task: Task,
  answer: Answer,
  seen?: string,
): Promise<{ message: string; next_command: string }> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    if (!task.store.peek(REFS.status)?.shown) {
      throw new UserError("NOTHING_TO_ANSWER", `Task ${task.id} is not waiting for a decision.`, {
        remedy: "`cleanroom status` says where it stands.",
      });
    }
    const engine = openAlone(task);
    const all = askedOf(engine.snapshot);
    const asked = chosenFrom(task, all, answer, seen);
    const action = actionFor(engine.snapshot, asked);
    if (!action) throw approvalVoid();
    const message = await applyAnswer(engine, action, seen ?? asked.digest, answer);
    publishRenderings(engine.snapshot);
    const left = all.filter((other) => other !== asked);
    recordStatus(task, null, left);
    return { message, next_command: commandFor(task, "resume") };
  });
}

function chosenFrom(task: Task, all: Asked[], { unit, decision }: Answer, seen: string | undefined): Asked {
  const named = all.find(({ unit_id, digest }) => (unit ? unit_id === unit : digest === seen));
  // To a question about the whole task, `--unit` names the unit that a rejection reopens.
  const [only] = all.length === 1 && (!unit || all[0]?.unit_id === null) ? all : [];
  const chosen = named ?? only;
  if (chosen) return chosen;
  if (seen) throw approvalVoid();
  const choices = all.map(
    ({ unit_id, pause }) => `  ${commandFor(task, decision, ...(unit_id ? ["--unit", unit_id] : []))}   (${pause})`,
  );
  throw new UserError(
    "UNIT_NEEDED",
    unit ? `${unit} is not waiting for a decision.` : `${all.length} units wait for a decision.`,
    {
      remedy: ["Choose one:", ...choices].join("\n"),
    },
  );
}

/** Format 1 recorded its one question without a unit. */
function askedOf({ task, state }: Snapshot): Asked[] {
  const status = task.store.peek(REFS.status);
  if (status?.asked || !status?.shown) return status?.asked ?? [];
  return [{ ...status.shown, unit_id: ready(state).actions[0]?.unit_id ?? null }];
}

function actionFor({ state }: Snapshot, { unit_id }: Asked): Action | undefined {
  const lane = unit_id ? laneOf(state, unit_id) : undefined;
  const action = lane ? actionOf(lane) : ready(state).actions.find((one) => one.unit_id === unit_id);
  return action && isPause(action) ? action : undefined;
}

/** What the last run stopped to ask. */
export async function pendingReviews(task: Task): Promise<Review[]> {
  if (!task.store.peek(REFS.status)?.shown) return [];
  const view = snapshotOf(task);
  const actions = askedOf(view).flatMap((asked) => actionFor(view, asked) ?? []);
  const pending = await Promise.all(actions.map((action) => pendingAt(view, action)));
  return pending.map(({ question, digest }) => ({ question, digest }));
}

/** Takes an approved spec across the wall, and starts no role. Left out, the unit is the first whose spec is approved. */
export function handOffApproved(task: Task, unitId?: string): Promise<string> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const unfit = checkTask(task);
    if (unfit) throw notReady(unfit.message);
    const engine = openAlone(task);
    const standing = ready(engine.snapshot.state).actions.filter(
      ({ step, unit_id }) => step === "review-handoff" && (unitId ?? unit_id) === unit_id,
    );
    if (standing.length === 0) throw notReady("No spec stands at the wall.");
    for (const action of standing) {
      const { approvals } = stationOf(seenFrom(engine.snapshot, action.unit_id));
      if (approvals["review-handoff"] !== (await pendingAt(engine.snapshot, action)).digest) continue;
      const left = askedOf(engine.snapshot);
      conclude(engine, action, () => "done");
      const halt = conclude(engine, { unit_id: action.unit_id ?? "", step: "hand-off" }, (tx) =>
        handOff(tx as LaneTransaction),
      );
      recordStatus(task, halt ? stopOf(task, halt) : null, left);
      if (halt) throw notReady(halt.message);
      return "It has crossed the wall.";
    }
    throw notReady("The spec is not approved as it is now.");
  });
}

function notReady(why: string): UserError {
  return new UserError("NOTHING_TO_HAND_OFF", why, {
    remedy: "Nothing crossed. See where the task stands, and review what waits.",
  });
}
