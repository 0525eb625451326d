import { isSpecOnly } from "../artifacts/goal.js";
import type { Observed } from "../artifacts/reports.js";
import { claimsOf } from "../artifacts/spec.js";
import { pendingTestPlan } from "../checks/case-sets.js";
import { sectionsOf } from "../engine/question.js";
import { giveFeedback, sendBack } from "../engine/rounds.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { describeTicket } from "../engine/tickets.js";
import { markUnit, requireUnits } from "../engine/units.js";
import { parityLines } from "../parity/tally.js";
import { unitNamedIn } from "../pipeline/land/whole.js";
import { endLane } from "../pipeline/reopen.js";
import { crossingTickets } from "../pipeline/specify/hand-off.js";
import { observationsOf } from "../seats/probing.js";
import { plural } from "../support/text.js";
import { caseSetRef, draftRef, iterationRef, REFS, type Ref } from "../task/layout.js";
import { Budget } from "../views/budget.js";
import { estimateOf } from "../views/estimate.js";
import { capWarning, describeEstimate } from "../views/estimate-words.js";
import { fitnessLines, fitnessOf } from "../views/shortfalls.js";
import { handEdits } from "../workspace/hand-edits.js";
import { workspaceOf } from "../workspace/places.js";
import { goOn, type Pause, type Shown, ticketFromPerson } from "./pause.js";

const scope: Pause = {
  describe(view) {
    const { manifest } = view.state;
    const { units, out_of_scope } = manifest;
    const index = view.read(REFS.index);
    const { aggregate_metrics: size, skipped_entries } = index;
    const estimate = estimateOf(view.task, { index, manifest, config: view.config });
    const allowed = new Budget(() => view).dollarsAllowed;
    const warning = allowed !== undefined && capWarning(estimate, allowed);
    return {
      title: `Scope: ${plural(units.length, "unit")}`,
      sections: sectionsOf({
        Source: [`${plural(size.files, "file")}, ${plural(size.lines, "line")}`],
        Units: units.map(({ unit_id, unit_kind, intent }) => `${unit_id} (${unit_kind}): ${intent}`),
        "Out of scope": out_of_scope.map(({ ref, reason }) => `${ref}: ${reason}`),
        Tables: (manifest.tables ?? []).map(({ table_id, origin, reason }) => `${table_id} (${origin}): ${reason}`),
        "Not indexed": skipped_entries.slice(0, 20).map(({ path, reason }) => `${path} (${reason})`),
        Estimate: describeEstimate(estimate),
      }),
      files: pathsOf(view, REFS.manifest),
      // The cap may be one invocation's own, so it stays out of the sections, which an approval is bound to.
      onApprove: `Work begins, with the foundation.${warning ? ` ${warning}` : ""}`,
      onReject: "The manager splits the work again, with your reason.",
      subject: units.map(({ status: _status, ...unit }) => unit),
    };
  },
  approve: goOn,
  reject(tx, { reason }) {
    giveFeedback(tx, "decompose", `A person rejected this split: ${reason}`);
    tx.state.progress.rescope = true;
  },
};

const handoff: Pause<Work> = {
  describe(work) {
    const { lane, unit, covered } = work;
    const specRef = draftRef(unit.unit_id, "sanitized", "spec-draft");
    const ticketsRef = draftRef(unit.unit_id, "sanitized", "tickets");
    const spec = lane.revises_spec ? work.read(specRef) : undefined;
    const tickets = crossingTickets(work);
    const cases = pendingTestPlan(work, covered);
    const probes = observationsOf(work);
    const review = work.read(draftRef(unit.unit_id, "sanitized", "sanitizer-review"));
    const size = spec && `${plural(claimsOf(spec).length, "claim")}, ${plural(spec.test_scenarios.length, "scenario")}`;
    return {
      title: `Handoff of ${unit.unit_id}`,
      sections: sectionsOf({
        Spec: spec && size ? [spec.summary, size] : [],
        "Public names":
          spec?.public_surface.map(
            ({ name, kind }) => `${name} (${kind}; ${work.wall.names.standingOf(name, probes)})`,
          ) ?? [],
        "Open questions": spec?.open_questions ?? [],
        Cases: cases ? [`${plural(cases.length, "visible case")}. The sealed ones stay behind.`] : [],
        Tickets: tickets.map(describeTicket),
        "The sanitizer says": [review.notes, ...review.dropped.map(({ ref, reason }) => `Dropped ${ref}: ${reason}`)],
      }),
      files: pathsOf(work, spec ? specRef : ticketsRef, ...(cases ? [caseSetRef(unit.unit_id)] : [])),
      onApprove: "This crosses the wall, and can no longer be changed.",
      onReject: "The analyst revises the spec, with your reason.",
      subject: [spec, tickets, ...(cases ?? [])],
    };
  },
  approve: goOn,
  reject(tx, { reason }) {
    giveFeedback(tx, "analyse", `A person rejected the handoff: ${reason}`);
    sendBack(tx, "analyse");
  },
};

function codeReview(kind: "implementation-report" | "polish-report", title: string): Pause<Work> {
  return {
    async describe(work): Promise<Shown> {
      const { lane, unit } = work;
      const ref = iterationRef("clean", lane.round, kind);
      const report = work.read(ref);
      const check = work.read(iterationRef("contaminated", lane.round, "code-check"));
      return {
        title: `${title} of ${lane.whole ? "the whole package" : unit.unit_id}: ${report.final_status}`,
        sections: sectionsOf({
          ...("summary" in report ? { Summary: [report.summary] } : { "Commit message": [report.commit_message] }),
          ...observedSections(check),
          Findings: report.findings.map(({ severity, summary }) => `${severity}: ${summary}`),
          "New tickets": report.abstract_delta_tickets.map(({ summary }) => summary),
          "Short matches with the original": check.matches.map(({ path, line, kind }) => `${path}:${line} (${kind})`),
          "Literals of the original that no spec explains": check.unexplained_literals.map(
            ({ path, line, literal }) => `${path}:${line} ${literal}`,
          ),
        }),
        files: [workspaceOf(work).root, ...pathsOf(work, ref)],
        onApprove: "The run goes on.",
        onReject: "Your reason is sanitized, and goes to a fresh implementer as a ticket.",
        subject: [report, check.tree_sha256, [...(await handEdits(work))]],
      };
    },
    approve: goOn,
    reject(tx, { reason }) {
      const unitId = tx.lane.whole ? unitNamedIn(tx, reason) : tx.unit.unit_id;
      ticketFromPerson(tx, unitId, reason);
      if (!tx.lane.whole) return sendBack(tx, "implement");
      tx.state.progress.polished = true;
      endLane(tx, "A person rejected the polish.");
      markUnit(tx, unitId, "gap");
    },
  };
}

const coverage: Pause = {
  async describe(view) {
    const { coverage } = view.state;
    const hasCode = !isSpecOnly(view.goal);
    const edits = hasCode ? await handEdits(view) : new Map<string, string | null>();
    const lines = coverage.source_units.map(
      (row) => `${row.unit_id}: ${plural(row.public_surface_coverage.length, "obligation")} covered, ${row.assurance}`,
    );
    const fitness = fitnessOf(view.task, view.state);
    return {
      title: "Final coverage",
      sections: sectionsOf({
        Units: lines,
        Parity: [...parityLines(view.find(REFS.parity)), ...fitnessLines(fitness)],
        "It falls short": fitness.shortfalls.map(({ message }) => message),
        "Edited outside cleanroom, and not verified": [...edits.keys()],
      }),
      files: [hasCode ? view.roots.implementation : view.roots.clean, ...pathsOf(view, REFS.coverage)],
      onApprove: "The task is complete.",
      onReject: "Your reason is sanitized, and becomes a ticket on the last unit (or the one that --unit names).",
      subject: [coverage, [...edits]],
    };
  },
  approve: goOn,
  reject(tx, { reason, unit }) {
    const ids = tx.state.manifest.units.map(({ unit_id }) => unit_id);
    const unitId = unit ?? ids.at(-1) ?? "";
    requireUnits(tx.state.manifest, [unitId]);
    ticketFromPerson(tx, unitId, reason);
    markUnit(tx, unitId, "gap");
  },
};

/** The pauses of an attended run, but for a blocked unit, which holds any run. */
export const REVIEWS = {
  "review-scope": scope,
  "review-handoff": handoff,
  "review-implementation": codeReview("implementation-report", "Implementation"),
  "review-polish": codeReview("polish-report", "Polish"),
  "review-coverage": coverage,
};

function observedSections({ changed_paths, verification_results }: Observed): Record<string, string[]> {
  return {
    Changed: changed_paths.map(({ path, action }) => `${path} (${action})`),
    "The controller's own run": verification_results.map(
      ({ command_id, status, tests_run }) =>
        `${command_id} ${status}${tests_run ? `, ${plural(tests_run, "test")}` : ""}`,
    ),
  };
}

function pathsOf({ task }: Snapshot, ...refs: Ref[]): string[] {
  return refs.map((ref) => task.store.pathOf(ref));
}
