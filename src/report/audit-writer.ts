import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { systemCode } from "../support/errors.js";
import type { Task } from "../task/task.js";

/** Whether a live process holds the task's lock. One on another machine cannot be asked, and counts as live. */
export function hasWriter(task: Task): boolean {
  try {
    const [pid, host] = readdirSync(join(task.dir, "lock"))[0]?.split(" ") ?? [];
    return Number(pid) > 0 && (host !== encodeURIComponent(hostname()) || process.kill(Number(pid), 0));
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
