import { agentFault } from "../models/agents.js";
import { serial } from "../support/serial.js";
import type { AgentWalls } from "../wall/sandbox/agent-walls.js";
import { runAgentProcess } from "./agent-process.js";
import { handover } from "./handover.js";
import { loadImage } from "./images.js";
import type { Reply, Service } from "./mcp.js";
import { answerCalls, callFromOutside, type Session } from "./session.js";
import type { SessionEnd } from "./transcript.js";
import type { Halt, Seated } from "./turn-loop.js";

type Bounds = Pick<Seated, "overBudget" | "signal"> & { walls: AgentWalls };

const IDLE_MS = 30 * 60_000;
/** For an agent to say its last words, once its session is over. */
const GRACE_MS = 10_000;

const HOW =
  "Do the work below with the tools of the MCP server `cleanroom`, and with nothing else. Nobody can answer questions.";

/** Lets a fresh headless agent work, in an empty folder, until the session ends or must halt. */
export async function runAgent(session: Session, command: string, bounds: Bounds): Promise<SessionEnd | Halt> {
  const { transcript } = session;
  await answerCalls(session);
  const before = transcript.entries.length;
  const output = outcomeOf(session, bounds) ? undefined : await attend(session, command, bounds);
  bounds.signal?.throwIfAborted();
  const outcome = outcomeOf(session, bounds);
  if (outcome) return outcome;

  const fault = agentFault({ text: "", exitCode: undefined, ...output, called: transcript.entries.length > before });
  if (fault) throw fault;
  const end = { kind: "gave-out", why: "never submitted" } as const;
  transcript.append({ type: "end", end });
  return end;
}

function outcomeOf({ transcript, maxTurns }: Session, { overBudget }: Bounds): SessionEnd | Halt | undefined {
  if (transcript.end) return transcript.end;
  if (transcript.turns >= maxTurns) return { kind: "out-of-turns" };
  const message = overBudget();
  return message ? { kind: "over-budget", message } : undefined;
}

/** Starts the agent and serves its calls. When this returns, no call is under way. */
async function attend(session: Session, command: string, bounds: Bounds) {
  const inTurn = serial();
  const dismissal = new AbortController();
  const failures: unknown[] = [];
  let timer: NodeJS.Timeout | undefined;
  let over = false;
  const dismissIn = (ms: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => dismissal.abort(), ms).unref();
  };

  async function answer(name: string, args: string): Promise<Reply> {
    if (over) return { outcome: "error", text: "Your session is over. Stop now." };
    clearTimeout(timer);
    try {
      const { text, outcome, image } = await callFromOutside(session, name, args);
      over = outcomeOf(session, bounds) !== undefined;
      dismissIn(over ? GRACE_MS : IDLE_MS);
      return { text, outcome, image: image && loadImage(session.mounts, image) };
    } catch (error) {
      // The run's own troubles name host paths and source files, which the agent may not learn.
      failures.push(error);
      over = true;
      dismissIn(0);
      return { outcome: "error", text: "The controller has stopped." };
    }
  }
  const service: Service = {
    prompt: () => ({ name: "seat", text: HOW }),
    tools: () => session.transcript.start.tools,
    call: (name, args) => inTurn(() => answer(name, args)),
  };

  dismissIn(IDLE_MS);
  const signal = AbortSignal.any([dismissal.signal, ...(bounds.signal ? [bounds.signal] : [])]);
  const ending = await runAgentProcess({
    command,
    env: process.env,
    prompt: `${HOW}\n\n${handover(session.transcript)}`,
    service,
    walls: bounds.walls,
    signal,
    starting: (start) => session.emit({ type: "agent.started", ...start }),
  }).finally(() =>
    inTurn(async () => {
      over = true;
      clearTimeout(timer);
    }),
  );
  if (failures.length > 0) throw failures[0];
  return ending;
}
