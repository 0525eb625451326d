import { join } from "node:path";
import type { Match } from "../artifacts/reports.js";
import type { IncidentDetail } from "../artifacts/status.js";
import { transcriptOf } from "../engine/spending.js";
import { mountPath, readSourceText } from "../source/files.js";
import { decodeText } from "../support/encoding.js";
import { UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { beside, REFS, type Ref } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { readRegularFile } from "../wall/safe-files.js";
import { readBlob } from "../workspace/restore.js";
import type { Dossier } from "./dossier.js";
import { entriesOf } from "./seating.js";

/** An excerpt is undefined when the text that was compared can no longer be had. */
export interface ShownMatch extends Match {
  place: string;
  disposition: string;
  ours: string | undefined;
  theirs: string | undefined;
}

const MAX_EXCERPT_LINES = 40;

const DECISIONS: Record<IncidentDetail["decision"], string> = {
  open: "Quarantined. A person has yet to decide.",
  rebuild: "Quarantined, and written again in a fresh session.",
  accept: "Quarantined, then kept by a person.",
};

export function incidentsOf({ store }: Task): IncidentDetail[] {
  const refs = refsOf<"incident-detail">(store.inventory, /^contaminated\/incidents\/.*\/incident-detail\.json$/);
  return refs.map((ref) => store.read(ref));
}

export function decisionWords({ decision, reason }: IncidentDetail): string {
  return `${DECISIONS[decision]}${reason ? ` Their reason: ${reason}` : ""}`;
}

/** Each passage that the check found in both the new code and the original, also in attempts that were set aside. */
export function matchesOf(dossier: Dossier): ShownMatch[] {
  const { run } = dossier;
  const shown = (match: Match, place: string, disposition: string, code: Buffer | undefined): ShownMatch => ({
    ...match,
    place,
    disposition,
    ours: excerptOf(code && decodeText(code)?.text, match),
    theirs: match.source && excerptOf(sourceText(dossier, match.source.path), match.source),
  });
  const blocked = incidentsOf(dossier.run.task).flatMap((incident) =>
    incident.matches.map((match) => {
      const kept = join(run.roots.quarantine, incident.quarantine_folder, "code", match.path);
      return shown(
        match,
        incident.incident_id,
        decisionWords(incident),
        bytesWith(dossier, incident.files[match.path], kept),
      );
    }),
  );
  const short = codeChecksOf(dossier).flatMap(({ ref, place, check }) =>
    check.matches
      .filter(({ level }) => level === "review" || ref === REFS.recheck)
      .map((match) => {
        const code = bytesWith(
          dossier,
          ref === REFS.recheck ? run.find(REFS.codeTree)?.files[match.path] : writtenBefore(dossier, ref, match.path),
          join(run.roots.implementation, match.path),
        );
        return shown(match, place, dispositionAt(dossier, ref), code);
      }),
  );
  return [...blocked, ...short];
}

export function codeChecksOf({ run }: Dossier) {
  return refsOf<"code-check">(run.task.store.inventory, /\/code-check\.json$/).map((ref) => ({
    ref,
    place: ref === REFS.recheck ? "the last recheck" : roundWords(roundOf(ref)),
    check: run.read(ref),
  }));
}

function roundOf(ref: string): string {
  return ref.split("/").at(-2) ?? "";
}

/** A round is `<unit>.<n>`, or `polish`, or under workflow 1 a number. */
function roundWords(round: string): string {
  return round === "polish" ? "the final polish" : `iteration ${/^\d+$/.test(round) ? Number(round) : round}`;
}

function dispositionAt({ run, entries }: Dossier, ref: string): string {
  if (ref === REFS.recheck) return "Found when the whole code was checked again. No manager has judged it.";
  if (ref.startsWith("quarantine/")) return "Too short to stop the work. That attempt was later set aside.";
  const verdict = run.find(beside(ref, "coverage-verdict"));
  const tree = run.find(beside(ref, "code-check"))?.tree_sha256;
  if (verdict && entriesOf(entries, "verdict.derived").some(({ tree_sha256 }) => tree_sha256 === tree))
    return "Too short to stop the work. The manager, a model, had seen it in an earlier round. The checks alone gave this round's verdict.";
  if (roundOf(ref) === "polish") return "Too short to stop the work. No manager judges the final polish.";
  return verdict
    ? `Too short to stop the work. The manager, a model, judged the code ${verdict.resemblance.verdict}: ${verdict.resemblance.notes}`
    : "Too short to stop the work, and not yet judged.";
}

/** The hash that the file had when `ref` was published, from the builders' transcripts. */
function writtenBefore({ run, entries, sessions }: Dossier, ref: string, path: string): string | null | undefined {
  const published = entriesOf(entries, "artifacts.published").findLast(({ files }) => files[ref])?.seq ?? 0;
  const unit = /^(.+)\.\d+$/.exec(roundOf(ref))?.[1];
  for (const { start, calls } of sessions.toReversed()) {
    if (unit && start.unit_id !== unit) continue;
    if (start.seq > published || !calls.some((call) => call.path?.endsWith(`code/${path}`))) continue;
    const write = transcriptOf(run.task, start.session_id).writes.findLast((one) => one.path === `code/${path}`);
    if (write) return write.after;
  }
  return undefined;
}

function bytesWith({ run }: Dossier, hash: string | null | undefined, likelyFile: string): Buffer | undefined {
  if (!hash) return undefined;
  const bytes = readRegularFile(likelyFile);
  return bytes && sha256(bytes) === hash ? bytes : readBlob(run, hash);
}

/** Only a pinned text is quoted. Any other may be a secret, or have changed since. */
function sourceText({ run }: Dossier, path: string): string | undefined {
  const index = run.read(REFS.index);
  const file = [...index.files, ...index.guarded_files].find((one) => one.sha256 && mountPath(index, one) === path);
  try {
    return file && readSourceText(index, file);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function excerptOf(
  text: string | undefined,
  { line, end_line }: { line: number; end_line: number },
): string | undefined {
  const lines = text
    ?.split("\n")
    .slice(line - 1, end_line)
    .map((one) => one.slice(0, 400).toWellFormed());
  if (!lines || lines.length <= MAX_EXCERPT_LINES) return lines?.join("\n");
  return [...lines.slice(0, MAX_EXCERPT_LINES), `[${lines.length - MAX_EXCERPT_LINES} more lines]`].join("\n");
}

function refsOf<K extends "incident-detail" | "code-check">(
  inventory: ReadonlyMap<string, string>,
  pattern: RegExp,
): Ref<K>[] {
  return [...inventory.keys()].filter((ref) => pattern.test(ref)) as Ref<K>[];
}
