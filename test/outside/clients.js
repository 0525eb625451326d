import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { Client } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { serveMcp } from "../../src/session/mcp.js";
import { roleService } from "../../src/ui/mcp/service.js";
import { BIN } from "../support/cli.js";
import { connectMcp } from "../support/mcp.js";
import { turnsFor } from "../support/scripted.js";

/** The official client, joined to `cleanroom mcp` in a process of its own. */
export async function serve(args, env = {}) {
  const launch = { command: process.execPath, args: [BIN, "mcp", ...args], env: { ...process.env, ...env } };
  return helpersOf((await connectMcp(launch)).client);
}

/** The same server in this process, which saves starting one. */
export async function as(task, role, user, more = {}) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  serveMcp(roleService({ task: task?.dir, role, user, ...more }), input, output);
  const transport = {
    start: async () => void createInterface(output).on("line", (line) => transport.onmessage(JSON.parse(line))),
    send: async (message) => void input.write(`${JSON.stringify(message)}\n`),
    close: async () => void input.end(),
  };
  const client = new Client({ name: "cleanroom-test", version: "1" });
  await client.connect(transport);
  return helpersOf(client);
}

/** Does the scripted work of the seat whose brief this is. */
export async function play(client, brief, units) {
  for (const call of turnsFor(brief, {}, units).flat())
    expect(await client.call(call.name, call.arguments)).toMatchObject({ isError: false });
}

function helpersOf(client) {
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 120_000 });
    return { text: content[0].text, isError };
  };
  const json = async (name, input) => {
    const { text, isError } = await call(name, input);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };
  return { client, call, json, tools: async () => (await client.listTools()).tools.map(({ name }) => name) };
}
