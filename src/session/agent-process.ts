import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { launchOf } from "../models/agents.js";
import { packagePath } from "../support/paths.js";
import { type Service, serveMcp } from "./mcp.js";

const KEPT_OUTPUT_CHARS = 20_000;

/** Runs an agent in an empty folder, with `service` as its one MCP server. Its processes are gone when this returns. */
export async function runAgentProcess(
  command: string,
  prompt: string,
  service: Service,
  signal: AbortSignal,
): Promise<{ text: string; exitCode: number | undefined }> {
  const sockets: Socket[] = [];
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
    signal.throwIfAborted();
    return await runShell({ ...launchOf(command, { configFile, ...mcp }, process.env), cwd, input: prompt }, signal);
  } finally {
    for (const socket of sockets) socket.destroy();
    server.close();
    rmSync(home, { recursive: true, force: true });
  }
}

async function runShell(
  { line, ...options }: { line: string; env: NodeJS.ProcessEnv; cwd: string; input: string },
  signal: AbortSignal,
) {
  const shell = execa("/bin/sh", ["-c", line], {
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
