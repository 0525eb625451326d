import { join } from "node:path";
import { ROLE_NAMES, RoleId } from "../../artifacts/common.js";
import { modelFor } from "../../artifacts/config.js";
import type { OpenSession, SeatStepName } from "../../artifacts/progress.js";
import type { ApiModel } from "../../models/api-model.js";
import { connect } from "../../models/connect.js";
import { costOf } from "../../models/prices.js";
import { readRecorded, replayModel } from "../../models/replay.js";
import { type ApiSeat, parseSeat } from "../../models/seat.js";
import { answerCalls, type Session } from "../../session/session.js";
import type { SessionEnd } from "../../session/transcript.js";
import { runSession, type Seated, type Halt as SessionHalt } from "../../session/turn-loop.js";
import type { Run } from "../context.js";
import type { Halt } from "../stops.js";
import type { Budget } from "./budget.js";
import { concludeSession } from "./endings.js";
import { SEAT_STEPS } from "./seat-steps.js";
import { loadSession, openSession } from "./sessions.js";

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
  const outcome = await work(run, open, session, budget);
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
    else if ("id" in seat) await (await connectTo(run, seat)).check(run.options.signal);
  }
}

async function work(
  run: Run,
  open: OpenSession,
  session: Session,
  budget: Budget,
): Promise<SessionEnd | SessionHalt | { kind: "waiting" }> {
  const { transcript } = session;
  const name = modelFor(run.config, open.role);
  const seat = parseSeat(name);
  const { signal } = run.options;
  if (seat.kind === "external") {
    await answerCalls(session);
    return transcript.end ?? { kind: transcript.turns >= session.maxTurns ? "out-of-turns" : "waiting" };
  }
  const overBudget = () => budget.exceeded(open, transcript)?.message;
  if (seat.kind === "agent") {
    const { runAgent } = await import("../../session/agent.js");
    return runAgent(session, seat.command, { overBudget, signal });
  }
  const seated: Seated =
    seat.kind === "replay"
      ? { model: replayModel(seat.folder, session.id), costOf: () => 0, overBudget: () => undefined, signal }
      : {
          model: await connectTo(run, seat),
          costOf: (usage) => costOf(name, usage, run.config.model_preferences.prices) ?? null,
          overBudget,
          signal,
        };
  return runSession(session, seated);
}

function connectTo(run: Run, seat: ApiSeat): Promise<ApiModel> {
  return connect(seat, { env: process.env, baseUrl: run.config.model_preferences.base_url });
}
