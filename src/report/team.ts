import { ROLE_NAMES, RoleId } from "../artifacts/common.js";
import { type Config, modelFor } from "../artifacts/config.js";
import { refuseArchived } from "../engine/archive.js";
import { readsSource } from "../seats/roles.js";
import { EXIT, UserError } from "../support/errors.js";
import { currentUser, identityOf, personName } from "../support/user.js";
import type { JournalEntry } from "../task/events.js";
import { type Task, withTaskLock } from "../task/task.js";
import { type Attestation, attestationsOf } from "./attestation.js";
import { entriesOf, modelLabel } from "./seating.js";

export interface Member {
  name: string;
  kind: "person" | "model";
  side: "contaminated" | "clean";
  roles: string[];
  /** Null: never stated. For a model: whether a role of its was shown the original in this task. */
  seen_original: boolean | null;
  sessions: number;
  caveat: string | null;
  attestations: Attestation[];
}

export interface Joining {
  name: string;
  side: Member["side"];
  role?: string;
  seenOriginal?: boolean;
}

const TRAINING_CAVEAT = "It may have met the original in its training data. Nothing here can show whether it did.";

/** People, then models. With a config, the models that have not yet had a session are listed too. */
export function teamOf(entries: JournalEntry[], config?: Config): Member[] {
  return [...peopleOf(entries), ...modelsOf(entries, config)];
}

export function personNamed(entries: JournalEntry[], name: string): Member | undefined {
  return peopleOf(entries).find((person) => identityOf(person.name) === identityOf(name));
}

/** Nobody forgets the original, so whoever has seen it never joins the clean side. */
export function addMember(task: Task, joining: Joining, user = currentUser()): Promise<Member> {
  const { side, role = "", seenOriginal } = joining;
  const name = personName(joining.name);
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const entries = [...task.store.journal.entries()];
    const seenBefore = personNamed(entries, name)?.seen_original === true;
    const seen_original = seenOriginal ?? (seenBefore || side === "contaminated");
    if ((seenBefore && !seen_original) || (seen_original && side === "clean")) {
      throw new UserError("HAS_SEEN_ORIGINAL", `${name} has seen the original, and that cannot be taken back.`, {
        remedy: "Add them with --side contaminated, and give the clean side to someone else.",
        exit: EXIT.refused,
      });
    }
    task.store.record({ type: "team.added", name, side, role, seen_original, user });
    const member = personNamed([...task.store.journal.entries()], name);
    if (!member) throw new Error("Whoever was added is in the team.");
    return member;
  });
}

function peopleOf(entries: JournalEntry[]): Member[] {
  const people = new Map<string, Member>();
  const enter = (name: string, role?: string): Member => {
    const person = people.get(identityOf(name)) ?? newMember(name, "person", "contaminated");
    people.set(identityOf(name), person);
    if (role && !person.roles.includes(role)) person.roles.push(role);
    return person;
  };
  for (const entry of entries) {
    if (entry.type === "team.added")
      Object.assign(enter(entry.name, entry.role), { side: entry.side, seen_original: entry.seen_original });
    if (entry.type === "user.exposed") Object.assign(enter(entry.user), { side: "contaminated", seen_original: true });
    if (entry.type === "tool.called" && entry.user) {
      const known = people.has(identityOf(entry.user));
      const person = enter(entry.user, ROLE_NAMES[entry.role]);
      if (!known && entry.role.startsWith("clean-")) person.side = "clean";
    }
    if (entry.type === "person.answered" && entry.user) enter(entry.user, "approver");
    if (entry.type === "task.amended" && entry.user) enter(entry.user, "operator");
  }
  for (const attestation of attestationsOf(entries)) enter(attestation.name).attestations.push(attestation);
  return [...people.values()];
}

/** One member for each model and each way that it stands to the original, since no session remembers another. */
function modelsOf(entries: JournalEntry[], config?: Config): Member[] {
  const seats = [
    ...entriesOf(entries, "session.started").map(({ role, model }) => ({ role, model, sessions: 1 })),
    ...(config ? RoleId.options.map((role) => ({ role, model: modelFor(config, role), sessions: 0 })) : []),
  ];
  const models = new Map<string, Member>();
  for (const { role, model, sessions } of seats) {
    const side = role.startsWith("clean-") ? "clean" : "contaminated";
    const key = [modelLabel(model), side, readsSource(role)].join("\n");
    const member = models.get(key) ?? { ...newMember(modelLabel(model), "model", side), caveat: TRAINING_CAVEAT };
    models.set(key, member);
    member.sessions += sessions;
    member.seen_original = readsSource(role) && member.sessions > 0;
    if (!member.roles.includes(ROLE_NAMES[role])) member.roles.push(ROLE_NAMES[role]);
  }
  return [...models.values()];
}

function newMember(name: string, kind: Member["kind"], side: Member["side"]): Member {
  return { name, kind, side, roles: [], seen_original: null, sessions: 0, caveat: null, attestations: [] };
}
