import { isSpecOnly } from "../../artifacts/goal.js";
import type { UnitCoverage } from "../../artifacts/ledgers.js";
import { judgeCoverage } from "../../checks/coverage.js";
import { closeParityTickets, feedBack, parityCheckOf, parityGaps } from "../../checks/feedback.js";
import { hasConfirmedCases, recordParity } from "../../checks/parity-record.js";
import { fingerprintOf } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { bookCosts } from "../../engine/spending.js";
import type { Halt } from "../../engine/stops.js";
import { holdForPerson, markUnit, openTickets, planOf, raiseTicket, specOf, workOf } from "../../engine/units.js";
import { iterationRef } from "../../task/layout.js";
import { judgeSpec } from "../build/spec-only.js";

/** Ends an iteration: the controller, not a model, decides whether the unit is covered. */
export async function settle(run: Run): Promise<Halt | undefined> {
  const { iteration, unit, covered } = workOf(run);
  const { progress, manifest } = run.state;
  const { unit_id } = unit;

  const check = parityCheckOf(run);
  const codeGaps = [...judgeWork(run), ...(check ? parityGaps(run, check) : [])];
  if (check) closeParityTickets(run);
  takeTickets(run);
  askOpenQuestions(run);
  if (check) recordParity(run, check);
  if (check && codeGaps.length + openTickets(run, unit_id).length > 0) await feedBack(run, check);
  if (codeGaps.length > 0 && openTickets(run, unit_id).length === 0) {
    const ticket = {
      kind: "test-gap",
      summary: codeGaps.join(" "),
      requested_clean_change: "Close each of these gaps.",
    } as const;
    raiseTicket(run, unit_id, ticket, "controller");
  }

  const tickets = openTickets(run, unit_id);
  const leads = covered.discovery_leads.filter(({ priority, status }) => priority === "high" && status === "open");
  covered.gaps = [
    ...codeGaps,
    ...tickets.map(({ ticket_id, summary }) => `${ticket_id} is open: ${summary}`),
    ...leads.map(({ lead_id }) => `${lead_id} is unresolved.`),
  ];
  reopenForLeads(run);
  const done = covered.gaps.length === 0;
  covered.assurance = done ? assuranceOf(run) : undefined;
  markUnit(run, unit_id, done ? "covered" : "gap");

  const split = tickets.find(({ kind }) => kind === "split-required");
  if (split && manifest.loop_context.selected_units.length > 0) {
    holdForPerson(
      run,
      "spec-delta-required",
      `${unit_id} needs a split, which goes beyond the chosen units: ${split.summary}`,
    );
  }
  progress.rescope ||= split !== undefined;
  progress.iteration = null;
  bookCosts(run);
  run.emit({ type: "iteration.ended", number: iteration.number, unit_id, covered: done, gaps: covered.gaps });

  if (done || split || progress.hold || fingerprintOf(run, unit_id) !== iteration.fingerprint) return undefined;
  progress.stalled_unit = unit_id;
  return {
    id: "no-progress-detected",
    message: `Iteration ${iteration.number} changed nothing, and ${unit_id} is not covered.`,
  };
}

function assuranceOf(run: Run): UnitCoverage["assurance"] {
  if (isSpecOnly(run.goal)) return "spec-only";
  return hasConfirmedCases(run, workOf(run).unit.unit_id) ? "measured" : "self-tested";
}

function judgeWork(run: Run): string[] {
  const { iteration, covered } = workOf(run);
  const verdict = run.find(iterationRef("contaminated", iteration.number, "coverage-verdict"));
  if (isSpecOnly(run.goal)) return judgeSpec(run, verdict);
  const report = run.find(iterationRef("clean", iteration.number, "implementation-report"));
  if (!report) return ["There is no report from the implementer."];
  const { obligations, gaps } = judgeCoverage({
    spec: specOf(run, covered),
    plan: planOf(run, covered),
    report,
    qc: run.read(iterationRef("clean", iteration.number, "qc-report")),
    check: run.read(iterationRef("contaminated", iteration.number, "code-check")),
    verdict,
  });
  covered.public_surface_coverage = obligations;
  return gaps;
}

/** An urgent lead that went to a unit after its spec was written has that spec written again. */
function reopenForLeads(run: Run): void {
  const rows = run.state.coverage.source_units;
  const deferred = rows
    .flatMap((row) => row.discovery_leads)
    .filter(({ priority, status }) => priority === "high" && status === "deferred");
  for (const row of rows) {
    const unread = deferred.filter(({ follow_up_unit }) => follow_up_unit === row.unit_id);
    if (unread.length === 0 || !row.spec_ref) continue;
    row.stale_spec = true;
    row.assurance = undefined;
    row.gaps = [...new Set([...row.gaps, ...unread.map(({ lead_id }) => `${lead_id} is not in the spec.`)])];
    if (row.coverage_state === "covered") markUnit(run, row.unit_id, "gap");
  }
}

/** Closes the tickets that the manager found met, and opens those of the iteration's reports. */
function takeTickets(run: Run): void {
  const { number, unit_id } = workOf(run).iteration;
  const verdict = run.find(iterationRef("contaminated", number, "coverage-verdict"));
  for (const ticket of openTickets(run, unit_id)) {
    if (verdict?.resolved_tickets.includes(ticket.ticket_id)) ticket.status = "resolved";
  }
  const reports = [
    ["clean-qa-editor", run.find(iterationRef("clean", number, "implementation-report"))],
    ["clean-polish-reviewer", run.find(iterationRef("clean", number, "polish-report"))],
    ["contaminated-manager-verifier", verdict],
  ] as const;
  for (const [role, report] of reports) {
    for (const draft of report?.abstract_delta_tickets ?? []) raiseTicket(run, unit_id, draft, role);
  }
}

/** A spec's open questions go to the analyst once. If they are still open after that, they go to the user. */
function askOpenQuestions(run: Run): void {
  const { iteration, covered } = workOf(run);
  const questions = covered.spec_ref ? specOf(run, covered).open_questions : [];
  if (questions.length === 0) return;
  const askedBefore = run.state.coverage.abstract_delta_tickets.some(
    ({ ticket_id, kind, raised_by }) =>
      iteration.ticket_ids.includes(ticket_id) && kind === "ambiguity" && raised_by === "controller",
  );
  const summary = `The spec has open questions: ${questions.join(" ")}`;
  const ticket = {
    kind: "ambiguity",
    summary,
    requested_clean_change: "Follow the revised spec, which answers them.",
  } as const;
  raiseTicket(run, iteration.unit_id, ticket, "controller");
  if (askedBefore)
    holdForPerson(
      run,
      "unit-blocked",
      `${summary}\nThe evidence cannot answer them. Approve with your answer as the reason.`,
    );
}
