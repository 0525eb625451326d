import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { systemCode } from "../support/errors.js";
import type { Task } from "../task/task.js";

/**
 * Whether another live process holds the task's lock. One on another machine cannot be asked, and counts as live.
 * This process does not count: it publishes a step without pausing, so it cannot be in the middle of one.
 */
export function hasWriter(task: Task): boolean {
  try {
    const [pid, host] = readdirSync(join(task.dir, "lock"))[0]?.split(" ") ?? [];
    if (!(Number(pid) > 0)) return false;
    return host !== encodeURIComponent(hostname()) || (Number(pid) !== process.pid && process.kill(Number(pid), 0));
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
