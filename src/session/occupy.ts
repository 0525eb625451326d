import type { Config } from "../artifacts/config.js";
import { connect } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { costOf } from "../models/prices.js";
import { parseSeat } from "../models/seat.js";
import type { AgentWalls } from "../wall/sandbox/agent-walls.js";
import { answerCalls, type Session } from "./session.js";
import type { SessionEnd } from "./transcript.js";
import { type Halt, runSession, type Seated } from "./turn-loop.js";
import { withinBudget } from "./within-budget.js";

interface Terms extends Pick<Seated, "overBudget" | "signal" | "backoff"> {
  models: Pick<Config["model_preferences"], "base_url" | "prices">;
  /** The model that plays this session from a recording's folder. */
  replay(folder: string): Model;
  agentWalls(): Promise<AgentWalls>;
}

/** Lets whoever `name` stands for work in the session. An outside seat works elsewhere, and is waited for. */
export async function occupy(
  session: Session,
  name: string,
  terms: Terms,
): Promise<SessionEnd | Halt | { kind: "waiting" }> {
  const { transcript } = session;
  const { models, overBudget, signal } = terms;
  const seat = parseSeat(name);
  switch (seat.kind) {
    case "external":
      await answerCalls(session);
      return transcript.end ?? { kind: transcript.turns >= session.maxTurns ? "out-of-turns" : "waiting" };
    case "agent":
      // An agent that has ended its session is left to say its last words.
      return withinBudget({ overBudget: () => (transcript.end ? undefined : overBudget()), signal }, async (signal) =>
        (await import("./agent.js")).runAgent(session, seat.command, {
          overBudget,
          signal,
          walls: await terms.agentWalls(),
        }),
      );
    case "replay":
      return runSession(session, {
        model: terms.replay(seat.folder),
        costOf: () => 0,
        overBudget: () => undefined,
        signal,
      });
    default:
      return runSession(session, {
        model: await connect(seat, { env: process.env, baseUrl: models.base_url }),
        costOf: (usage) => costOf(name, usage, models.prices) ?? null,
        overBudget,
        signal,
        backoff: terms.backoff,
      });
  }
}
