import { type Mode, RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { Stop } from "../artifacts/stops.js";
import { beginIteration } from "../engine/rounds.js";
import { nextStep } from "../engine/schedule.js";
import { Run, type RunOptions } from "../engine/snapshot.js";
import { type Halt, haltFor, stopOf } from "../engine/stops.js";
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
    checkTask(task) ?? (await look(new Run(task, options), preview).catch((error: unknown) => haltFor(error)));
  return { ...preview, stop: halt ? stopOf(task, halt) : null };
}

async function look(run: Run, preview: Preview): Promise<Halt | undefined> {
  const { state, config, options } = run;
  applyOptions(run);
  preview.mode = state.manifest.controller_policy.mode;
  preview.seats = RoleId.options.map((role) => ({ role, model: modelFor(config, role) }));
  const refused = checkPolicy(run);
  if (refused) return refused;

  const next = nextStep(state, options.maxIterations && state.progress.iterations + options.maxIterations);
  if (next.kind === "stop") return next;
  if (next.kind === "hold") return { ...next.hold, command: ["resume"] };
  if (next.kind === "iteration") beginIteration(run, next.unit);
  const opening = next.kind === "step" && next.step === "survey" ? ["survey", "decompose", "review-scope"] : undefined;
  const steps = opening ?? state.progress.iteration?.todo ?? (next.kind === "step" ? [next.step] : []);
  preview.steps = steps.filter((step) => preview.mode === "attended" || !step.startsWith("review-"));
  preview.next = [preview.steps[0], state.progress.iteration?.unit_id].filter(Boolean).join(" ");

  preview.sandbox = (await run.commands.sandbox()).backend;
  await run.commands.toolchain();
  await checkSeats(run);
  return undefined;
}
