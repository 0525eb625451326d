import { isSpecOnly } from "../../artifacts/goal.js";
import type { UnitCoverage } from "../../artifacts/ledgers.js";
import type { ParityCheck } from "../../artifacts/parity.js";
import { judgeCoverage } from "../../checks/coverage.js";
import {
  closeParityTickets,
  feedBack,
  parityCheckOf,
  parityGaps,
  type Unsealing,
  unsealings,
} from "../../checks/feedback.js";
import { hasConfirmedCases, recordParity } from "../../checks/parity-record.js";
import { fingerprintOf } from "../../engine/rounds.js";
import { type LaneTransaction, laneOf, type Work } from "../../engine/snapshot.js";
import { openTickets, raiseTicket } from "../../engine/tickets.js";
import { holdForPerson, markUnit, planOf, specOf } from "../../engine/units.js";
import { caseSetRef, iterationRef } from "../../task/layout.js";
import { judgeSpec } from "../build/spec-only.js";
import { askOpenQuestions } from "../questions.js";
import type { Ending, Step } from "../step.js";

/** Ends an iteration: the controller, not a model, decides whether the unit is covered. */
export const settle: Step = async (work) => {
  const check = parityCheckOf(work);
  const unsealed = check ? await unsealings(work, check) : [];
  // Another lane may have changed those cases meanwhile.
  return (tx) =>
    unsealed.every(({ unitId, before }) => tx.read(caseSetRef(unitId)) === before)
      ? judge(tx, check, unsealed)
      : "again";
};

function judge(tx: LaneTransaction, check: ParityCheck | undefined, unsealed: Unsealing[]): Ending {
  const { lane, unit, covered } = tx;
  const { progress, manifest } = tx.state;
  const { unit_id } = unit;

  const codeGaps = [...judgeWork(tx), ...(check ? parityGaps(tx, check) : [])];
  if (check) closeParityTickets(tx);
  takeTickets(tx);
  askOpenQuestions(tx);
  if (check) recordParity(tx, check);
  if (check && codeGaps.length + openTickets(tx, unit_id).length > 0) feedBack(tx, check, unsealed);
  if (codeGaps.length > 0 && openTickets(tx, unit_id).length === 0) {
    const ticket = {
      kind: "test-gap",
      summary: codeGaps.join(" "),
      requested_clean_change: "Close each of these gaps.",
    } as const;
    raiseTicket(tx, unit_id, ticket, "controller");
  }

  const tickets = openTickets(tx, unit_id);
  const leads = covered.discovery_leads.filter(({ priority, status }) => priority === "high" && status === "open");
  covered.gaps = [
    ...codeGaps,
    ...tickets.map(({ ticket_id, summary }) => `${ticket_id} is open: ${summary}`),
    ...leads.map(({ lead_id }) => `${lead_id} is unresolved.`),
  ];
  reopenForLeads(tx);
  const done = covered.gaps.length === 0;
  covered.assurance = done ? assuranceOf(tx) : undefined;
  markUnit(tx, unit_id, done ? "covered" : "gap");

  const split = tickets.find(({ kind }) => kind === "split-required");
  if (split && manifest.loop_context.selected_units.length > 0) {
    holdForPerson(
      tx,
      "spec-delta-required",
      `${unit_id} needs a split, which goes beyond the chosen units: ${split.summary}`,
    );
  }
  progress.rescope ||= split !== undefined;
  Object.assign(lane, { landing: false, revises_spec: false, approvals: {} });
  tx.emit({ type: "iteration.ended", number: lane.number, unit_id, covered: done, gaps: covered.gaps });

  lane.stalled = !done && !split && !lane.hold && fingerprintOf(tx) === lane.fingerprint;
  const message = `Iteration ${lane.number} changed nothing, and ${unit_id} is not covered.`;
  return lane.stalled ? { result: "done", halt: { id: "no-progress-detected", message } } : "done";
}

function assuranceOf(work: Work): UnitCoverage["assurance"] {
  if (isSpecOnly(work.goal)) return "spec-only";
  return hasConfirmedCases(work, work.unit.unit_id) ? "measured" : "self-tested";
}

function judgeWork(tx: LaneTransaction): string[] {
  const { lane, covered } = tx;
  const verdict = tx.find(iterationRef("contaminated", lane.round, "coverage-verdict"));
  if (isSpecOnly(tx.goal)) return judgeSpec(tx, verdict);
  const report = tx.find(iterationRef("clean", lane.round, "implementation-report"));
  const check = tx.find(iterationRef("contaminated", lane.round, "code-check"));
  if (!report || !check) return ["There is no report from the implementer."];
  const { obligations, gaps } = judgeCoverage({
    spec: specOf(tx, covered),
    plan: planOf(tx, covered),
    report,
    qc: tx.read(iterationRef("clean", lane.round, "qc-report")),
    check,
    verdict,
  });
  covered.public_surface_coverage = obligations;
  return gaps;
}

/** An urgent lead that went to a unit after its spec was written has that spec written again. */
function reopenForLeads(tx: LaneTransaction): void {
  const rows = tx.state.coverage.source_units;
  const deferred = rows
    .flatMap((row) => row.discovery_leads)
    .filter(({ priority, status }) => priority === "high" && status === "deferred");
  for (const row of rows) {
    const unread = deferred.filter(({ follow_up_unit }) => follow_up_unit === row.unit_id);
    // A lane that is under way comes here itself when it settles.
    const isBusy = row.unit_id !== tx.lane.unit_id && (laneOf(tx.state, row.unit_id)?.step ?? "begin") !== "begin";
    if (unread.length === 0 || !row.spec_ref || isBusy) continue;
    row.stale_spec = true;
    row.assurance = undefined;
    row.gaps = [...new Set([...row.gaps, ...unread.map(({ lead_id }) => `${lead_id} is not in the spec.`)])];
    if (row.coverage_state === "covered") markUnit(tx, row.unit_id, "gap");
  }
}

/** Closes the tickets that the manager found met, and opens those of the iteration's reports. */
function takeTickets(tx: LaneTransaction): void {
  const { round, unit_id } = tx.lane;
  const verdict = tx.find(iterationRef("contaminated", round, "coverage-verdict"));
  for (const ticket of openTickets(tx, unit_id)) {
    if (verdict?.resolved_tickets.includes(ticket.ticket_id)) ticket.status = "resolved";
  }
  const reports = [
    ["clean-qa-editor", tx.find(iterationRef("clean", round, "implementation-report"))],
    ["clean-polish-reviewer", tx.find(iterationRef("clean", round, "polish-report"))],
    ["contaminated-manager-verifier", verdict],
  ] as const;
  for (const [role, report] of reports) {
    for (const draft of report?.abstract_delta_tickets ?? []) raiseTicket(tx, unit_id, draft, role);
  }
}
