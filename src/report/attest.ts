import { basename } from "node:path";
import type { z } from "zod";
import { refuseArchived } from "../engine/archive.js";
import { UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";
import type { JournalEntry } from "../task/events.js";
import { type Task, withTaskLock } from "../task/task.js";
import { hashOfFile } from "../wall/safe-files.js";
import {
  ATTESTATION_PREDICATE,
  type Attestation,
  type AttestationStatement,
  attestationsOf,
  type Subject,
  stateOf,
} from "./attestation.js";
import { entriesOf } from "./seating.js";
import { type Signer, signerFor } from "./signing.js";
import { type Member, personNamed } from "./team.js";
import { requireSound } from "./verify-task.js";

export interface AttestRequest {
  name: string;
  statement: string;
  /** More files to bind the statement to. */
  files?: string[];
  key?: string;
}

/** Signs a member's statement, bound to the record, the original, the specs and the code as they are now. */
export function attest(task: Task, request: AttestRequest): Promise<{ attestation: Attestation; signer: Signer }> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const { head } = requireSound(task);
    const entries = [...task.store.journal.entries()];
    const { name } = memberNamed(entries, request.name);
    const specs = [...task.store.inventory].filter(([ref]) => /^clean\/specs\/.*\/behavior-spec\.json$/.test(ref));
    const subjects = [
      { name: "journal", sha256: head.hash },
      ...stateOf(entries),
      ...specs.map(([name, sha256]) => ({ name, sha256 })),
      ...(request.files ?? []).map(subjectOf),
    ];
    const commit = entriesOf(entries, "code.committed").at(-1)?.commit ?? null;
    const signer = signerFor(task, request.key);
    const envelope = signer.sign({
      _type: "https://in-toto.io/Statement/v1",
      subject: subjects.map(({ name, sha256 }) => ({ name, digest: { sha256 } })),
      predicateType: ATTESTATION_PREDICATE,
      predicate: { task_id: task.id, name, statement: request.statement, commit },
    } satisfies z.infer<typeof AttestationStatement>);
    task.store.record({ type: "person.attested", name, public_key: signer.publicKey, envelope });
    const attestation = attestationsOf([...task.store.journal.entries()]).at(-1);
    if (!attestation) throw new Error("What was attested is in the journal.");
    return { attestation, signer };
  });
}

/** A statement of fact that fits the member's side. It draws no legal conclusion. */
export function usualStatement(task: Task, name: string): string {
  return memberNamed([...task.store.journal.entries()], name).side === "clean"
    ? "I have not seen the original's code. I worked only from what crossed the gate and from the approved references."
    : "I gave the clean side nothing about the original except through the gate, and wrote none of the new code.";
}

function memberNamed(entries: JournalEntry[], name: string): Member {
  const member = personNamed(entries, name);
  if (member) return member;
  throw new UserError("NOT_IN_TEAM", `${name} is not in this task's team.`, {
    remedy: "Add them with `cleanroom team add`, or name a member with --name.",
  });
}

function subjectOf(file: string): Subject {
  const sha256 = hashOfFile(realPath(expandPath(file)));
  if (sha256) return { name: `file:${basename(file)}`, sha256 };
  throw new UserError("BAD_FILE", `${file} is no file that can be read.`, {
    remedy: "Check the path given to --file.",
  });
}
