import { isSpecOnly } from "../artifacts/goal.js";
import { exitCodeOf, type Stop } from "../artifacts/stops.js";
import { checkLoads } from "../checks/original-trial.js";
import { consultPerson } from "../decisions/consult.js";
import { lacksDependencies } from "../decisions/installing.js";
import { beginIteration } from "../engine/rounds.js";
import { type Next, nextStep, type StepName } from "../engine/schedule.js";
import { Run, type RunOptions } from "../engine/snapshot.js";
import { type Halt, haltFor, stopOf } from "../engine/stops.js";
import { markUnit, requireUnits } from "../engine/units.js";
import { score } from "../pipeline/build/score.js";
import { screen } from "../pipeline/build/screen.js";
import { commit } from "../pipeline/land/commit.js";
import { holdout } from "../pipeline/land/holdout.js";
import { settle } from "../pipeline/land/settle.js";
import { survey } from "../pipeline/scope/survey.js";
import { handOff } from "../pipeline/specify/hand-off.js";
import { EXIT } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { realPath } from "../support/paths.js";
import { acquire } from "../task/lock.js";
import { type Task, withTaskLock } from "../task/task.js";
import { Budget } from "../views/budget.js";
import { budgetNotes } from "../views/budget-notes.js";
import { hasHandEdits } from "../workspace/hand-edits.js";
import { finishWrites } from "../workspace/restore.js";
import { checkSeats, fillSeat } from "./fill-seat.js";
import { checkPolicy, checkTask } from "./preflight.js";
import { prepareRecheck, recheckIfDue } from "./recheck.js";
import { recordStatus } from "./status.js";

export interface Invocation extends RunOptions {
  /** Takes in edits by hand and checks the result again, whether or not it is stale. No model is called. */
  recheck?: boolean;
}

/** `run` and `resume`: goes on from wherever the task stands, until it must stop. */
export function runTask(task: Task, options: Invocation): Promise<Stop> {
  return withTaskLock(task, async () => {
    const key = sha256(realPath(task.roots.implementation)).slice(0, 16);
    // Not under TMPDIR, which two shells may set differently.
    const release = await acquire(`/tmp/cleanroom-${key}.lock`, `The folder ${task.roots.implementation}`);
    try {
      const halt = await start(task, options).catch((error: unknown) => haltFor(error, options.signal));
      const stop = stopOf(task, halt, options.maxCostUsd);
      recordStatus(task, stop, halt.shown);
      return stop;
    } finally {
      await release();
    }
  });
}

async function start(task: Task, options: Invocation): Promise<Halt> {
  const unfit = checkTask(task);
  if (unfit) return unfit;
  const run = new Run(task, options);
  applyOptions(run);
  const refused = checkPolicy(run);
  if (refused) return refused;

  if (options.recheck) await prepareRecheck(run);

  const { controller_policy, loop_context } = run.state.manifest;
  const bounds = { max_iterations: options.maxIterations, max_cost_usd: options.maxCostUsd };
  const notes = options.recheck ? [] : budgetNotes(run);
  run.emit({
    type: "run.started",
    mode: controller_policy.mode,
    units: loop_context.selected_units,
    ...bounds,
    recheck: options.recheck,
    budget_notes: notes.length > 0 ? notes : undefined,
  });
  run.save();
  recordStatus(task, null);
  finishWrites(run);
  if (!options.recheck && nextStep(run.state, Number.POSITIVE_INFINITY).kind !== "stop") {
    await checkSeats(run);
    task.store.record({ type: "sandbox.ready", backend: (await run.commands.sandbox()).backend });
  }
  return loop(run);
}

async function loop(run: Run): Promise<Halt> {
  const { options, state } = run;
  const maxIterations = options.maxIterations && state.progress.iterations + options.maxIterations;
  const budget = new Budget(run);
  for (;;) {
    // Lets a signal be heard between steps that never wait.
    await new Promise(setImmediate);
    options.signal?.throwIfAborted();
    const halt = await perform(run, nextStep(state, maxIterations), budget);
    run.save();
    finishWrites(run);
    if (halt) return halt;
  }
}

async function perform(run: Run, next: Next, budget: Budget): Promise<Halt | undefined> {
  switch (next.kind) {
    case "stop": {
      if (exitCodeOf(next.id) !== EXIT.done) return next;
      // Coverage is of the code that was verified, so nothing is called complete over edits that nobody has seen.
      if (!isSpecOnly(run.goal) && (await hasHandEdits(run))) return undefined;
      const failed = await recheckIfDue(run);
      if (!failed && next.id === "spec-slice-complete") run.state.manifest.loop_context.selected_units = [];
      return failed ?? next;
    }
    case "hold":
      return consultPerson(run, next);
    case "iteration":
      return void beginIteration(run, next.unit);
    case "step":
      if (USES_CODE.has(next.step) && (await hasHandEdits(run))) return undefined;
      if (RUNS_CODE.has(next.step) && (await lacksDependencies(run))) return undefined;
      return performStep(run, next.step, budget);
  }
}

const USES_CODE = new Set<StepName>(["plan", "implement", "screen", "polish", "score", "verify", "commit", "holdout"]);
const RUNS_CODE = new Set<StepName>(["implement", "polish"]);
const NEEDS_ORIGINAL = new Set<StepName>(["decompose", "analyse", "cases"]);

async function performStep(run: Run, step: StepName, budget: Budget): Promise<Halt | undefined> {
  switch (step) {
    case "survey":
      return survey(run);
    case "hand-off":
      return handOff(run);
    case "screen":
      return void (await screen(run));
    case "score":
      return void (await score(run));
    case "holdout":
      return (await recheckIfDue(run)) ?? void (await holdout(run));
    case "commit":
      return void (await commit(run));
    case "settle":
      return settle(run);
    case "review-scope":
    case "review-handoff":
    case "review-implementation":
    case "review-polish":
    case "review-coverage":
      return consultPerson(run, { kind: "step", step });
    default:
      // No model is paid before the target's test runner is known to start.
      if (!isSpecOnly(run.goal)) await run.commands.workingCommands();
      return (NEEDS_ORIGINAL.has(step) && (await checkLoads(run))) || fillSeat(run, step, budget);
  }
}

/** Records the flags that outlast this invocation. Naming a unit that was set aside takes it up again. */
export function applyOptions(run: Run): void {
  const { mode, units = [], unsafeNoSandbox = false } = run.options;
  const { manifest, progress } = run.state;
  requireUnits(manifest, units);
  if (mode) manifest.controller_policy.mode = mode;
  if (units.length > 0) manifest.loop_context.selected_units = units;
  for (const { unit_id, status } of manifest.units) {
    if (status === "blocked" && units.includes(unit_id)) markUnit(run, unit_id, "gap");
  }
  manifest.controller_policy.unsafe_no_sandbox = unsafeNoSandbox;
  progress.unsandboxed ||= unsafeNoSandbox;
}
