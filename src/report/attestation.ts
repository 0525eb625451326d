import { z } from "zod";
import { Envelope, statementOf } from "../artifacts/envelope.js";
import type { JournalEntry } from "../task/events.js";
import { presentTree } from "./landed.js";
import { entriesOf } from "./seating.js";
import { openEnvelope } from "./signing.js";

export const ATTESTATION_PREDICATE = "urn:cleanroom:attestation:v1";

export const AttestationStatement = statementOf(
  ATTESTATION_PREDICATE,
  z.object({ task_id: z.string(), name: z.string(), statement: z.string(), commit: z.string().nullable() }),
);

export interface Subject {
  name: string;
  sha256: string;
}

export interface Attestation {
  name: string;
  time: string;
  statement: string;
  key_id: string;
  subjects: Subject[];
  /** The signature holds, and is of this person on this task. */
  valid: boolean;
  /** The source and the code are still those that it names. */
  current: boolean;
}

export function attestationsOf(entries: JournalEntry[]): Attestation[] {
  const taskId = entriesOf(entries, "task.created")[0]?.task_id;
  const present = stateOf(entries);
  return entriesOf(entries, "person.attested").map(({ name, time, public_key, envelope }) => {
    const sealed = Envelope.safeParse(envelope).data;
    const signed = AttestationStatement.safeParse(sealed && openEnvelope(sealed, public_key)).data;
    const subjects = signed?.subject.map(({ name, digest }) => ({ name, sha256: digest.sha256 })) ?? [];
    return {
      name,
      time,
      statement: signed?.predicate.statement ?? "",
      key_id: sealed?.signatures[0].keyid ?? "",
      subjects,
      valid: signed?.predicate.name === name && signed.predicate.task_id === taskId,
      current: present.every((now) => subjects.some(({ name, sha256 }) => name === now.name && sha256 === now.sha256)),
    };
  });
}

/** The digests of the original and of the code as it was last compared with it, as far as there are any. */
export function stateOf(entries: JournalEntry[]): Subject[] {
  const source = entriesOf(entries, "source.indexed").at(-1)?.source_digest;
  const code = presentTree(entries);
  return [...(source ? [{ name: "source", sha256: source }] : []), ...(code ? [{ name: "code", sha256: code }] : [])];
}
