import { Material, numbered } from "../../artifacts/common.js";
import { isSpecOnly } from "../../artifacts/goal.js";
import type { HandoffPackage } from "../../artifacts/handoff.js";
import { listProblems } from "../../artifacts/problems.js";
import { CLAIM_LISTS, type Spec, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { CleanTicket } from "../../artifacts/ticket.js";
import { caseSetOf, pendingTestPlan, testPlanRefOf, withholdStopped } from "../../checks/case-sets.js";
import { advance, giveFeedback, keepPlanIfItFits, windBack } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import type { Halt } from "../../engine/stops.js";
import { now, openTickets, workOf } from "../../engine/units.js";
import { caseSetRef, draftRef, REFS, refTo, specRef, ticketRef } from "../../task/layout.js";
import { problemOfPiece } from "../../wall/gate.js";
import { evidenceId } from "./analyse.js";
import { earnedNames, specProblems } from "./spec-checks.js";

const SANITIZER = "contaminated-handoff-sanitizer";

type Crossing = Omit<HandoffPackage["artifacts"][number], "path"> & { ref: string };

/** The only way into the clean root for anything that a contaminated role wrote. What is handed off never changes. */
export function handOff(run: Run): Halt | undefined {
  const { iteration, unit } = workOf(run);
  const { unit_id } = unit;
  const spec = iteration.revises_spec ? run.read(draftRef(unit_id, "sanitized", "spec-draft")) : undefined;
  const tickets = crossingTickets(run);
  const { notes } = run.read(draftRef(unit_id, "sanitized", "sanitizer-review"));
  const refused = refusal(run, spec, notes);
  if (refused) return refused;

  const leakage_review = { status: "passed", reviewer_role: SANITIZER, notes } as const;
  const package_id = numbered("handoff", ++run.state.progress.handoffs);
  const crossings = [
    crossContext(run),
    ...(spec ? [crossSpec(run, spec, leakage_review)] : []),
    ...crossCases(run, spec !== undefined),
    ...crossTickets(run, tickets),
    crossSummary(run, package_id),
  ];
  run.put(refTo(`clean/handoffs/${package_id}`, "handoff-package"), {
    package_id,
    task_id: run.task.id,
    unit_id,
    created_at: now(),
    created_by_role: SANITIZER,
    excluded_material: Material.options,
    leakage_review,
    artifacts: crossings.map(({ ref, ...crossing }) => ({ ...crossing, path: ref.replace(/^clean\//, "") })),
  });
  run.emit({
    type: "gate.crossed",
    unit_id,
    files: Object.fromEntries(crossings.map(({ ref, sha256 }) => [ref, sha256])),
  });
  iteration.revises_spec = false;
  advance(run);
  return undefined;
}

/** The gate may have become stricter since the sanitizer submitted, and told it nothing of pieces. */
function refusal(run: Run, spec: SpecDraft | undefined, notes: string): Halt | undefined {
  const { unit_id } = workOf(run).unit;
  const problems = [
    ...(spec ? specProblems(run, specIdOf(unit_id), spec, "source-reading") : []),
    // A parity ticket holds only the controller's words, case ids and paths of the new code.
    ...run.wall.gate.problems({ tickets: scrubbedTickets(run) }, "source-reading"),
    ...run.wall.gate.pieces({ notes }).map(problemOfPiece),
  ];
  if (problems.length === 0) return undefined;
  if (spec) giveFeedback(run, "analyse", listProblems(problems));
  windBack(run, spec ? "analyse" : "implement");
  return {
    id: "leakage-scan-failed",
    message: `The handoff of ${unit_id} no longer passes the gate:\n${listProblems(problems)}`,
  };
}

function crossContext(run: Run): Crossing {
  const [ref, sha256] = [REFS.context, run.task.store.inventory.get(REFS.context) ?? ""];
  return {
    artifact_type: "clean-run-context",
    artifact_id: run.read(ref).context_id,
    producer: "controller",
    ref,
    sha256,
  };
}

function crossSpec(run: Run, spec: SpecDraft, review: Spec["leakage_review"]): Crossing {
  const { unit, covered } = workOf(run);
  const [artifact_id, ref] = [specIdOf(unit.unit_id), specRef(unit.unit_id, ++covered.spec_version)];
  const sha256 = run.put(ref, publishedSpec(unit.unit_id, spec, review));
  listNames(run, artifact_id, spec);
  covered.spec_ref = ref;
  if (!covered.stale_spec) keepPlanIfItFits(run);
  delete covered.stale_spec;
  return { artifact_type: "behavior-spec", artifact_id, producer: "contaminated-source-analyst", ref, sha256 };
}

function crossCases(run: Run, withSpec: boolean): Crossing[] {
  const {
    unit: { unit_id },
    covered,
  } = workOf(run);
  withholdStopped(run, unit_id);
  withholdPieces(run, unit_id);
  const cases = pendingTestPlan(run, covered);
  if (!cases) return [];
  covered.cases_version = (covered.cases_version ?? 0) + 1;
  run.state.progress.holdout_due ||= withSpec && !isSpecOnly(run.goal);
  const ref = testPlanRefOf(covered);
  const sha256 = run.put(ref, { unit_id, cases });
  return [
    { artifact_type: "test-plan", artifact_id: `cases-${unit_id}`, producer: "contaminated-case-writer", ref, sha256 },
  ];
}

/** Cases that pass one by one may still make up a passage, with each other or with the spec that has just crossed. */
function withholdPieces(run: Run, unitId: string): void {
  const set = caseSetOf(run, unitId);
  const stopped = run.wall.gate.piecedCases(set.cases.filter(({ tier }) => tier === "visible"));
  for (const entry of stopped) entry.tier = "withheld";
  if (stopped.length > 0) run.put(caseSetRef(unitId), set);
}

function crossTickets(run: Run, tickets: CleanTicket[]): Crossing[] {
  return openTickets(run, workOf(run).unit.unit_id).flatMap((ticket) => {
    const scrubbed = tickets.find(({ ticket_id }) => ticket_id === ticket.ticket_id);
    if (!scrubbed) return [];
    ticket.handed_off = true;
    const ref = ticketRef(ticket.ticket_id);
    const sha256 = run.put(ref, scrubbed);
    return {
      artifact_type: "abstract-delta-ticket",
      artifact_id: ticket.ticket_id,
      producer: ticket.raised_by,
      ref,
      sha256,
    };
  });
}

function crossSummary(run: Run, packageId: string): Crossing {
  const { unit_id, coverage_state } = workOf(run).covered;
  const rows = run.state.coverage.source_units;
  const units_covered = rows.filter((row) => row.coverage_state === "covered").length;
  const ref = refTo(`clean/handoffs/${packageId}`, "coverage-ledger-summary");
  const sha256 = run.put(ref, { unit_id, coverage_state, units_covered, units_total: rows.length });
  return { artifact_type: "coverage-ledger-summary", artifact_id: packageId, producer: "controller", ref, sha256 };
}

/** The tickets that the next handoff takes across. */
export function crossingTickets(run: Run): CleanTicket[] {
  const measured = openTickets(run, workOf(run).unit.unit_id).filter((ticket) => ticket.parity && !ticket.handed_off);
  return [...scrubbedTickets(run), ...measured.map((ticket) => CleanTicket.strip().parse(ticket))];
}

function scrubbedTickets(run: Run): CleanTicket[] {
  const { unit_id } = workOf(run).unit;
  const waiting = openTickets(run, unit_id).flatMap(({ ticket_id, handed_off }) => (handed_off ? [] : ticket_id));
  return run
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

function listNames(run: Run, specId: string, spec: SpecDraft): void {
  const { names } = run.read(REFS.publicNames);
  const isNew = ({ name }: { name: string }) => !names.some((other) => other.name === name && other.spec_id === specId);
  run.put(REFS.publicNames, { names: [...names, ...earnedNames(run, specId, spec).filter(isNew)] });
}
