import { type Mode, RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { Stop } from "../artifacts/stops.js";
import { beginIteration } from "../engine/rounds.js";
import { ready } from "../engine/schedule.js";
import { inLane, type RunOptions, type Transaction } from "../engine/snapshot.js";
import { type Halt, haltFor, stopOf } from "../engine/stops.js";
import { Engine } from "../engine/transaction.js";
import { stepsAhead } from "../engine/transitions.js";
import type { Task } from "../task/task.js";
import { checkSeats } from "./fill-seat.js";
import { checkPolicy, checkTask } from "./preflight.js";
import { applyOptions } from "./run.js";

export interface Preview {
  mode: Mode;
  next: string;
  steps: string[];
  seats: { role: RoleId; model: string }[];
  sandbox: string | null;
  stop: Stop | null;
}

/** `--dry-run`: makes the checks of a run, and says what it would do. It saves nothing and calls no model. */
export async function previewRun(task: Task, options: RunOptions): Promise<Preview> {
  const preview: Preview = {
    mode: options.mode ?? "attended",
    next: "stop",
    steps: [],
    seats: [],
    sandbox: null,
    stop: null,
  };
  const halt =
    checkTask(task) ??
    (await look(new Engine(task, options).rehearsal(), preview).catch((error: unknown) => haltFor(error)));
  return { ...preview, stop: halt ? stopOf(task, halt) : null };
}

async function look(tx: Transaction, preview: Preview): Promise<Halt | undefined> {
  const { state, config, options } = tx;
  applyOptions(tx);
  preview.mode = state.manifest.controller_policy.mode;
  preview.seats = RoleId.options.map((role) => ({ role, model: modelFor(config, role) }));
  const refused = checkPolicy(tx);
  if (refused) return refused;

  const { actions, stop } = ready(state, {
    maxIterations: options.maxIterations && state.progress.iterations + options.maxIterations,
  });
  const [next] = actions;
  if (!next) return stop;
  if (next.hold) return { ...next.hold, command: ["resume"] };
  const { unit_id, step } = next;
  const ahead = unit_id ? stepsAhead(step === "begin" ? beginIteration(tx, unit_id) : inLane(tx, unit_id)) : [step];
  const steps: string[] =
    step === "survey" ? ["survey", "decompose", "review-scope"] : ahead.filter((one) => one !== "begin");
  preview.steps = steps.filter((one) => preview.mode === "attended" || !one.startsWith("review-"));
  preview.next = [preview.steps[0], unit_id].filter(Boolean).join(" ");

  preview.sandbox = (await tx.commands.sandbox()).backend;
  await tx.commands.toolchain();
  await checkSeats(tx);
  return undefined;
}
