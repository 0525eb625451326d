// Stands in for an agent that does as it is told, and needs only Node. It takes steps from $STEPS, as JSON, and prints
// each one's result as a line of JSON. It reads its prompt, and finds its seat, as any `agent:` command does.
const { spawn, execSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { createInterface } = require("node:readline");
const { text } = require("node:stream/consumers");

const atHome = (path) => path.replace("~", process.env.HOME);
const answerTo = async (request) => {
  const [reply] = await once(request.end(), "response");
  const body = await text(reply);
  return reply.statusCode === 200 ? body : reply.statusCode;
};

const ACTS = {
  prompt: () => text(process.stdin),
  env: () => process.env,
  args: () => process.argv.slice(2),
  read: (path) => fs.readFileSync(atHome(path), "utf8"),
  write: (path, content) => fs.writeFileSync(atHome(path), content) ?? "written",
  async waitFor(path, part) {
    while (!ACTS.read(path).includes(part)) await new Promise((resolve) => setTimeout(resolve, 20));
    return ACTS.read(path);
  },
  key: () =>
    execSync(JSON.parse(process.argv[process.argv.indexOf("--settings") + 1]).apiKeyHelper, { encoding: "utf8" }),
  get: (url) => answerTo(http.request(url)),
  proxied: (url) => answerTo(http.request(process.env.HTTP_PROXY, { path: url })),
  async tunnelled(endpoint) {
    const asking = http.request(process.env.HTTPS_PROXY, { method: "CONNECT", path: endpoint }).end();
    const [{ statusCode }, socket] = await once(asking, "connect");
    if (statusCode !== 200) return socket.destroy() && statusCode;
    return answerTo(http.request({ createConnection: () => socket, headers: { host: endpoint } }));
  },
  async call(name, input = {}) {
    const { command, args } = JSON.parse(fs.readFileSync(process.env.CLEANROOM_MCP_CONFIG)).mcpServers.cleanroom;
    const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    const ask = async (id, method, params) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      return JSON.parse((await lines.next()).value).result;
    };
    await ask(1, "initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "probe", version: "1" },
    });
    const { content } = await ask(2, "tools/call", { name, arguments: input });
    server.stdin.end();
    return content[0].text;
  },
};

async function main() {
  for (const [act, ...args] of process.argv.includes("--version") ? [] : JSON.parse(process.env.STEPS)) {
    const result = await (async () => ACTS[act](...args))().catch((error) => error.code ?? error.message);
    process.stdout.write(`${JSON.stringify(result)}\n`);
  }
}
void main();
