import { ROLE_NAMES } from "../artifacts/common.js";
import type { OpenSession } from "../artifacts/progress.js";
import { EXIT, UserError } from "../support/errors.js";
import { identityOf, statedUser } from "../support/user.js";
import type { JournalEntry } from "../task/events.js";
import { postEvent } from "../task/inbox.js";
import { findTask, type Task, type TaskSelector, withTaskLock } from "../task/task.js";
import { openForWork } from "../workspace/migration.js";
import { readsSource } from "./roles.js";

/** Who sits in an outside seat. */
export interface Sitter {
  user: string;
  /** They have switched roles under `--solo`, so what they have seen no longer bars them. */
  solo?: boolean;
  /** They hold a token and gave no name, so they stand for a fresh agent and not for a person. */
  anonymous?: boolean;
}

export function namedSitter(): Sitter | undefined {
  const user = statedUser();
  return user ? { user } : undefined;
}

/** Notes that the user will see the source, or refuses a source-denied seat to one who has. The caller holds the lock. */
export function admitSitter(task: Task, { role, session_id }: OpenSession, { user, solo, anonymous }: Sitter): void {
  if (anonymous) return;
  const seen = exposuresOf(task.store.journal.entries(), user);
  if (readsSource(role)) {
    if (!seen.has("source")) task.store.record({ type: "user.exposed", user, to: "source" });
    return;
  }
  if (seen.size === 0 || solo) return;
  task.store.record({ type: "access.denied", user, via: "seat", role, session_id, tool: "the seat" });
  throw new UserError(
    "HAS_SEEN_ORIGINAL",
    `${user} has seen the ${[...seen].join(" and the ")}, and may not be the ${ROLE_NAMES[role]}.`,
    {
      remedy:
        "Give this seat to someone else, who is named by CLEANROOM_USER. To work alone, see `cleanroom mcp --solo`.",
      exit: EXIT.refused,
    },
  );
}

/** Call it before the user is shown anything of the contaminated side. */
export async function noteExposure(task: Task, user: string, to: "source" | "journal"): Promise<void> {
  if (!exposuresOf(task.store.journal.entries(), user).has(to))
    await postEvent(task, { type: "user.exposed", user, to });
}

/** The task, for a command that shows its record. A user who is named is noted as having seen it. */
export async function openRecord(selector: TaskSelector): Promise<Task> {
  const [task, user] = [findTask(selector), statedUser()];
  if (user) await noteExposure(task, user, "journal");
  return task;
}

/** One person on both sides makes the wall a ceremony, and the task says so for good. */
export function switchRole(task: Task, user: string, from: string, to: string): Promise<void> {
  return withTaskLock(task, async () => {
    openForWork(task).transact((tx) => {
      tx.state.progress.ceremonial = true;
      tx.emit({ type: "role.switched", user, from, to });
    });
  });
}

function exposuresOf(entries: Iterable<JournalEntry>, user: string): Set<"source" | "journal"> {
  const seen = new Set<"source" | "journal">();
  const isUser = (name: string) => identityOf(name) === identityOf(user);
  for (const entry of entries) {
    if (entry.type === "user.exposed" && isUser(entry.user)) seen.add(entry.to);
    if (entry.type === "team.added" && entry.seen_original && isUser(entry.name)) seen.add("source");
  }
  return seen;
}
