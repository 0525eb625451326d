import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../support/errors.js";
import { replaceFile } from "../support/replace-file.js";
import type { PostedEvent } from "./events.js";
import { Journal } from "./journal.js";
import { acquire } from "./lock.js";

/** Nothing else is taken from the inbox, so a file put there can approve nothing. */
const POSTED: string[] = ["access.denied", "user.called", "user.exposed"] satisfies PostedEvent["type"][];

export const PENDING_FILE = "pending-step.json";

/**
 * Journals an event without waiting for the task's lock, which a run holds for hours. If the lock is taken, the event
 * waits in the inbox for its holder. This loads no schema, since the hook must answer quickly.
 */
export async function postEvent(
  task: { dir: string; roots: { contaminated: string } },
  event: PostedEvent,
): Promise<void> {
  const { contaminated } = task.roots;
  mkdirSync(inboxOf(contaminated), { recursive: true });
  const name = `${Date.now()}-${process.hrtime.bigint()}-${randomUUID()}.json`;
  replaceFile(join(inboxOf(contaminated), name), JSON.stringify(event));
  const release = await acquire(join(task.dir, "lock"), "The task").catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  if (!release) return;
  const journal = new Journal(contaminated);
  const record = (posted: PostedEvent) =>
    journal.writing(() => {
      if (existsSync(join(contaminated, PENDING_FILE))) throw new Error("A step that was cut short comes first.");
      journal.append([posted]);
    });
  emptyInbox(contaminated, record);
  await release();
}

/** The caller holds the task's lock. What cannot be recorded now stays for later, and stops no other work. */
export function emptyInbox(contaminated: string, record: (event: PostedEvent) => void): void {
  const folder = inboxOf(contaminated);
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    try {
      if (!name.endsWith(".json")) continue;
      const { seq: _seq, time: _time, ...event } = JSON.parse(readFileSync(join(folder, name), "utf8"));
      if (!POSTED.includes(event.type)) continue;
      record(event);
      rmSync(join(folder, name));
    } catch {}
  }
}

function inboxOf(contaminated: string): string {
  return join(contaminated, "inbox");
}
