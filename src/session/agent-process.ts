import { isAbsolute } from "node:path";
import { execa } from "execa";
import { type Agent, type AgentEnding, agentOf, asPlainPrompt, withoutCredentials } from "../models/agents.js";
import { isInside, realPath } from "../support/paths.js";
import { stringsIn } from "../support/text.js";
import type { AgentStart } from "../task/events.js";
import type { AgentWalls } from "../wall/sandbox/agent-walls.js";
import { INSIDE } from "../wall/sandbox/layout.js";
import { endpointOf } from "../wall/sandbox/relay.js";
import { whereIs } from "../wall/sandbox/stacks/host.js";
import { veil } from "../wall/sandbox/veil.js";
import { Channel } from "./agent-channel.js";
import { loginText } from "./agent-login.js";
import { AgentSandbox, SEAT_FOLDER } from "./agent-sandbox.js";
import type { Service } from "./mcp.js";

export interface AgentJob {
  command: string;
  /** The user's variables, which also lead to the client's own settings. */
  env: NodeJS.ProcessEnv;
  prompt: string;
  service: Service;
  walls: AgentWalls;
  signal: AbortSignal;
  /** Hears how the agent is confined, before it starts. */
  starting(start: AgentStart): void;
}

const KEPT_OUTPUT_CHARS = 20_000;
const INTERPRETER = /(^|\/)(node|bun|tsx|python[\d.]*|ruby|(ba|z)?sh)$/;
const UNFIT_BACK_ENDS: Record<string, string> = {
  none: "the operator turned the sandbox off",
  seatbelt: "the macOS sandbox has no relay to a model",
};

/** Runs an agent in an empty folder, with `service` as its one MCP server. Its processes are gone when this returns. */
export async function runAgentProcess(job: AgentJob): Promise<AgentEnding> {
  const agent = agentOf(job.command, job.env, job.walls.settings);
  const { login } = agent.access;
  const tokens = () => stringsIn(JSON.parse((login && loginText(login)) ?? "{}"));
  const channel = new Channel();
  try {
    const before = tokens();
    const ending = await runConfined(job, agent, channel);
    return { ...ending, text: withoutCredentials(ending.text, agent, [...channel.keys, ...before, ...tokens()]) };
  } catch (error) {
    if (job.signal.aborted && error === job.signal.reason) return { text: "", exitCode: undefined };
    throw error;
  } finally {
    channel.close();
  }
}

/** In the sandbox, unless something known beforehand stands in the way. Nothing that the agent does moves it out. */
async function runConfined(job: AgentJob, agent: Agent, channel: Channel): Promise<AgentEnding> {
  const { walls, signal } = job;
  const turnedOff = walls.settings?.unconfined ? "the config sets sandbox.agent.unconfined" : undefined;
  const obstacle = UNFIT_BACK_ENDS[walls.sandbox.backend] ?? turnedOff ?? agent.access.obstacle;
  if (obstacle) return runOnHost(job, agent, channel, obstacle);
  const place = await AgentSandbox.open(agent, walls);
  if (!(await place.starts(channel, signal)))
    return runOnHost(job, agent, channel, "its program does not start in the sandbox");
  const server = await channel.open(job.service, agent, SEAT_FOLDER, `${INSIDE.launchers}/node`);
  job.starting({ sandbox: walls.sandbox.backend, addresses: [...new Set(place.addresses.map(endpointOf))] });
  return place.run(channel, server, asPlainPrompt(job.prompt), signal);
}

/** With the user's home and network. The roots look empty where that can be done. */
async function runOnHost(job: AgentJob, agent: Agent, channel: Channel, reason: string): Promise<AgentEnding> {
  const { sandbox, roots, settings } = job.walls;
  const server = await channel.open(job.service, agent, channel.folder, process.execPath);
  const line = agent.line(server);
  const own = await programsOf(line, agent.hostEnv.PATH);
  const needsRoot = roots.some((root) => own.some((path) => isInside(realPath(root), path)));
  const cover = settings?.unconfined || needsRoot ? undefined : veil(sandbox.backend, roots);
  job.signal.throwIfAborted();
  job.starting({ sandbox: null, reason, roots_hidden: cover !== undefined });
  const env = { ...agent.hostEnv, CLEANROOM_MCP_CONFIG: server.configFile };
  const argv = [...(cover ?? []), "/bin/sh", "-c", line];
  return runShell({ argv, env, cwd: channel.work, input: asPlainPrompt(job.prompt) }, job.signal);
}

/** The real paths of a line's program, and of the script that an interpreter is given. */
async function programsOf(line: string, path: string | undefined): Promise<string[]> {
  const [program = "", script = ""] = (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replaceAll("'", ""));
  const found = isAbsolute(program) ? program : ((await whereIs(program, path)) ?? "");
  return [found, INTERPRETER.test(program) ? script : ""].filter(isAbsolute).map(realPath);
}

async function runShell(
  { argv: [program = "", ...args], ...options }: { argv: string[]; env: NodeJS.ProcessEnv; cwd: string; input: string },
  signal: AbortSignal,
) {
  const shell = execa(program, args, {
    ...options,
    extendEnv: false,
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });
  let text = "";
  shell.all.setEncoding("utf8").on("data", (chunk: string) => {
    text = (text + chunk).slice(-KEPT_OUTPUT_CHARS);
  });
  const end = () => endGroup(shell.pid);
  // What it leaves running would keep its output open.
  shell.once("exit", end);
  signal.addEventListener("abort", end);
  const { exitCode } = await shell;
  signal.removeEventListener("abort", end);
  return { text, exitCode };
}

function endGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
