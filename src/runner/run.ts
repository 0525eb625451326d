import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { isSpecOnly } from "../artifacts/goal.js";
import { openSessions } from "../artifacts/progress.js";
import { exitCodeOf, type Stop } from "../artifacts/stops.js";
import { unlessDamaged } from "../engine/peek.js";
import { jobsOf, ready } from "../engine/schedule.js";
import type { RunOptions, Transaction } from "../engine/snapshot.js";
import { type Halt, haltFor, stopOf } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { markUnit, requireUnits } from "../engine/units.js";
import { EXIT } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { realPath } from "../support/paths.js";
import { removeTree } from "../support/remove-tree.js";
import { serial } from "../support/serial.js";
import { acquire } from "../task/lock.js";
import { besideSeats, type Task } from "../task/task.js";
import { budgetNotes } from "../views/budget-notes.js";
import { openForWork } from "../workspace/migration.js";
import { drive } from "./drive.js";
import { checkSeats } from "./fill-seat.js";
import { holdsForEdits } from "./perform.js";
import { checkPolicy, checkTask } from "./preflight.js";
import { prepareRecheck, recheckIfDue } from "./recheck.js";
import { publishRenderings, recordStatus } from "./status.js";

export interface Invocation extends RunOptions {
  /** Takes in edits by hand and checks the result again, whether or not it is stale. No model is called. */
  recheck?: boolean;
  /** `ask` takes the questions of several lanes at a time. */
  asksAtOnce?: boolean;
}

/** `run` and `resume`: goes on from wherever the task stands, until it must stop. */
export function runTask(task: Task, options: Invocation): Promise<Stop> {
  return besideSeats(task, async () => {
    const key = sha256(realPath(task.roots.implementation)).slice(0, 16);
    // Not under TMPDIR, which two shells may set differently.
    const release = await acquire(`/tmp/cleanroom-${key}.lock`, `The folder ${task.roots.implementation}`);
    try {
      const halt = await start(task, options).catch((error: unknown) => haltFor(error, options.signal));
      const stop = stopOf(task, halt, options.maxCostUsd);
      recordStatus(task, stop, halt.asked);
      return stop;
    } finally {
      await release();
    }
  });
}

async function start(task: Task, options: Invocation): Promise<Halt> {
  const unfit = checkTask(task);
  if (unfit) return unfit;
  const crash = new AbortController();
  const signal = AbortSignal.any([crash.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const inTurn = serial();
  const { ask } = options;
  const engine = openForWork(task, {
    ...options,
    signal,
    ask: options.asksAtOnce
      ? ask
      : ask && ((question) => inTurn(async () => (signal.aborted ? undefined : ask(question)))),
  });
  const rehearsal = engine.rehearsal();
  applyOptions(rehearsal);
  const refused = checkPolicy(rehearsal);
  if (refused) return refused;
  if (options.recheck) await prepareRecheck(engine);

  engine.transact((tx) => announce(tx, options));
  recordStatus(task, null);
  try {
    const isOver = ready(engine.snapshot.state, { maxIterations: Number.POSITIVE_INFINITY }).actions.length === 0;
    if (!options.recheck && !isOver) {
      await checkSeats(engine.snapshot);
      task.store.record({ type: "sandbox.ready", backend: (await engine.snapshot.commands.sandbox()).backend });
    }
    return await finish(engine, () => crash.abort());
  } finally {
    unlessDamaged(() => publishRenderings(engine.snapshot));
    if (openSessions(engine.snapshot.state.progress).length === 0) removeTree(join(task.dir, "scratch"));
  }
}

function announce(tx: Transaction, { maxIterations, maxCostUsd, recheck }: Invocation): void {
  applyOptions(tx);
  const { manifest } = tx.state;
  const notes = recheck ? [] : budgetNotes(tx);
  tx.emit({
    type: "run.started",
    mode: manifest.controller_policy.mode,
    units: manifest.loop_context.selected_units,
    jobs: jobsOf(manifest),
    max_iterations: maxIterations,
    max_cost_usd: maxCostUsd,
    recheck,
    budget_notes: notes.length > 0 ? notes : undefined,
  });
}

async function finish(engine: Engine, abort: () => void): Promise<Halt> {
  for (;;) {
    const halt = await drive(engine, abort);
    if (exitCodeOf(halt.id) !== EXIT.done) return halt;
    // Coverage is of the code that was verified, so nothing is called complete over edits that nobody has seen.
    if (!isSpecOnly(engine.snapshot.goal) && (await holdsForEdits(engine, null))) continue;
    const failed = await recheckIfDue(engine);
    if (failed) return failed;
    engine.transact(({ state }) => {
      if (halt.id === "spec-slice-complete") state.manifest.loop_context.selected_units = [];
    });
    return halt;
  }
}

/** Records the flags that outlast this invocation. Naming a unit that was set aside takes it up again. */
export function applyOptions(tx: Transaction): void {
  const { mode, jobs, units = [], unsafeNoSandbox = false } = tx.options;
  const { manifest, progress } = tx.state;
  requireUnits(manifest, units);
  if (jobs) manifest.controller_policy.jobs = jobs;
  if (mode) manifest.controller_policy.mode = mode;
  if (units.length > 0) manifest.loop_context.selected_units = units;
  for (const { unit_id, status } of manifest.units) {
    if (status === "blocked" && units.includes(unit_id)) markUnit(tx, unit_id, "gap");
  }
  manifest.controller_policy.unsafe_no_sandbox = unsafeNoSandbox;
  progress.unsandboxed ||= unsafeNoSandbox;
}
