import { expect, onTestFinished } from "vitest";
import { BIN } from "../support/cli.js";
import { connectMcp } from "../support/mcp.js";
import { turnsFor } from "../support/scripted.js";

export async function serve(args, env = {}) {
  const server = await connectMcp({
    command: process.execPath,
    args: [BIN, "mcp", ...args],
    env: { ...process.env, ...env },
  });
  onTestFinished(() => server.client.close());
  const json = async (name, input) => {
    const { text, isError } = await server.call(name, input);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };
  return { ...server, json };
}

export const as = (task, role, user, ...more) => serve(["--role", role, "--user", user, "--task", task.dir, ...more]);

/** Does the scripted work of the seat whose brief this is. */
export async function play(client, brief, units) {
  for (const call of turnsFor(brief, {}, units).flat())
    expect(await client.call(call.name, call.arguments)).toMatchObject({ isError: false });
}
