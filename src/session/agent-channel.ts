import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { Agent } from "../models/agents.js";
import type { SeatServer } from "../models/presets/preset.js";
import { packagePath } from "../support/paths.js";
import { type Service, serveMcp } from "./mcp.js";

const KEY_COMMAND_MS = 60_000;

/** A private folder with the sockets and scripts that join one agent to the run, and an empty folder for it to start in. */
export class Channel {
  private readonly home = mkdtempSync(join(tmpdir(), "cleanroom-agent-"));
  readonly folder = join(this.home, "seat");
  readonly work = join(this.home, "work");
  /** What the user's key command has printed. */
  readonly keys: string[] = [];
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  constructor() {
    for (const folder of [this.folder, this.work]) mkdirSync(folder);
  }

  /** Serves the seat. `seenAs` and `node` are the paths by which the agent knows this folder and Node. */
  async open(service: Service, agent: Agent, seenAs: string, node: string): Promise<SeatServer> {
    // Copies, since this package may itself lie in a hidden folder.
    for (const name of ["pipe", "start"])
      copyFileSync(packagePath("bin", `seat-${name}.js`), join(this.folder, `${name}.mjs`));
    const pipeTo = (socket: string) => [join(seenAs, "pipe.mjs"), join(seenAs, socket)];
    const mcp = { command: node, args: pipeTo("mcp") };
    writeFileSync(join(this.folder, "mcp.json"), JSON.stringify({ mcpServers: { cleanroom: mcp } }));
    await this.listen(
      "mcp",
      createServer((socket) => serveMcp(service, socket, socket)),
    );
    const { keyCommand } = agent.access;
    if (keyCommand) {
      const options = {
        env: agent.hostEnv,
        extendEnv: false,
        cwd: "/",
        stdin: "ignore",
        reject: false,
        timeout: KEY_COMMAND_MS,
      } as const;
      const answer = async (socket: Socket) => {
        const { stdout } = await execa("/bin/sh", ["-c", keyCommand], options);
        this.keys.push(stdout);
        socket.resume().end(stdout);
      };
      await this.listen(
        "key",
        createServer({ allowHalfOpen: true }, (socket) => void answer(socket)),
      );
    }
    return { ...mcp, configFile: join(seenAs, "mcp.json"), keyArgv: [node, ...pipeTo("key")] };
  }

  async listen(name: string, server: Server): Promise<void> {
    this.servers.push(server);
    server.on("connection", (socket: Socket) => {
      this.sockets.add(socket.on("error", () => {}).on("close", () => this.sockets.delete(socket)));
    });
    await once(server.listen(join(this.folder, name)), "listening");
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
    for (const server of this.servers) server.close();
    rmSync(this.home, { recursive: true, force: true });
  }
}
