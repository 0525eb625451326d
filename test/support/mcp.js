import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** The official client, joined to the server that `command` starts. `call` gives `{ text, isError }`. */
export async function connectMcp({ command, args, env = process.env }) {
  const client = new Client({ name: "cleanroom-test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env }));
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 120_000 });
    return { text: content[0].text, isError };
  };
  const tools = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, call, tools };
}
