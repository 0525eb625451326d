// Stands in for a headless agent: node stand-in.js RECORDING [NOTES]. It makes the recorded calls of its session over MCP.
// It appends what it finds around it to NOTES. While NOTES.limit exists, it reaches a usage limit after its first call.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connectMcp } from "./mcp.js";

const [recording, notes] = process.argv.slice(2);
const session = /^Session (\S+)\. You are/m.exec(await text(process.stdin))[1];
const { mcpServers } = JSON.parse(readFileSync(process.env.CLEANROOM_MCP_CONFIG, "utf8"));
const { client, call, tools } = await connectMcp(mcpServers.cleanroom);

const found = {
  session,
  pid: process.pid,
  files: readdirSync("."),
  servers: Object.keys(mcpServers),
  env: process.env,
};
if (notes) appendFileSync(notes, `${JSON.stringify({ ...found, tools: await tools() })}\n`);

for (const recorded of JSON.parse(readFileSync(join(recording, "sessions", `${session}.json`), "utf8")).calls) {
  await call(recorded.tool, recorded.arguments);
  if (notes && existsSync(`${notes}.limit`)) {
    process.stderr.write("You've hit your usage limit. It resets at 3pm.\n");
    process.exit(1);
  }
}
await client.close();
