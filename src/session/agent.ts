import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { agentFault, launchOf } from "../models/agents.js";
import { packagePath } from "../support/paths.js";
import { serial } from "../support/serial.js";
import { handover } from "./handover.js";
import { loadImage } from "./images.js";
import { type Reply, type Service, serveMcp } from "./mcp.js";
import { answerCalls, callFromOutside, type Session } from "./session.js";
import type { SessionEnd } from "./transcript.js";
import type { Halt, Seated } from "./turn-loop.js";

type Bounds = Pick<Seated, "overBudget" | "signal">;

const IDLE_MS = 30 * 60_000;
/** For an agent to say its last words, once its session is over. */
const GRACE_MS = 10_000;
const KEPT_OUTPUT_CHARS = 20_000;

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

/** Starts the agent and serves its calls. When this returns, its processes are gone and no call is under way. */
async function attend(session: Session, command: string, bounds: Bounds) {
  const prompt = `${HOW}\n\n${handover(session.transcript)}`;
  const inTurn = serial();
  const failures: unknown[] = [];
  const sockets: Socket[] = [];
  let [timer, over]: [NodeJS.Timeout | undefined, boolean] = [undefined, false];
  let stop = () => {};
  const stopIn = (ms: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => stop(), ms).unref();
  };

  async function answer(name: string, args: string): Promise<Reply> {
    if (over) return { outcome: "error", text: "Your session is over. Stop now." };
    stopIn(IDLE_MS);
    try {
      const { text, outcome, image } = await callFromOutside(session, name, args);
      over = outcomeOf(session, bounds) !== undefined;
      stopIn(over ? GRACE_MS : IDLE_MS);
      return { text, outcome, image: image && loadImage(session.mounts, image) };
    } catch (error) {
      // The run's own troubles name host paths and source files, which the agent may not learn.
      failures.push(error);
      over = true;
      stopIn(0);
      return { outcome: "error", text: "The controller has stopped." };
    }
  }
  const service: Service = {
    prompt: () => ({ name: "seat", text: HOW }),
    tools: () => session.transcript.start.tools,
    call: (name, args) => inTurn(() => answer(name, args)),
  };
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    serveMcp(service, socket, socket);
  });

  const home = mkdtempSync(join(tmpdir(), "cleanroom-agent-"));
  const [cwd, socketFile, configFile] = [join(home, "work"), join(home, "seat"), join(home, "mcp.json")];
  try {
    const mcp = { command: process.execPath, args: [packagePath("bin", "seat-pipe.js"), socketFile] };
    mkdirSync(cwd);
    writeFileSync(configFile, JSON.stringify({ mcpServers: { cleanroom: mcp } }));
    await once(server.listen(socketFile), "listening");
    const { line, env } = launchOf(command, { configFile, ...mcp }, process.env);
    const agent = execa("/bin/sh", ["-c", line], {
      cwd,
      env,
      extendEnv: false,
      input: prompt,
      all: true,
      buffer: false,
      detached: true,
      reject: false,
    });
    let text = "";
    agent.all.setEncoding("utf8").on("data", (chunk: string) => {
      text = (text + chunk).slice(-KEPT_OUTPUT_CHARS);
    });
    stop = () => endGroup(agent.pid);
    // What the agent leaves running would keep its output open.
    agent.once("exit", stop);
    bounds.signal?.addEventListener("abort", stop);
    stopIn(IDLE_MS);
    const { exitCode } = await agent;
    await inTurn(async () => {
      over = true;
    });
    if (failures.length > 0) throw failures[0];
    return { text, exitCode };
  } finally {
    clearTimeout(timer);
    bounds.signal?.removeEventListener("abort", stop);
    for (const socket of sockets) socket.destroy();
    server.close();
    rmSync(home, { recursive: true, force: true });
  }
}

function endGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
