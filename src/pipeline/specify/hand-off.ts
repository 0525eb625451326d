import { Material } from "../../artifacts/common.js";
import { isSpecOnly } from "../../artifacts/goal.js";
import type { HandoffPackage } from "../../artifacts/handoff.js";
import { listProblems } from "../../artifacts/problems.js";
import { CLAIM_LISTS, type Spec, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { CleanTicket } from "../../artifacts/ticket.js";
import { caseSetOf, pendingTestPlan, testPlanRefOf, withholdStopped } from "../../checks/case-sets.js";
import { crossingSurface } from "../../checks/surface.js";
import { giveFeedback, keepPlanIfItFits, MAX_REDRAFTS, windBack } from "../../engine/rounds.js";
import { gateOf, lookAgain, wholeGateOf } from "../../engine/sight.js";
import { type LaneTransaction, type Snapshot, type Transaction, type Work, workflowOf } from "../../engine/snapshot.js";
import { openTickets } from "../../engine/tickets.js";
import { idFor, now } from "../../engine/units.js";
import { caseSetRef, draftRef, REFS, refTo, specRef, ticketRef } from "../../task/layout.js";
import { type Gate, problemOfPiece } from "../../wall/gate.js";
import { askOpenQuestions } from "../questions.js";
import type { Ending } from "../step.js";
import { evidenceId } from "./analyse.js";
import { earnedNames, specProblems } from "./spec-checks.js";

const SANITIZER = "contaminated-handoff-sanitizer";

type Crossing = Omit<HandoffPackage["artifacts"][number], "path"> & { ref: string };

/** The only way into the clean root for anything that a contaminated role wrote. What is handed off never changes. */
export function handOff(tx: LaneTransaction): Ending {
  const { lane, unit, covered } = tx;
  const { unit_id } = unit;
  const spec = lane.revises_spec ? tx.read(draftRef(unit_id, "sanitized", "spec-draft")) : undefined;
  const tickets = crossingTickets(tx);
  const { notes } = tx.read(draftRef(unit_id, "sanitized", "sanitizer-review"));
  const refused = refusal(tx, spec, notes);
  if (refused) return refused;

  const leakage_review = { status: "passed", reviewer_role: SANITIZER, notes } as const;
  covered.handoffs = (covered.handoffs ?? 0) + 1;
  const package_id = idFor(tx, "handoff", unit_id, { own: covered.handoffs, all: ++tx.state.progress.handoffs });
  const crossings = [
    crossContext(tx),
    ...(spec ? [crossSpec(tx, spec, leakage_review)] : []),
    ...crossCases(tx, spec !== undefined),
    ...crossTickets(tx, tickets),
    crossSummary(tx, package_id),
  ];
  tx.put(refTo(`clean/handoffs/${package_id}`, "handoff-package"), {
    package_id,
    task_id: tx.task.id,
    unit_id,
    created_at: now(),
    created_by_role: SANITIZER,
    excluded_material: Material.options,
    leakage_review,
    artifacts: crossings.map(({ ref, ...crossing }) => ({ ...crossing, path: ref.replace(/^clean\//, "") })),
  });
  tx.emit({
    type: "gate.crossed",
    unit_id,
    files: Object.fromEntries(crossings.map(({ ref, sha256 }) => [ref, sha256])),
  });
  lane.revises_spec = false;
  lookAgain(tx);
  const isOpen = spec && workflowOf(tx.state) > 1 && askOpenQuestions(tx);
  return isOpen ? windBack(tx, "analyse") : "done";
}

/** The gate may have become stricter since the sanitizer submitted, and told it nothing of pieces. */
function refusal(tx: LaneTransaction, spec: SpecDraft | undefined, notes: string): Ending | undefined {
  const { unit_id } = tx.unit;
  const problemsAt = (gate: Gate) => [
    ...(spec ? specProblems(tx, specIdOf(unit_id), spec, "source-reading", gate) : []),
    // A parity ticket holds only the controller's words, case ids and paths of the new code.
    ...gate.problems({ tickets: scrubbedTickets(tx) }, "source-reading"),
    ...gate.pieces({ notes }).map(problemOfPiece),
  ];
  const problems = problemsAt(wholeGateOf(tx));
  if (problems.length === 0) return undefined;
  // No session could know of the pieces that other lanes took across, so those stop nobody at first.
  const isMended = spec && problemsAt(gateOf(tx)).length === 0 && ++tx.lane.redrafts < MAX_REDRAFTS;
  if (spec) giveFeedback(tx, "analyse", listProblems(problems));
  const result = windBack(tx, spec ? "analyse" : "implement");
  const message = `The handoff of ${unit_id} no longer passes the gate:\n${listProblems(problems)}`;
  return isMended ? result : { result, halt: { id: "leakage-scan-failed", message } };
}

function crossContext(view: Snapshot): Crossing {
  const [ref, sha256] = [REFS.context, view.task.store.inventory.get(REFS.context) ?? ""];
  return {
    artifact_type: "clean-run-context",
    artifact_id: view.read(ref).context_id,
    producer: "controller",
    ref,
    sha256,
  };
}

function crossSpec(tx: LaneTransaction, spec: SpecDraft, review: Spec["leakage_review"]): Crossing {
  const { unit, covered } = tx;
  const [artifact_id, ref] = [specIdOf(unit.unit_id), specRef(unit.unit_id, ++covered.spec_version)];
  const must_exist = crossingSurface(tx, unit);
  const published = publishedSpec(unit.unit_id, spec, review);
  const sha256 = tx.put(ref, must_exist.length > 0 ? { ...published, must_exist } : published);
  listNames(tx, artifact_id, spec);
  covered.spec_ref = ref;
  if (!covered.stale_spec) keepPlanIfItFits(tx);
  delete covered.stale_spec;
  return { artifact_type: "behavior-spec", artifact_id, producer: "contaminated-source-analyst", ref, sha256 };
}

function crossCases(tx: LaneTransaction, withSpec: boolean): Crossing[] {
  const {
    unit: { unit_id },
    covered,
  } = tx;
  withholdStopped(tx, unit_id);
  withholdPieces(tx, unit_id);
  const cases = pendingTestPlan(tx, covered);
  if (!cases) return [];
  covered.cases_version = (covered.cases_version ?? 0) + 1;
  tx.state.progress.holdout_due ||= withSpec && !isSpecOnly(tx.goal);
  const ref = testPlanRefOf(covered);
  const sha256 = tx.put(ref, { unit_id, cases });
  // A plan is credited to the most exposed of its writers.
  const isWidened = caseSetOf(tx, unit_id).cases.some(({ origin }) => origin === "widened");
  const producer = isWidened ? "contaminated-source-analyst" : "contaminated-case-writer";
  return [{ artifact_type: "test-plan", artifact_id: `cases-${unit_id}`, producer, ref, sha256 }];
}

/** Cases that pass one by one may still make up a passage, with each other or with the spec that has just crossed. */
function withholdPieces(tx: Transaction, unitId: string): void {
  const set = caseSetOf(tx, unitId);
  const stopped = wholeGateOf(tx).piecedCases(set.cases.filter(({ tier }) => tier === "visible"));
  for (const entry of stopped) entry.tier = "withheld";
  if (stopped.length > 0) tx.put(caseSetRef(unitId), set);
}

function crossTickets(tx: LaneTransaction, tickets: CleanTicket[]): Crossing[] {
  return openTickets(tx, tx.unit.unit_id).flatMap((ticket) => {
    const scrubbed = tickets.find(({ ticket_id }) => ticket_id === ticket.ticket_id);
    if (!scrubbed) return [];
    ticket.handed_off = true;
    const ref = ticketRef(ticket.ticket_id);
    const sha256 = tx.put(ref, scrubbed);
    return {
      artifact_type: "abstract-delta-ticket",
      artifact_id: ticket.ticket_id,
      producer: ticket.raised_by,
      ref,
      sha256,
    };
  });
}

function crossSummary(tx: LaneTransaction, packageId: string): Crossing {
  const { unit_id, coverage_state } = tx.covered;
  const rows = tx.state.coverage.source_units;
  const units_covered = rows.filter((row) => row.coverage_state === "covered").length;
  const ref = refTo(`clean/handoffs/${packageId}`, "coverage-ledger-summary");
  const sha256 = tx.put(ref, { unit_id, coverage_state, units_covered, units_total: rows.length });
  return { artifact_type: "coverage-ledger-summary", artifact_id: packageId, producer: "controller", ref, sha256 };
}

/** The tickets that the next handoff takes across. */
export function crossingTickets(work: Work): CleanTicket[] {
  const measured = openTickets(work, work.unit.unit_id).filter((ticket) => ticket.parity && !ticket.handed_off);
  return [...scrubbedTickets(work), ...measured.map((ticket) => CleanTicket.strip().parse(ticket))];
}

function scrubbedTickets(work: Work): CleanTicket[] {
  const { unit_id } = work.unit;
  const waiting = openTickets(work, unit_id).flatMap(({ ticket_id, handed_off }) => (handed_off ? [] : ticket_id));
  return work
    .read(draftRef(unit_id, "sanitized", "tickets"))
    .tickets.filter(({ ticket_id }) => waiting.includes(ticket_id));
}

/** Adds what takes no judgement. */
function publishedSpec(unitId: string, draft: SpecDraft, leakage_review: Spec["leakage_review"]): Spec {
  const qualify = (id: string) => `evidence-ledger:${evidenceId(unitId, id)}`;
  const spec = structuredClone(draft);
  const claims = CLAIM_LISTS.flatMap((list) => spec[list]);
  for (const claim of claims) claim.evidence_refs = claim.evidence_refs.map(qualify);
  return {
    spec_id: specIdOf(unitId),
    unit_id: unitId,
    producer_role: "contaminated-source-analyst",
    created_at: now(),
    source_unit_refs: [unitId],
    evidence_refs: [...new Set(claims.flatMap((claim) => claim.evidence_refs))],
    ...spec,
    leakage_review,
    review_history: [],
  };
}

function listNames(tx: Transaction, specId: string, spec: SpecDraft): void {
  const { names } = tx.read(REFS.publicNames);
  const isNew = ({ name }: { name: string }) => !names.some((other) => other.name === name && other.spec_id === specId);
  tx.put(REFS.publicNames, { names: [...names, ...earnedNames(tx, specId, spec).filter(isNew)] });
}
