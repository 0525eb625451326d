import { join } from "node:path";
import { ROLE_NAMES, RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { SeatStepName } from "../artifacts/progress.js";
import type { Run } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import { connect } from "../models/connect.js";
import { readRecorded, replayModel } from "../models/replay.js";
import { parseSeat } from "../models/seat.js";
import { concludeSession } from "../pipeline/endings.js";
import { loadSession, openSession } from "../seats/sessions.js";
import { occupy } from "../session/occupy.js";
import { REFS } from "../task/layout.js";
import type { Budget } from "../views/budget.js";
import { SEAT_STEPS } from "./steps.js";

/** Opens the step's session, or lets whoever fills its seat go on, and acts on how it ends. */
export async function fillSeat(run: Run, step: SeatStepName, budget: Budget): Promise<Halt | undefined> {
  let open = run.state.progress.session;
  if (!open) {
    const assignment = await SEAT_STEPS[step].assign(run);
    if ("id" in assignment) return assignment;
    open = openSession(run, step, assignment);
    run.save();
  }

  const session = loadSession(run, open);
  const model = modelFor(run.config, open.role);
  const outcome = await occupy(session, model, {
    models: run.config.model_preferences,
    replay: (folder) => replayModel(folder, session.id, run.read(REFS.index).source_digest),
    agentWalls: () => run.commands.agentWalls(),
    overBudget: () => budget.exceeded(open, session.transcript)?.message,
    signal: run.options.signal,
    backoff: run.backoffFor(model),
  });
  const who = `The ${ROLE_NAMES[open.role].replace("polish", "polish reviewer")}${open.unit_id ? ` of ${open.unit_id}` : ""}`;
  switch (outcome.kind) {
    case "waiting": {
      const { token } = open;
      const message = `${who} is an outside seat. Give its token to a fresh agent or a person, and resume once they submit.`;
      return { id: "seat-waiting", message, token, command: ["seat", "brief", "--token", token] };
    }
    case "out-of-turns":
      session.transcript.append({ type: "allowance" });
      return {
        id: "budget-exhausted",
        message: `${who} has used its ${session.maxTurns} turns. Resuming allows as many again.`,
      };
    case "over-budget":
      return budget.exceeded(open, session.transcript);
    default:
      return void concludeSession(run, open, outcome, who);
  }
}

/** Finds a missing or wrong key, an unknown model or a missing recording before any work is done. It costs nothing. */
export async function checkSeats(run: Run): Promise<void> {
  for (const name of new Set(RoleId.options.map((role) => modelFor(run.config, role)))) {
    const seat = parseSeat(name);
    if (seat.kind === "replay") readRecorded("recording", join(seat.folder, "recording.json"));
    if (!("id" in seat)) continue;
    const model = await connect(seat, { env: process.env, baseUrl: run.config.model_preferences.base_url });
    await model.check(run.options.signal, run.backoffFor(name));
  }
}
