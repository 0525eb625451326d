import { z } from "zod";
import { CaseList, CaseSet, TestPlan } from "./cases.js";
import { CleanContext } from "./clean-context.js";
import { Config } from "./config.js";
import { Driver } from "./driver.js";
import { EvaluationRecording, Rubric, RunRecord, Scorecard } from "./evaluation.js";
import { Examination, ExamPaper } from "./examination.js";
import { Goal } from "./goal.js";
import { CoverageSummary, HandoffPackage } from "./handoff.js";
import { CostLedger, CoverageLedger, EvidenceLedger, PublicNames } from "./ledgers.js";
import { Manifest, TaskPointer } from "./manifest.js";
import { HoldoutMismatches, Observations, Parity, ParityCheck } from "./parity.js";
import { Plan, PlanDraft, Skeleton, SkeletonDraft } from "./plan.js";
import { CodeTree, Environment, Progress, ReferenceIndex } from "./progress.js";
import { Reach, Widening } from "./reach.js";
import { RecordedSession, Recording } from "./recording.js";
import {
  CodeCheck,
  ImplementationDraft,
  ImplementationReport,
  PolishDraft,
  PolishReport,
  QcDraft,
  QcReport,
} from "./reports.js";
import { Analysis, CoverageVerdict, Decomposition, Diagnosis, SanitizerReview, TicketList } from "./reviews.js";
import { SourceIndex } from "./source-index.js";
import { Spec, SpecDraft } from "./spec.js";
import { Brief, CleanRoomResult, ControllerStatus, Incident, IncidentDetail } from "./status.js";
import { Surface } from "./surface.js";
import { CleanTicket } from "./ticket.js";
import { VisualIndex } from "./visual-index.js";

/** What roles write in `out/`, as `<name>.json`. */
export const OUTPUTS = {
  units: Decomposition,
  "spec-draft": SpecDraft,
  analysis: Analysis,
  tickets: TicketList,
  "sanitizer-review": SanitizerReview,
  cases: CaseList,
  widening: Widening,
  "skeleton-draft": SkeletonDraft,
  "plan-draft": PlanDraft,
  "implementation-draft": ImplementationDraft,
  "qc-draft": QcDraft,
  "polish-draft": PolishDraft,
  "coverage-verdict": CoverageVerdict,
  diagnosis: Diagnosis,
} as const;
export type OutputName = keyof typeof OUTPUTS;

/** Every kind of artifact. A file of a kind is named `<kind>.json`. */
export const ARTIFACTS = {
  task: TaskPointer,
  "preflight-goal": Goal,
  "init-config": Config,
  "task-manifest": Manifest,
  "clean-run-context": CleanContext,
  "source-index": SourceIndex,
  "visual-index": VisualIndex,
  "reference-index": ReferenceIndex,
  "role-session-brief": Brief,
  "controller-status": ControllerStatus,
  "controller-progress": Progress,
  "code-tree": CodeTree,
  "installed-packages": Environment,
  "coverage-ledger": CoverageLedger,
  "coverage-ledger-summary": CoverageSummary,
  "evidence-ledger": EvidenceLedger,
  "cost-ledger": CostLedger,
  "public-names": PublicNames,
  "behavior-spec": Spec,
  "case-set": CaseSet,
  "test-plan": TestPlan,
  driver: Driver,
  observations: Observations,
  "parity-check": ParityCheck,
  "holdout-mismatches": HoldoutMismatches,
  parity: Parity,
  surface: Surface,
  reach: Reach,
  "exam-paper": ExamPaper,
  examination: Examination,
  "abstract-delta-ticket": CleanTicket,
  "handoff-package": HandoffPackage,
  "skeleton-manifest": Skeleton,
  "implementation-plan": Plan,
  "implementation-report": ImplementationReport,
  "qc-report": QcReport,
  "polish-report": PolishReport,
  "code-check": CodeCheck,
  "contamination-incident": Incident,
  "incident-detail": IncidentDetail,
  "clean-room-result": CleanRoomResult,
  recording: Recording,
  "recorded-session": RecordedSession,
  rubric: Rubric,
  "run-record": RunRecord,
  scorecard: Scorecard,
  "evaluation-recording": EvaluationRecording,
  ...OUTPUTS,
} as const;
export type Kind = keyof typeof ARTIFACTS;
export type Artifact<K extends Kind> = z.output<(typeof ARTIFACTS)[K]>;
export type ArtifactInput<K extends Kind> = z.input<(typeof ARTIFACTS)[K]>;

export function isKind(name: string): name is Kind {
  return Object.hasOwn(ARTIFACTS, name);
}

export function schemaOf<K extends Kind>(kind: K): z.ZodType<Artifact<K>> {
  return ARTIFACTS[kind] as z.ZodType as z.ZodType<Artifact<K>>;
}

/** JSON Schema 2020-12 of a kind, as it may be written. */
export function jsonSchemaOf(kind: Kind): z.core.JSONSchema.BaseSchema {
  return { title: kind, ...z.toJSONSchema(ARTIFACTS[kind], { io: "input" }) };
}
