import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { EXIT, systemCode, UserError } from "../support/errors.js";

/** A holder on another machine that has not touched its lock for this long is taken for dead. */
const STALE_MS = 10 * 60_000;
const TOUCH_MS = 10_000;
const POLL_MS = 50;
const BRIEF_WAIT_MS = 60_000;
/** Some file systems keep times no finer than this. */
const CLOCK_SLACK_MS = 2000;
const OCCUPIED = ["ENOTEMPTY", "EEXIST"];

interface Holder {
  file: string;
  pid: number;
  host: string;
  touchedMs: number;
}

/**
 * Takes the lock `path`, and resolves to the function that releases it. A holder that died is replaced at once.
 *
 * The lock is a folder with one file, named `<pid> <host> <nonce>`. A rename puts both in place, and fails while
 * another's file is there. A dead holder's file is removed by its own name, so two takers cannot undo each other.
 */
export async function acquire(path: string, what: string, waitSeconds = 0): Promise<() => Promise<void>> {
  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    const release = attempt(path, what, deadline);
    if (release) return async () => release();
    await setTimeout(POLL_MS);
  }
}

/** Holds the lock `path` for the length of `work`, which never pauses. So the wait for it is short, and blocks. */
export function holding<T>(path: string, what: string, work: () => T): T {
  const deadline = Date.now() + BRIEF_WAIT_MS;
  let release = attempt(path, what, deadline);
  for (; !release; release = attempt(path, what, deadline))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  try {
    return work();
  } finally {
    release();
  }
}

/** Undefined while a live process holds it. Past the deadline, that is an error. */
function attempt(path: string, what: string, deadline: number): (() => void) | undefined {
  for (;;) {
    const holder = holderOf(path);
    if (!holder) {
      const release = take(path);
      if (release) return release;
    } else if (isGone(holder)) rmSync(holder.file, { recursive: true, force: true });
    else if (Date.now() < deadline) return undefined;
    else {
      const who = `process ${holder.pid} on ${holder.host}`;
      throw new UserError("LOCKED", `${what} is in use by another cleanroom (${who}).`, {
        remedy: "Wait for it to end, or stop it with Ctrl-C.",
        exit: EXIT.stopped,
      });
    }
  }
}

/** Whether a live process other than this one holds the lock `path`. */
export function isHeldElsewhere(path: string): boolean {
  const holder = holderOf(path);
  return holder !== undefined && !isGone(holder) && (holder.pid !== process.pid || holder.host !== thisHost());
}

/** Undefined when another was quicker. */
function take(path: string): (() => void) | undefined {
  const nonce = randomUUID();
  const [prepared, name] = [`${path}.${nonce}`, `${process.pid} ${thisHost()} ${nonce}`];
  mkdirSync(prepared);
  try {
    writeFileSync(join(prepared, name), "");
    renameSync(prepared, path);
  } catch (error) {
    rmSync(prepared, { recursive: true });
    if (OCCUPIED.includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
  const file = join(path, name);
  const touching = setInterval(() => utimes(file, new Date(), new Date(), () => {}), TOUCH_MS).unref();
  return () => {
    clearInterval(touching);
    rmSync(file, { force: true });
    unless(["ENOENT", ...OCCUPIED], () => rmdirSync(path));
  };
}

function holderOf(path: string): Holder | undefined {
  return unless(["ENOENT"], () => {
    const [name] = readdirSync(path);
    if (name === undefined) return undefined;
    const [pid, host = ""] = name.split(" ");
    const file = join(path, name);
    return { file, pid: Number(pid), host, touchedMs: statSync(file).mtimeMs };
  });
}

/** A process on this machine keeps its lock however long it is suspended. */
function isGone({ pid, host, touchedMs }: Holder): boolean {
  if (!(pid > 0)) return true;
  if (host !== thisHost()) return Date.now() - touchedMs > STALE_MS;
  // Process ids are used again after the machine or a container restarts.
  const startedMs = pid === process.pid ? performance.timeOrigin : Date.now() - uptime() * 1000;
  if (touchedMs < startedMs - CLOCK_SLACK_MS) return true;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return systemCode(error) === "ESRCH";
  }
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}

/** Undefined when `work` fails with one of these codes. */
function unless<T>(codes: string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}
