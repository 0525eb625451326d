import { setImmediate } from "node:timers/promises";
import { exitCodeOf } from "../artifacts/stops.js";
import { isPause } from "../decisions/consult.js";
import { recordingOf } from "../engine/recorded.js";
import { type Action, jobsOf, ready } from "../engine/schedule.js";
import { laneOf, type Snapshot } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { type Halt, haltFor, seatsHalt } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { EXIT } from "../support/errors.js";
import { Budget } from "../views/budget.js";
import { waitingSeats } from "../views/lanes.js";
import { SEAT_WAITS } from "./fill-seat.js";
import { perform } from "./perform.js";
import { isSeatStep } from "./steps.js";

/** How often a run that has other work looks whether an outside seat has handed in. */
const SEAT_POLL_MS = 1000;

/** Starts whatever is ready, up to the task's jobs, until nothing can move. `abort` ends all that is under way. */
export async function drive(engine: Engine, abort: () => void): Promise<Halt> {
  const { options, state } = engine.snapshot;
  const maxIterations = options.maxIterations && state.progress.iterations + options.maxIterations;
  const [jobs, order] = [jobsOf(state.manifest), recordingOf(engine.snapshot)?.order];
  const budget = new Budget(() => engine.snapshot);
  const busy = new Map<string | null, Action>();
  const parked = new Map<string | null, Halt>();
  const crashes: unknown[] = [];
  let wake = () => {};

  const start = async (action: Action) => {
    busy.set(action.unit_id, action);
    try {
      const halt = await perform(engine, action, budget).catch((error: unknown) => {
        const failed = haltFor(error, options.signal);
        // Where one lane's recording ends, the others may still have sessions to play.
        return { ...failed, wide: failed.id !== "replay-diverged" };
      });
      if (halt) parked.set(action.unit_id, halt);
    } catch (bug) {
      crashes.push(bug);
      abort();
    }
    busy.delete(action.unit_id);
    wake();
  };
  const schedule = () => ready(engine.snapshot.state, { busy, parked, maxIterations, order });
  const startable = () => {
    if (options.signal?.aborted || [...parked.values()].some(({ wide }) => wide)) return undefined;
    return schedule().actions.find((action) => hasRoom(engine.snapshot, action, { jobs, busy, parked }));
  };

  for (;;) {
    // Lets a signal be heard between steps that never wait.
    await setImmediate();
    unparkSubmitted(engine.snapshot, parked);
    for (let action = startable(); action; action = startable()) void start(action);
    if (busy.size === 0) break;
    const polling = setTimeout(() => wake(), SEAT_POLL_MS);
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
    clearTimeout(polling);
  }
  if (crashes.length > 0) throw crashes[0];
  options.signal?.throwIfAborted();
  return parked.size > 0 ? gravest(engine.snapshot, [...parked.values()]) : schedule().stop;
}

interface Load {
  jobs: number;
  busy: Map<string | null, Action>;
  parked: Map<string | null, Halt>;
}

/** An outside seat that waits takes a job from those that would open a session. A question to a person takes none. */
function hasRoom({ state }: Snapshot, action: Action, { jobs, busy, parked }: Load): boolean {
  if (jobs > 1 && isPause(action)) return true;
  const working = [...busy.values()].filter((other) => jobs === 1 || !isPause(other)).length;
  const station = action.unit_id ? laneOf(state, action.unit_id) : state.progress;
  const opens = action.step === "begin" || (isSeatStep(action.step) && !station?.session);
  const seated = opens ? [...parked.values()].filter((halt) => halt === SEAT_WAITS).length : 0;
  return working + seated < jobs;
}

function unparkSubmitted({ task, state }: Snapshot, parked: Map<string | null, Halt>): void {
  for (const [unitId, halt] of parked) {
    const open = (unitId ? laneOf(state, unitId) : state.progress)?.session;
    if (halt === SEAT_WAITS && open && transcriptOf(task, open.session_id).end) parked.delete(unitId);
  }
}

/** One stop for all that is parked. It is the wall's if the wall said no, and lists every seat and every question. */
function gravest({ task, state }: Snapshot, halts: Halt[]): Halt {
  const seats = waitingSeats(task, state);
  const asked = halts.flatMap((halt) => halt.asked ?? []);
  const urgency = (halt: Halt) =>
    exitCodeOf(halt.id) === EXIT.refused ? 3 : halt.wide ? 2 : halt === SEAT_WAITS ? 1 : 0;
  const [first = SEAT_WAITS, ...others] = halts.toSorted((a, b) => urgency(b) - urgency(a));
  const lead = first === SEAT_WAITS ? seatsHalt(seats) : first;
  const more = others
    .filter((halt) => halt !== SEAT_WAITS && halt.message !== lead.message)
    .map(({ message }) => `Also: ${message}`);
  const unit = asked.length > 1 && lead.asked?.[0]?.unit_id;
  return {
    ...lead,
    message: [lead.message, ...new Set(more)].join("\n"),
    ...(unit && { command: [...(lead.command ?? []), "--unit", unit] }),
    seats,
    asked: [...(lead.asked ?? []), ...asked.filter((one) => !lead.asked?.includes(one))],
  };
}
