import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export const KEY = "bench-key";

/** Runs `work` with the origin of a llama.cpp server on one thread, and then ends the server. */
export async function withServer(program, flags, work) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const fixed = ["--host", "127.0.0.1", "--port", `${port}`, "--api-key", KEY, "--threads", "1", "--parallel", "1"];
  const server = execa(program, [...fixed, ...flags], { reject: false });
  try {
    if (await isReady(origin, server)) return await work(origin);
    server.kill();
    console.error(`llama-server did not start. Pass its path as the argument.\n${(await server).message}`);
    process.exitCode = 1;
  } finally {
    server.kill();
    await server;
  }
}

async function isReady(origin, server) {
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
