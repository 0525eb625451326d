import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NEUTRAL_ORIGIN, type Target } from "./exchange.js";

const START_SECONDS = 30;
const LOG_CHARS = 400;
const LOOPBACK = ["127.0.0.1", "::1"];
/** Large, and not written to by a service that runs. */
const LINKED = ["node_modules", ".venv", "venv", "target"];
const LEFT_OUT = /^\.(git$|service-)/;

/** One start of a service. */
export interface Instance {
  /** Or why it did not come up. */
  target: Target | string;
  /** How it has ended by itself, if it has. */
  ending(): string | undefined;
  log(): string;
  stop(): Promise<void>;
}

/** Starts `command` in a fresh, writable copy of `root`, which it makes in `place`. */
export async function startService(command: string[], root: string, place: string): Promise<Instance> {
  const [cwd, home] = [join(place, "service"), join(place, "home")];
  fs.mkdirSync(home, { recursive: true });
  copyTree(root, cwd);
  linkModulesAbove(root, place);
  const port = await freePort();
  const [program = "", ...args] = command.map((part) => inCopy(part, root).replaceAll("{port}", `${port}`));
  const env = { ...process.env, PORT: `${port}`, HOME: home, TMPDIR: home };
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  let ending: string | undefined;
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (log = (log + text).slice(-4 * LOG_CHARS)));
  const ended = once(child, "exit").then(
    ([code, signal]) => (ending = signal ? `was ended by ${signal}` : `exited with ${code}`),
    (error) => (ending = `cannot start (${error.code})`),
  );
  const host = await listening(port, () => ending !== undefined);
  const own = new RegExp(`(http://)?(127\\.0\\.0\\.1|localhost|\\[::1\\]):${port}\\b`, "g");
  const neutral = (text: string) =>
    text
      .replace(own, (_, scheme) => (scheme ? NEUTRAL_ORIGIN : new URL(NEUTRAL_ORIGIN).host))
      .replaceAll(place, "/work");
  const failure = ending ? `it ${ending}` : `it did not listen on its port within ${START_SECONDS} s`;
  return {
    target: host ? { origin: new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`), neutral } : failure,
    ending: () => ending,
    log: () =>
      neutral(log)
        .replace(/^\s+at .*\n/gm, "")
        .trim()
        .slice(-LOG_CHARS),
    async stop() {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // Its whole group has ended already.
      }
      await ended;
      await fs.promises.rm(place, { recursive: true, force: true }).catch(() => {});
    },
  };
}

function inCopy(part: string, root: string): string {
  if (!/^\.\.?\//.test(part)) return part;
  const within = relative(root, resolve(part));
  return /^\.\.(\/|$)/.test(within) ? resolve(part) : `./${within}`;
}

function copyTree(from: string, to: string): void {
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (LEFT_OUT.test(entry.name)) continue;
    if (LINKED.includes(entry.name)) fs.symlinkSync(source, copy);
    else if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), copy);
    else if (entry.isDirectory()) copyTree(source, copy);
    else if (entry.isFile())
      fs.writeFileSync(copy, fs.readFileSync(source), { mode: fs.statSync(source).mode | 0o600 });
  }
}

/** An installed Node package finds its dependencies beside it. */
function linkModulesAbove(folder: string, place: string): void {
  const [parent, modules] = [dirname(folder), join(dirname(folder), "node_modules")];
  if (fs.existsSync(modules)) fs.symlinkSync(modules, join(place, "node_modules"));
  else if (parent !== folder) linkModulesAbove(parent, place);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK[0]);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function listening(port: number, hasEnded: () => boolean): Promise<string | undefined> {
  for (const limit = Date.now() + START_SECONDS * 1000; Date.now() < limit && !hasEnded(); await sleep(25)) {
    for (const host of LOOPBACK) {
      const socket = connect(port, host);
      // On a port that nobody holds, a socket can meet itself.
      const isUp = await once(socket, "connect").then(
        () => socket.localPort !== port,
        () => false,
      );
      socket.destroy();
      if (isUp) return host;
    }
  }
  return undefined;
}
