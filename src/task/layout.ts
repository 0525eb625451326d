import { posix } from "node:path";
import type { Kind } from "../artifacts/registry.js";
import { specIdOf } from "../artifacts/spec.js";

/** Raised when a stored task needs a migration to be read. */
export const FORMAT_VERSION = 2;

export type Side = "contaminated" | "clean" | "quarantine";

declare const kindOfRef: unique symbol;

/** Where an artifact of some kind is kept: `<side>/<folders>/<kind>.json`. */
export type Ref<K extends Kind = Kind> = string & { [kindOfRef]: K };

export function refTo<K extends Kind>(folder: string, kind: K): Ref<K> {
  return `${folder}/${kind}.json` as Ref<K>;
}

/** The artifact of another kind, or of the same, in the folder of `ref`. */
export function beside<K extends Kind>(ref: string, kind: K): Ref<K> {
  return refTo(posix.dirname(ref), kind);
}

export function kindOf<K extends Kind>(ref: Ref<K>): K {
  return posix.basename(ref, ".json") as K;
}

/** Whether the file shows artifacts to people or to another tool. Nothing reads it back. */
export function isRendering(ref: string): boolean {
  return (ref.endsWith(".md") && ref.startsWith("clean/")) || ref === "clean/.planning/config.json";
}

/** The artifacts of which a task has one. */
export const REFS = {
  goal: refTo("contaminated", "preflight-goal"),
  config: refTo("contaminated", "init-config"),
  manifest: refTo("contaminated", "task-manifest"),
  progress: refTo("contaminated", "controller-progress"),
  status: refTo("contaminated", "controller-status"),
  result: refTo("contaminated", "clean-room-result"),
  index: refTo("contaminated", "source-index"),
  visualIndex: refTo("contaminated", "visual-index"),
  observations: refTo("contaminated", "observations"),
  parity: refTo("contaminated", "parity"),
  holdout: refTo("contaminated", "holdout-mismatches"),
  surface: refTo("contaminated", "surface"),
  examPaper: refTo("contaminated", "exam-paper"),
  examination: refTo("contaminated", "examination"),
  recheck: refTo("contaminated/recheck", "code-check"),
  references: refTo("contaminated", "reference-index"),
  coverage: refTo("contaminated", "coverage-ledger"),
  evidence: refTo("contaminated", "evidence-ledger"),
  costs: refTo("contaminated", "cost-ledger"),
  publicNames: refTo("contaminated", "public-names"),
  codeTree: refTo("contaminated", "code-tree"),
  environment: refTo("contaminated", "installed-packages"),
  context: refTo("clean", "clean-run-context"),
  skeleton: refTo("clean", "skeleton-manifest"),
};

/** A unit's working papers: the analyst's latest draft, and what the sanitizer made of it. */
export function draftRef<K extends Kind>(unitId: string, stage: "analysed" | "sanitized", kind: K): Ref<K> {
  return refTo(`contaminated/drafts/${unitId}/${stage}`, kind);
}

export function specRef(unitId: string, version: number): Ref<"behavior-spec"> {
  return refTo(`clean/specs/${specIdOf(unitId)}/v${version}`, "behavior-spec");
}

export function caseSetRef(unitId: string): Ref<"case-set"> {
  return refTo(`contaminated/cases/${unitId}`, "case-set");
}

export function reachRef(unitId: string): Ref<"reach"> {
  return beside(caseSetRef(unitId), "reach");
}

export function driverRef(unitId: string): Ref<"driver"> {
  return beside(caseSetRef(unitId), "driver");
}

export function testPlanRef(unitId: string, version: number): Ref<"test-plan"> {
  return refTo(`clean/cases/${unitId}/v${version}`, "test-plan");
}

export function ticketRef(ticketId: string): Ref<"abstract-delta-ticket"> {
  return refTo(`clean/tickets/${ticketId}`, "abstract-delta-ticket");
}

/** A round is `<unit>.<n>`, or under workflow 1 the iteration's number. */
export function iterationRef<K extends Kind>(side: Side, round: string, kind: K): Ref<K> {
  return refTo(`${side}/iterations/${/^\d+$/.test(round) ? round.padStart(4, "0") : round}`, kind);
}

/** What a lane holds until it lands: its tree, its skeleton, and on the contaminated side the skeleton that it began from. */
export function laneRef<K extends Kind>(side: Side, unitId: string, kind: K): Ref<K> {
  return refTo(`${side}/lanes/${unitId}`, kind);
}

export function incidentRef<K extends Kind>(side: Side, incidentId: string, kind: K): Ref<K> {
  return refTo(`${side}/incidents/${incidentId}`, kind);
}

/** Holds a session's brief, its transcript and its `out/`. */
export function sessionFolder(sessionId: string): string {
  return `contaminated/sessions/${sessionId}`;
}
