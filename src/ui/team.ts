import { confirm } from "@clack/prompts";
import { type AttestRequest, attest, usualStatement } from "../report/attest.js";
import { type Member, teamOf } from "../report/team.js";
import { UserError } from "../support/errors.js";
import { plural } from "../support/text.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { madeKeyNote } from "./evidence.js";
import { type Line, MARKS, type Outcome, styled, table } from "./output.js";
import { taskHeading } from "./summary.js";

export function showTeam(task: Task): Outcome {
  const members = teamOf([...task.store.journal.entries()], task.store.peek(REFS.config));
  const header = ["Name", "Kind", "Side", "Seen the original", "Roles", "Record"].map((title) => styled("dim", title));
  const caveats = new Set(members.flatMap(({ caveat }) => (caveat ? `Each model: ${caveat}` : [])));
  return {
    json: { task_id: task.id, members },
    lines: [taskHeading(task), ...table([header, ...members.map(rowOf)]), "", ...caveats],
  };
}

export function showMember(task: Task, member: Member): Outcome {
  const seen = member.seen_original ? "has seen" : "has not seen";
  const line = ` ${member.name} is on the ${member.side} side, and ${seen} the original.`;
  return { json: { task_id: task.id, member }, lines: [taskHeading(task), [MARKS.done, line]] };
}

/** Nobody signs the usual statement unseen: it is confirmed at a terminal, or with --yes. */
export async function showAttest(
  task: Task,
  request: Omit<AttestRequest, "statement"> & { statement?: string; yes?: boolean },
  interactive: boolean,
): Promise<Outcome> {
  const statement = request.statement ?? usualStatement(task, request.name);
  const agreed =
    request.statement ||
    request.yes ||
    (interactive && (await confirm({ message: `Sign this? "${statement}"`, initialValue: false })) === true);
  if (!agreed) {
    throw new UserError("NOT_CONFIRMED", `Nothing was signed. The usual statement is: "${statement}"`, {
      remedy: "Pass --yes to sign it, or --statement with your own words.",
    });
  }
  const { attestation, signer } = await attest(task, { ...request, statement });
  const lines: Line[] = [
    taskHeading(task),
    [MARKS.done, ` ${attestation.name} signed: ${statement}`],
    ...table([["key", signer.keyId], ...attestation.subjects.map(({ name, sha256 }) => [name, sha256])]),
    ...(signer.made ? [[MARKS.warning, ` ${madeKeyNote(signer.file)}`]] : []),
  ];
  return { json: { task_id: task.id, attestation }, lines };
}

function rowOf({ name, kind, side, seen_original, roles, sessions, attestations }: Member): string[] {
  const seen = seen_original === null ? "not stated" : seen_original ? "yes" : "no";
  const record = kind === "model" ? plural(sessions, "session") : plural(attestations.length, "statement");
  return [name, kind, side, seen, roles.join(", "), record];
}
