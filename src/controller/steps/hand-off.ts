import { Material, numbered } from "../../artifacts/common.js";
import { isSpecOnly } from "../../artifacts/goal.js";
import type { HandoffPackage } from "../../artifacts/handoff.js";
import { listProblems } from "../../artifacts/problems.js";
import { CLAIM_LISTS, type Spec, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { CleanTicket } from "../../artifacts/ticket.js";
import { draftRef, REFS, refTo, specRef, ticketRef } from "../../task/layout.js";
import { pendingTestPlan, testPlanRefOf, withholdStopped } from "../cases/case-sets.js";
import type { Run } from "../context.js";
import { advance, giveFeedback, keepPlanIfItFits, windBack } from "../iteration.js";
import type { Halt } from "../stops.js";
import { now, openTickets, workOf } from "../units.js";
import { evidenceId } from "./analyse.js";
import { earnedNames, specProblems } from "./spec-checks.js";

const SANITIZER = "contaminated-handoff-sanitizer";

type Crossing = HandoffPackage["artifacts"][number];

/** The only way into the clean root for anything that a contaminated role wrote. What is handed off never changes. */
export function handOff(run: Run): Halt | undefined {
  const { iteration, unit, covered } = workOf(run);
  const { unit_id } = unit;
  const spec = iteration.revises_spec ? run.read(draftRef(unit_id, "sanitized", "spec-draft")) : undefined;
  const tickets = crossingTickets(run);

  // The gate may have become stricter since the sanitizer submitted.
  const problems = [
    ...(spec ? specProblems(run, specIdOf(unit_id), spec, "source-reading") : []),
    // A parity ticket holds only the controller's words, case ids and paths of the new code.
    ...run.wall.gate.problems({ tickets: scrubbedTickets(run) }, "source-reading"),
  ];
  if (problems.length > 0) {
    if (spec) giveFeedback(run, "analyse", listProblems(problems));
    windBack(run, spec ? "analyse" : "implement");
    return {
      id: "leakage-scan-failed",
      message: `The handoff of ${unit_id} no longer passes the gate:\n${listProblems(problems)}`,
    };
  }

  const { notes } = run.read(draftRef(unit_id, "sanitized", "sanitizer-review"));
  const leakage_review = { status: "passed", reviewer_role: SANITIZER, notes } as const;
  const package_id = numbered("handoff", ++run.state.progress.handoffs);
  const folder = `clean/handoffs/${package_id}`;
  const artifacts: Crossing[] = [];
  const cross = (
    artifact_type: Crossing["artifact_type"],
    artifact_id: string,
    producer: string,
    ref: string,
    sha256: string,
  ) => artifacts.push({ artifact_id, artifact_type, path: ref.replace(/^clean\//, ""), sha256, producer });

  const context = run.read(REFS.context);
  cross(
    "clean-run-context",
    context.context_id,
    "controller",
    REFS.context,
    run.task.store.inventory.get(REFS.context) ?? "",
  );
  if (spec) {
    const ref = specRef(unit_id, ++covered.spec_version);
    cross(
      "behavior-spec",
      specIdOf(unit_id),
      "contaminated-source-analyst",
      ref,
      run.put(ref, publishedSpec(unit_id, spec, leakage_review)),
    );
    listNames(run, specIdOf(unit_id), spec);
    covered.spec_ref = ref;
    if (!covered.stale_spec) keepPlanIfItFits(run);
    delete covered.stale_spec;
  }
  withholdStopped(run, unit_id);
  const cases = pendingTestPlan(run, covered);
  if (cases) {
    covered.cases_version = (covered.cases_version ?? 0) + 1;
    const ref = testPlanRefOf(covered);
    cross("test-plan", `cases-${unit_id}`, "contaminated-case-writer", ref, run.put(ref, { unit_id, cases }));
    run.state.progress.holdout_due ||= spec !== undefined && !isSpecOnly(run.goal);
  }
  for (const ticket of openTickets(run, unit_id)) {
    const scrubbed = tickets.find(({ ticket_id }) => ticket_id === ticket.ticket_id);
    if (!scrubbed) continue;
    const ref = ticketRef(ticket.ticket_id);
    cross("abstract-delta-ticket", ticket.ticket_id, ticket.raised_by, ref, run.put(ref, scrubbed));
    ticket.handed_off = true;
  }
  const rows = run.state.coverage.source_units;
  const units_covered = rows.filter((row) => row.coverage_state === "covered").length;
  const summaryRef = refTo(folder, "coverage-ledger-summary");
  const summary = { unit_id, coverage_state: covered.coverage_state, units_covered, units_total: rows.length };
  cross("coverage-ledger-summary", package_id, "controller", summaryRef, run.put(summaryRef, summary));

  run.put(refTo(folder, "handoff-package"), {
    package_id,
    task_id: run.task.id,
    unit_id,
    created_at: now(),
    created_by_role: SANITIZER,
    excluded_material: Material.options,
    leakage_review,
    artifacts,
  });
  run.emit({
    type: "gate.crossed",
    unit_id,
    files: Object.fromEntries(artifacts.map((a) => [`clean/${a.path}`, a.sha256])),
  });
  iteration.revises_spec = false;
  advance(run);
  return undefined;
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
