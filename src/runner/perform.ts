import type { ExamPaper } from "../artifacts/examination.js";
import { isSpecOnly } from "../artifacts/goal.js";
import { checkExam } from "../checks/exam.js";
import { holdout } from "../checks/holdout.js";
import { checkLoads } from "../checks/original-trial.js";
import { consultPerson, isPause, passesByItself } from "../decisions/consult.js";
import { missingDependencies } from "../decisions/installing.js";
import { reasonToRebuild, rebuildUnasked } from "../decisions/rebuilding.js";
import type { Action } from "../engine/schedule.js";
import { inLane, type LaneTransaction, seenFrom, stationOf } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { holdForPerson } from "../engine/units.js";
import { UserError } from "../support/errors.js";
import { someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { lockSeat } from "../task/task.js";
import type { Budget } from "../views/budget.js";
import { handEdits, openImplementation } from "../workspace/hand-edits.js";
import { finishLastWrite, finishWrites } from "../workspace/restore.js";
import { conclude } from "./conclude.js";
import { fillSeat, SEAT_WAITS } from "./fill-seat.js";
import { recheckIfDue } from "./recheck.js";
import { isSeatStep, isTaskStep, LANE_STEPS, TASK_STEPS } from "./steps.js";

/** What reads the implementation itself, and what reads a lane's folder. Neither goes on over edits that nobody has seen. */
const USES_IMPLEMENTATION = ["branch", "merge", "commit", "examine", "diagnose", "grade", "holdout"];
const USES_LANE = /^(branch|plan|implement|polish|verify|merge|commit|screen|score)/;
const RUNS_CODE = ["implement", "polish"];
const NEEDS_ORIGINAL = ["decompose", "analyse", "cases", "widen"];

/** Carries out one action, from its checks to its transaction. Returns why its lane is parked, if it is. */
export async function perform(engine: Engine, action: Action, budget: Budget): Promise<Halt | undefined> {
  if (isPause(action)) return pause(engine, action);
  const { session } = stationOf(action.step === "begin" ? engine.snapshot : seenFrom(engine.snapshot, action.unit_id));
  const release = session && (await lockSeat(engine.snapshot.task, session.session_id, 0).catch(unlessLocked));
  if (release === undefined) return SEAT_WAITS;
  try {
    return await takeStep(engine, action, budget);
  } finally {
    await release?.();
  }
}

async function takeStep(engine: Engine, action: Action, budget: Budget): Promise<Halt | undefined> {
  const { unit_id, step = "survey" } = action;
  if (step === "begin") return conclude(engine, action, () => "done");
  finishLastWrite(seenFrom(engine.snapshot, unit_id));
  if (USES_IMPLEMENTATION.includes(step) && (await holdsForEdits(engine, null))) return undefined;
  if (unit_id && USES_LANE.test(step) && (await holdsForEdits(engine, unit_id))) return undefined;
  if (unit_id && RUNS_CODE.includes(step) && (await holdsForDependencies(engine, unit_id))) return undefined;

  if (isSeatStep(step)) {
    await proveRunner(engine);
    const keep = (paper: ExamPaper) => engine.transact((tx) => tx.put(REFS.examPaper, paper));
    return (
      (NEEDS_ORIGINAL.includes(step) && (await checkLoads(engine.snapshot))) ||
      (step === "decompose" && (await checkExam(engine.snapshot, keep))) ||
      fillSeat(engine, action, step, budget)
    );
  }
  if (isTaskStep(step)) return conclude(engine, action, await TASK_STEPS[step](engine.snapshot));
  if (step === "holdout") return (await recheckIfDue(engine)) ?? void engine.transact(await holdout(engine.snapshot));
  const apply = await LANE_STEPS[step as keyof typeof LANE_STEPS](inLane(engine.snapshot, unit_id ?? ""));
  return conclude(engine, action, (tx) => apply(tx as LaneTransaction));
}

async function pause(engine: Engine, action: Action): Promise<Halt | undefined> {
  const reason = reasonToRebuild(engine.snapshot, action);
  if (reason) {
    engine.transact((tx) => rebuildUnasked(tx, action.unit_id ?? "", reason));
    return void finishWrites(engine);
  }
  if (!(await passesByItself(engine.snapshot, action))) return consultPerson(engine, action);
  if (!action.hold) return conclude(engine, action, () => "done");
  return void engine.transact((tx) => {
    stationOf(seenFrom(tx, action.unit_id)).hold = null;
  });
}

/** Holds the lane, or with null the task, when its folder differs from its tree. */
export async function holdsForEdits(engine: Engine, unitId: string | null): Promise<boolean> {
  if (!engine.snapshot.find(REFS.codeTree)) engine.transact(await openImplementation(engine.snapshot));
  const edits = [...(await handEdits(seenFrom(engine.snapshot, unitId))).keys()];
  if (edits.length === 0) return false;
  const message = `${unitId ? `The folder of ${unitId}` : "The implementation"} was edited outside cleanroom: ${someOf(edits)}.`;
  engine.transact((tx) => holdForPerson(seenFrom(tx, unitId), "approval-needed", message, "code-edits"));
  return true;
}

async function holdsForDependencies(engine: Engine, unitId: string): Promise<boolean> {
  const message = await missingDependencies(inLane(engine.snapshot, unitId));
  if (message) engine.transact((tx) => holdForPerson(inLane(tx, unitId), "dependency-needed", message, "dependencies"));
  return message !== undefined;
}

/** No model is paid before the target's test runner is known to start. */
async function proveRunner(engine: Engine): Promise<void> {
  const { goal, commands, state } = engine.snapshot;
  if (isSpecOnly(goal)) return;
  const { proof, masked = [] } = await commands.proveRunner(state.progress.runner);
  if (engine.snapshot.state.progress.runner?.setup === proof.setup) return;
  engine.transact((tx) => {
    tx.state.progress.runner = proof;
    tx.emit({ type: "runner.proven", commands: proof.commands, masked });
  });
}

/** An outside seat is in the middle of a call. */
function unlessLocked(error: unknown): undefined {
  if (error instanceof UserError && error.code === "LOCKED") return undefined;
  throw error;
}
