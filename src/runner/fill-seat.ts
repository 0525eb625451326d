import { join } from "node:path";
import { RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { SeatStepName } from "../artifacts/progress.js";
import { recordingOf } from "../engine/recorded.js";
import type { Action } from "../engine/schedule.js";
import { inLane, isInLane, type Snapshot, seenFrom, stationOf } from "../engine/snapshot.js";
import { type Halt, titleOf } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { connect } from "../models/connect.js";
import { readRecorded, replayModel } from "../models/replay.js";
import { parseSeat } from "../models/seat.js";
import { concludeSession } from "../pipeline/endings.js";
import { loadSession, openSession } from "../seats/sessions.js";
import { occupy } from "../session/occupy.js";
import { REFS } from "../task/layout.js";
import type { Budget } from "../views/budget.js";
import { conclude } from "./conclude.js";
import { passOver } from "./left-out.js";
import { SEAT_STEPS } from "./steps.js";

/** Opens the step's session, or lets whoever fills its seat go on, and acts on how it ends. */
export async function fillSeat(
  engine: Engine,
  action: Action,
  step: SeatStepName,
  budget: Budget,
): Promise<Halt | undefined> {
  const seatStep = SEAT_STEPS[step];
  const latest = () => seenFrom(engine.snapshot, action.unit_id);
  let open = stationOf(latest()).session;
  if (!open) {
    const assignment = await seatStep.assign(latest());
    open = engine.transact((tx) => openSession(seenFrom(tx, action.unit_id), step, seatStep, assignment));
  }

  const view = latest();
  const recording = recordingOf(view);
  if (recording?.left_out?.includes(open.session_id) && isInLane(view))
    return conclude(engine, action, (tx) => passOver(inLane(tx, view.lane.unit_id), open, recording));

  const model = modelFor(view.config, open.role);
  const session = loadSession(view, open, seatStep);
  budget.follow(open, session.transcript);
  const outcome = await occupy(session, model, {
    models: view.config.model_preferences,
    replay: (folder) => replayModel(folder, session.id, view.read(REFS.index).source_digest),
    agentWalls: () => view.commands.agentWalls(),
    overBudget: () => budget.exceeded()?.message,
    signal: view.options.signal,
    backoff: view.backoffFor(model),
  });
  switch (outcome.kind) {
    case "waiting":
      return SEAT_WAITS;
    case "out-of-turns":
      session.transcript.append({ type: "allowance" });
      return {
        id: "budget-exhausted",
        message: `${titleOf(open)} has used its ${session.maxTurns} turns. Resuming allows as many again.`,
      };
    case "over-budget":
      return budget.exceeded();
    default:
      return conclude(engine, action, (tx) => concludeSession(tx, open, seatStep, outcome));
  }
}

/** The run's stop then lists the seats. */
export const SEAT_WAITS: Halt = { id: "seat-waiting", message: "An outside seat waits." };

/** Finds a missing or wrong key, an unknown model or a missing recording before any work is done. It costs nothing. */
export async function checkSeats(view: Snapshot): Promise<void> {
  for (const name of new Set(RoleId.options.map((role) => modelFor(view.config, role)))) {
    const seat = parseSeat(name);
    if (seat.kind === "replay") readRecorded("recording", join(seat.folder, "recording.json"));
    if (!("id" in seat)) continue;
    const model = await connect(seat, { env: process.env, baseUrl: view.config.model_preferences.base_url });
    await model.check(view.options.signal, view.backoffFor(name));
  }
}
