import { createServer } from "node:net";
import type { Agent, AgentEnding } from "../models/agents.js";
import { ModelError } from "../models/model.js";
import { homeOf, type SeatServer } from "../models/presets/preset.js";
import { proxyFor } from "../models/proxy.js";
import { type AgentView, agentView } from "../wall/sandbox/agent-view.js";
import type { Walls } from "../wall/sandbox/agent-walls.js";
import { bareHost, endpointOf, isLocal, portOf, relayTo } from "../wall/sandbox/relay.js";
import type { Sandbox } from "../wall/sandbox/sandbox.js";
import type { Channel } from "./agent-channel.js";
import { keepLoginInStep, loginText } from "./agent-login.js";

/** The channel's folder, inside. */
export const SEAT_FOLDER = "/work/seat";
/** Time is bounded by the session, which knows when the agent last made a call. */
const LIMITS = { timeoutSeconds: Number.POSITIVE_INFINITY, memoryMb: 8192, processes: 512 };
const TRIAL_SECONDS = 60;

/** An agent's place in the sandbox: its program, its channel, a new home, and a relay to its model. */
export class AgentSandbox {
  readonly addresses: URL[];
  private readonly agent: Agent;
  private readonly sandbox: Sandbox;
  private readonly view: AgentView;
  private readonly hidden: string[];

  private constructor(agent: Agent, walls: Walls, view: AgentView) {
    this.agent = agent;
    this.sandbox = walls.sandbox;
    this.view = view;
    this.addresses = agent.access.addresses.map(parseAddress);
    this.hidden = [...walls.roots, ...walls.hiddenIn(view.toolchain)];
  }

  static async open(agent: Agent, walls: Walls): Promise<AgentSandbox> {
    const { program, access, hostEnv } = agent;
    return new AgentSandbox(
      agent,
      walls,
      await agentView(program, access.files, { home: homeOf(hostEnv), path: hostEnv.PATH ?? "" }),
    );
  }

  /** Not where a preset's program is a wrapper that needs more of the host. One that is missing counts as starting, and then says so. */
  async starts({ work }: Channel, signal: AbortSignal): Promise<boolean> {
    const { program } = this.agent;
    const { toolchain } = this.view;
    if (!program || !toolchain.launchers?.[program]) return true;
    const limits = { ...LIMITS, timeoutSeconds: TRIAL_SECONDS };
    const trial = {
      argv: [program, "--version"],
      scratch: work,
      readOnly: {},
      hidden: this.hidden,
      toolchain,
      limits,
      signal,
    };
    return (await this.sandbox.run(trial)).exitCode === 0;
  }

  async run(channel: Channel, server: SeatServer, prompt: string, signal: AbortSignal): Promise<AgentEnding> {
    const { access, hostEnv } = this.agent;
    const failures: unknown[] = [];
    const relay = relayTo(this.addresses, (address) => proxyFor(address, hostEnv)?.url);
    const control = createServer((socket) => {
      control.close();
      const login = access.login && { inHome: access.login.inHome, text: loginText(access.login) ?? "{}" };
      const env = { ...access.env, CLEANROOM_MCP_CONFIG: server.configFile };
      const local = this.addresses.filter(isLocal).map(listenerFor);
      socket.write(
        `${JSON.stringify({ line: this.agent.line(server), env, prompt, links: this.view.links, local, login })}\n`,
      );
      if (access.login) keepLoginInStep(access.login, login?.text, socket, (error) => failures.push(error));
      else socket.resume();
    });
    await channel.listen("relay", relay.server);
    await channel.listen("control", control);
    const running = this.sandbox.run({
      argv: ["node", ...["start.mjs", "control", "relay"].map((name) => `${SEAT_FOLDER}/${name}`)],
      scratch: channel.work,
      readOnly: { seat: channel.folder },
      hidden: this.hidden,
      toolchain: this.view.toolchain,
      limits: LIMITS,
      signal,
    });
    // An agent that is kept from its model may try until it is ended, and then the refusals are all there is to tell.
    const { output, exitCode } = await running.catch((error: unknown) => {
      if (signal.aborted) return { output: "", exitCode: null };
      throw error;
    });
    if (failures.length > 0)
      throw new ModelError(
        "key",
        `The agent renewed its login, which could not be saved in ${access.login?.file}.`,
        "Log in again, then resume.",
      );
    return { text: output, exitCode: exitCode ?? undefined, confined: true, refused: [...relay.refused] };
  }
}

/** The error does not quote the address, which may hold a password. */
function parseAddress(address: string): URL {
  if (URL.canParse(address) && /^https?:\/\//i.test(address)) return new URL(address);
  throw new ModelError(
    "request",
    "A base URL in the agent's settings is no http or https URL.",
    "Mend it, then resume.",
  );
}

function listenerFor(address: URL) {
  const host = address.hostname === "localhost" ? "127.0.0.1" : bareHost(address);
  return { host, port: portOf(address), endpoint: endpointOf(address) };
}
