import { PACKAGE_PREDICATE, type PackageStatement, type Predicate } from "../../artifacts/package.js";
import { gateOf } from "../../engine/sight.js";
import { snapshotOf } from "../../engine/transaction.js";
import { withheldOf } from "../../source/withheld.js";
import { UserError } from "../../support/errors.js";
import { checkedCommit } from "../../task/check-history.js";
import type { JournalEntry } from "../../task/events.js";
import { REFS } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import { type Task, withTaskLock } from "../../task/task.js";
import { type Freshness, freshnessOf, sinceWords } from "../../views/freshness.js";
import type { Gate } from "../../wall/gate.js";
import { treeHash } from "../../workspace/tree.js";
import { claimsOf } from "../claims.js";
import { writeOutFile } from "../out-file.js";
import { signerFor } from "../signing.js";
import { requireSound } from "../verify-task.js";
import { hashOfPart, type Part, writeArchive } from "./archive.js";
import { fullParts, shareableParts, sumsOf, textPart } from "./contents.js";

export const ENVELOPE = "envelope.json";
export const SIGNER = "signer.pem";

export interface PackageRequest {
  out: string;
  shareable: boolean;
  key?: string;
}

export interface MadePackage extends Omit<Predicate, "withheld" | "claims">, Freshness {
  file: string;
  parts: number;
  key: { id: string; file: string; made: boolean };
  withheld: string[];
  /** Whether a shareable package's files went through the leak check again. Not when the original is gone. */
  rechecked: boolean;
}

/** Signs the task's record as it stands. A record that fails its own check is never signed. */
export function makePackage(task: Task, { out, shareable, key }: PackageRequest): Promise<MadePackage> {
  return withTaskLock(task, async () => {
    const { head } = requireSound(task);
    const entries = [...task.store.journal.entries()];
    const gate = shareable ? gateIfAny(task) : undefined;
    const { parts, withheld } = shareable
      ? shareableParts(task, gate)
      : { parts: fullParts(task, entries), withheld: [] };
    const freshness = freshnessOf(task);
    const facts = {
      task_id: task.id,
      form: shareable ? ("shareable" as const) : ("full" as const),
      created_at: new Date().toISOString(),
      journal: head,
      ...bindingsOf(task, entries),
      not_checked_since: [...new Set(freshness.not_checked?.since.map(({ what }) => what))],
    };
    const claims = claimsOf(entries, freshness.not_checked).map(({ id, text, basis, holds }) => ({
      id,
      text,
      basis,
      holds,
    }));

    const signer = signerFor(task, key);
    const listed = [
      textPart(SIGNER, signer.publicKey),
      textPart(
        "README.txt",
        readmeOf(
          facts,
          entries.some(({ type }) => type === "role.switched"),
        ),
      ),
      ...parts,
    ];
    const hashes = listed.map(nameAndHash);
    const sums = textPart("SHA256SUMS", sumsOf(hashes));
    const statement: PackageStatement = {
      _type: "https://in-toto.io/Statement/v1",
      subject: [...hashes, nameAndHash(sums)].map(([name, sha256]) => ({ name, digest: { sha256 } })),
      predicateType: PACKAGE_PREDICATE,
      predicate: { ...facts, claims, withheld: withheld.length },
    };
    const all = [textPart(ENVELOPE, serialize(signer.sign(statement))), ...listed, sums];
    const file = await writeOutFile(task, out, (temporary) => writeArchive(temporary, all));
    const signedBy = { id: signer.keyId, file: signer.file, made: signer.made };
    return { file, ...facts, ...freshness, parts: all.length, key: signedBy, withheld, rechecked: gate !== undefined };
  });
}

/** What a package is bound to besides its journal. A full package holds all that this derives from. */
export function bindingsOf(
  { store }: Task,
  entries: JournalEntry[],
): Pick<Predicate, "stop" | "source" | "implementation"> {
  let [stop, digest]: (string | null)[] = [];
  for (const entry of entries) {
    if (entry.type === "run.started") stop = null;
    if (entry.type === "run.stopped") stop = entry.stop;
    if (entry.type === "source.indexed") digest = entry.source_digest;
  }
  const { source, original } = store.read(REFS.config);
  const filtered =
    [...source.include, ...source.exclude, ...withheldOf(original)].length > 0 || original.evidence !== "source";
  const tree = store.peek(REFS.codeTree);
  return {
    stop: stop ?? null,
    source: digest ? { sha256: digest, filtered } : null,
    implementation: { commit: checkedCommit(entries), tree_sha256: tree ? treeHash(tree) : null },
  };
}

/** Undefined when the original was never indexed, or is no longer as it was: a licence may require its removal. */
function gateIfAny(task: Task): Gate | undefined {
  try {
    return task.store.has(REFS.index) ? gateOf(snapshotOf(task)) : undefined;
  } catch (error) {
    if (error instanceof UserError && error.code === "SOURCE_CHANGED") return undefined;
    throw error;
  }
}

function nameAndHash(part: Part): [string, string] {
  return [part.name, hashOfPart(part)];
}

function readmeOf(
  { task_id, form, not_checked_since = [] }: Pick<Predicate, "task_id" | "form" | "not_checked_since">,
  ceremonial: boolean,
): string {
  const stale = not_checked_since.length > 0 ? `\n${sinceWords(not_checked_since.map((what) => ({ what })))}` : "";
  const warning = ceremonial ? "\nThe wall was ceremonial: one user switched between roles." : "";
  const holds =
    form === "full"
      ? "It quotes the original. Keep it from everyone on the clean side. Begin with report.html."
      : "It holds the clean side's documents only: no journal, no transcript and no text of the original.";
  return `Evidence of the clean-room task ${task_id}, in its ${form} form.
${holds}${warning}${stale}

${ENVELOPE} is an in-toto statement in a DSSE envelope. It lists every other file with its SHA-256.
To check the package, with no network:

    cleanroom audit verify <this package> --key <the signer's key, got from the signer>

The signature shows who sealed this record, and that nothing has changed since.
It does not show that the record is true or whole, and it is no legal opinion.
`;
}
