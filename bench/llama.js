// Talks to a real llama.cpp server on each protocol. Needs a build, and `llama-server` on the PATH or as the argument:
//   micromamba create -y -p /tmp/llama -c conda-forge llama.cpp && node bench/llama.js /tmp/llama/bin/llama-server
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { connect } from "../dist/src/models/connect.js";
import { syntheticModel } from "./llama-model.js";

const KEY = "bench-key";
const CALL = 'complete: read {"path":"a.txt"}, tokens counted';
const READ = {
  name: "read",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
};

const work = mkdtempSync(join(tmpdir(), "cleanroom-llama-"));
const file = join(work, "synthetic.gguf");
writeFileSync(file, syntheticModel());
const port = await freePort();
const origin = `http://127.0.0.1:${port}`;
const flags = ["--host", "127.0.0.1", "--port", `${port}`, "--api-key", KEY, "--ctx-size", "2048", "--threads", "1"];
const server = execa(process.argv[2] ?? "llama-server", ["--model", file, "--jinja", ...flags], { reject: false });

try {
  if (await isReady()) for (const kind of ["anthropic", "openai", "compatible"]) await measure(kind);
  else {
    server.kill();
    console.error(`llama-server did not start. Pass its path as the argument.\n${(await server).message}`);
    process.exitCode = 1;
  }
} finally {
  server.kill();
  await server;
  rmSync(work, { recursive: true });
}

async function measure(kind) {
  const model = await modelWith(kind, KEY);
  const messages = [{ role: "user", text: "Read a.txt." }];
  const waits = [];
  const request = { conversationId: "bench", system: "Be brief.", tools: [READ], onWait: (wait) => waits.push(wait) };
  const ask = (sent) => model.complete({ ...request, messages: sent });
  const takeTurn = async () => {
    const { message, ending, usage } = await ask(messages);
    const results = message.calls.map(({ id }) => ({ role: "tool", callId: id, text: "Hello.", isError: false }));
    messages.push(message, ...results);
    const said = message.calls.map((call) => `${call.name} ${JSON.stringify(JSON.parse(call.arguments))}`);
    return `${ending}: ${said.join() || message.text}, tokens ${usage.estimated || !usage.output ? "missing" : "counted"}`;
  };
  const takeOver = () => {
    const call = { id: "broken", name: "read", arguments: '{"path":' };
    const result = { role: "tool", callId: call.id, text: "Not JSON.", isError: true };
    messages.push({ role: "assistant", text: "Reading.", calls: [call] }, result);
    return takeTurn();
  };
  const lookUp = async (key) => (await (await modelWith(kind, key)).check().catch(({ fault }) => fault)) ?? "passes";

  for (const [what, target, act] of [
    ["look-up", "passes", () => lookUp(KEY)],
    ["look-up with a wrong key", "key", () => lookUp("wrong")],
    ["streamed call", CALL, takeTurn],
    ["turn after its result", CALL, takeTurn],
    ["turn after another model's broken call", CALL, takeOver],
    ["long prompt", "context-full", async () => (await ask([{ role: "user", text: "word ".repeat(3000) }])).ending],
    ["retries", 0, async () => waits.length],
  ]) {
    const got = await act().catch((error) => error.message);
    console.log(`${got === target ? "ok  " : "MISS"} ${kind}, ${what}: ${got} (target: ${target})`);
    if (got !== target) process.exitCode = 1;
  }
}

function modelWith(kind, key) {
  const keys = { ANTHROPIC_API_KEY: key, OPENAI_API_KEY: key, CLEAN_ROOM_COMPATIBLE_API_KEY: key };
  const env = { ...keys, ANTHROPIC_BASE_URL: origin, OPENAI_BASE_URL: `${origin}/v1` };
  return connect({ kind, id: "synthetic" }, { env, baseUrl: `${origin}/v1` });
}

async function isReady() {
  const ended = server.then(() => true);
  for (let tries = 0; tries < 240; tries++) {
    if (await Promise.race([ended, sleep(250)])) return false;
    if ((await fetch(`${origin}/health`).catch(() => undefined))?.ok) return true;
  }
  return false;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
