import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import lockfile from "proper-lockfile";
import { EXIT, systemCode, UserError } from "../support/errors.js";

/** A holder on another machine that has not touched its lock for this long is taken for dead. */
const STALE_MS = 10 * 60_000;

/**
 * Takes the lock `path`, and resolves to the function that releases it.
 * A lock whose holder died on this machine is taken over at once.
 */
export async function acquire(path: string, what: string, waitSeconds = 0): Promise<() => Promise<void>> {
  const ownerFile = `${path}.owner`;
  const deadline = Date.now() + waitSeconds * 1000;
  for (let ownerless = 0; ; ) {
    try {
      const release = lockfile.lockSync(path, { lockfilePath: path, realpath: false, stale: STALE_MS, update: 10_000 });
      writeFileSync(ownerFile, `${process.pid} ${hostname()}`);
      return async () => {
        rmSync(ownerFile, { force: true });
        release();
      };
    } catch (error) {
      if (systemCode(error) !== "ELOCKED") throw error;
    }
    const owner = readOwner(ownerFile);
    // A live holder names itself within moments of taking the lock.
    ownerless = owner ? 0 : ownerless + 1;
    if (owner ? hasDied(owner) : ownerless > 20) {
      for (const leftover of [ownerFile, path]) rmSync(leftover, { recursive: true, force: true });
    } else if (owner && Date.now() >= deadline) {
      throw new UserError("LOCKED", `${what} is in use by another cleanroom (process ${owner.pid} on ${owner.host}).`, {
        remedy: "Wait for it to end, or stop it with Ctrl-C.",
        exit: EXIT.stopped,
      });
    } else await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

interface Owner {
  pid: number;
  host: string;
}

function readOwner(file: string): Owner | undefined {
  try {
    const [pid, host] = readFileSync(file, "utf8").split(" ");
    return host ? { pid: Number(pid), host } : undefined;
  } catch {
    return undefined;
  }
}

function hasDied({ pid, host }: Owner): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return systemCode(error) === "ESRCH";
  }
}
