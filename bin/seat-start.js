// Starts an `agent:` seat inside the sandbox. Its orders come over a socket, so no credential is in a file of the host
// or on a command line. It leads the sandbox's loopback to the relay, and keeps the login in step with the user's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";

const LOGIN_POLL_MS = 250;
const [controlSocket, relaySocket] = process.argv.slice(2);
const control = connect(controlSocket);
const messages = createInterface({ input: control })[Symbol.asyncIterator]();
const orders = JSON.parse((await messages.next()).value);

for (const [path, target] of orders.links) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
// Clients go round a proxy for a server on their own machine. A port that cannot be had here is left to the proxy.
for (const { host, port, endpoint } of orders.local)
  await listen(host, port, (client) => tunnel(client, endpoint)).catch(() => {});
const relay = await listen("127.0.0.1", 0, (client) => pipeline(client, connect(relaySocket), client, () => {}));
const proxy = `http://127.0.0.1:${relay.address().port}`;
const proxies = Object.fromEntries(
  ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map((name) => [name, proxy]),
);
const reportLogin = orders.login ? keepLogin(orders.login) : () => {};

const agent = spawn("/bin/sh", ["-c", orders.line], {
  env: { ...orders.env, ...process.env, ...proxies },
  stdio: ["pipe", "inherit", "inherit"],
});
agent.stdin.on("error", () => {}).end(orders.prompt);
const [exitCode] = await once(agent, "exit");
reportLogin();
// The run closes its end once it has read all.
control.end().on("close", () => process.exit(exitCode ?? 1));

async function listen(host, port, serve) {
  const server = createServer({ allowHalfOpen: true }, serve);
  await once(server.listen(port, host), "listening");
  return server;
}

function tunnel(client, endpoint) {
  client.on("error", () => {});
  request({ socketPath: relaySocket, method: "CONNECT", path: endpoint })
    .on("connect", ({ statusCode }, far, head) => {
      if (statusCode !== 200) return client.destroy();
      client.write(head);
      pipeline(client, far, client, () => {});
    })
    .on("error", () => client.destroy())
    .end();
}

function keepLogin({ inHome, text }) {
  const file = join(process.env.HOME, inHome);
  let known;
  function write(latest) {
    known = latest;
    writeFileSync(`${file}.new`, latest, { mode: 0o600 });
    renameSync(`${file}.new`, file);
  }
  function report() {
    try {
      const latest = readFileSync(file, "utf8");
      if (latest !== known) control.write(`${JSON.stringify(JSON.parse(latest))}\n`);
      known = latest;
    } catch {
      // It is half written, or the agent has logged out.
    }
  }
  mkdirSync(dirname(file), { recursive: true });
  write(text);
  setInterval(report, LOGIN_POLL_MS);
  void (async () => {
    for await (const latest of messages) write(latest);
  })();
  return report;
}
