import type { Mismatch } from "../../artifacts/parity.js";
import { inFile, type Problem, problemIf, repeatedIn, unless } from "../../artifacts/problems.js";
import type { CodeCheck } from "../../artifacts/reports.js";
import type { CoverageVerdict } from "../../artifacts/reviews.js";
import { obligationsOf } from "../../artifacts/spec.js";
import type { Ticket } from "../../artifacts/ticket.js";
import { exclusionProblems, scoringSections, withGrounds } from "../../checks/briefing.js";
import { tryCounterexamples } from "../../checks/counterexamples.js";
import { parityCheckOf } from "../../checks/feedback.js";
import { sectionsOf } from "../../engine/question.js";
import { gateOf, laterUnits } from "../../engine/sight.js";
import type { Work } from "../../engine/snapshot.js";
import { describeTicket, openTickets } from "../../engine/tickets.js";
import { inSpecMount, specOf } from "../../engine/units.js";
import { evidenceLines, evidenceRules } from "../../seats/evidence.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { digestOf } from "../../support/hash.js";
import { someOf } from "../../support/text.js";
import { iterationRef } from "../../task/layout.js";
import { openIncident } from "../incident.js";
import { goalInput, userRules } from "../ledger-inputs.js";

const MAX_LISTED = 60;

type Verdict = Outputs<"coverage-verdict">;

/** The manager compares the new code with the original: for gaps in behaviour, and for resemblance. */
export const verify: SeatStep<Verdict, Verdict & { shown?: Mismatch[] }> = {
  role: "contaminated-manager-verifier",

  async assign(work) {
    const { lane, unit, covered } = work;
    const check = checkOf(work);
    const later = laterUnits(work);
    const report = work.read(iterationRef("clean", lane.round, "implementation-report"));
    const qc = work.read(iterationRef("clean", lane.round, "qc-report"));
    const lists = {
      "The unit": [`A ${unit.unit_kind} unit: ${unit.intent}`, unit.description],
      "Left to later units": later.map(({ unit_id, intent }) => `${unit_id}: ${intent}`),
      "Its source": evidenceLines(work, unit),
      ...evidenceRules(work),
      "Changed in this iteration": check.changed_paths.map(({ path, action }) => `code/${path} (${action})`),
      "The implementer says": [report.summary, ...[...report.findings, ...qc.findings].map(({ summary }) => summary)],
      "The controller's own run": check.verification_results.map(
        (r) => `${r.command_id} ${r.status}, tests run: ${r.tests_run ?? 0}`,
      ),
      "Short matches with the original, for your judgement": check.matches.map(
        (m) =>
          `code/${m.path}:${m.line} (${m.kind}, ${m.length})${m.source ? ` ~ source/${m.source.path}:${m.source.line}` : ""}`,
      ),
      "Unusual literals that are in both programs and in no spec": check.unexplained_literals.map(
        ({ path, line, literal, source_path }) => `code/${path}:${line} ${literal} ~ source/${source_path}`,
      ),
      "The user's rules": userRules(work),
    };
    return {
      nextAction: "Your job: verify this unit's coverage.",
      sections: sectionsOf({
        ...Object.fromEntries(Object.entries(lists).map(([heading, lines]) => [heading, lines.slice(0, MAX_LISTED)])),
        ...scoringSections(work),
        "Obligation refs": obligationsToJudge(work),
        "Open tickets": ticketsToJudge(work).map(describeTicket),
      }),
      readFirst: ["ledgers/goal.json", inSpecMount(covered.spec_ref)],
      inputs: goalInput(work),
      outputs: ["coverage-verdict"],
    };
  },

  async review(work, outputs) {
    const problems = verdictProblems(work, outputs["coverage-verdict"]);
    const tried =
      problems.length > 0 ? unless(problems, []) : await tryCounterexamples(work, outputs["coverage-verdict"]);
    if (!tried.ok) return { ok: false, problems: inFile("coverage-verdict", tried.problems) };
    return { ok: true, value: { ...outputs, shown: tried.value } };
  },

  accept(tx, { "coverage-verdict": verdict, shown = [] }) {
    const check = parityCheckOf(tx);
    const checkRef = iterationRef("contaminated", tx.lane.round, "parity-check");
    if (check && shown.length > 0) tx.put(checkRef, { ...check, mismatches: [...check.mismatches, ...shown] });
    tx.put(iterationRef("contaminated", tx.lane.round, "coverage-verdict"), withGrounds(tx, verdict));
    const { verdict: finding, paths, notes } = verdict.resemblance;
    if (finding === "independent") {
      const likeness = [...new Set([...(tx.covered.judged?.likeness ?? []), ...likenessIn(checkOf(tx))])];
      tx.covered.judged = { spec_ref: tx.covered.spec_ref ?? "", likeness };
      return "done";
    }
    const summary = `The manager suspects that ${someOf(paths)} follows the original: ${notes}`;
    openIncident(tx, { cause: "resemblance", role: this.role, summary });
    // Work that a person accepts goes on from here.
    return "done";
  },
};

export function checkOf(work: Work): CodeCheck {
  return work.read(iterationRef("contaminated", work.lane.round, "code-check"));
}

export function obligationsToJudge(work: Work): string[] {
  const spec = specOf(work, work.covered);
  return obligationsOf(spec.spec_id, spec);
}

/** The next scoring settles a parity ticket. */
export function ticketsToJudge(work: Work): Ticket[] {
  return openTickets(work, work.unit.unit_id).filter((ticket) => !ticket.parity);
}

export function verdictProblems(work: Work, verdict: CoverageVerdict): Problem[] {
  const { abstract_delta_tickets, resolved_tickets, resemblance, counterexamples, ...notes } = verdict;
  const needed = obligationsToJudge(work);
  const judged = verdict.obligations.map(({ ref }) => ref);
  const open = ticketsToJudge(work).map(({ ticket_id }) => ticket_id);
  const hasGap = verdict.obligations.some(({ status }) => status === "gap");
  const hasTicket = abstract_delta_tickets.length > 0 || open.some((id) => !resolved_tickets.includes(id));
  const hasMismatch =
    (parityCheckOf(work)?.mismatches.length ?? 0) + counterexamples.length > verdict.excluded_mismatches.length;
  return [
    ...exclusionProblems(work, verdict),
    ...repeatedIn(judged, "$.obligations"),
    ...needed.flatMap((ref) => problemIf(!judged.includes(ref), "$.obligations", `${ref} has no verdict.`)),
    ...judged.flatMap((ref) =>
      problemIf(!needed.includes(ref), "$.obligations", `${ref} is no obligation of this unit.`),
    ),
    ...resolved_tickets.flatMap((id) => problemIf(!open.includes(id), "$.resolved_tickets", `${id} is not open.`)),
    ...problemIf(
      hasGap && !hasTicket && !hasMismatch,
      "$.abstract_delta_tickets",
      "A gap needs a ticket that says what falls short.",
    ),
    ...problemIf(
      resemblance.verdict === "suspected" && !resemblance.paths.length,
      "$.resemblance.paths",
      "Name the files.",
    ),
    ...gateOf(work).problems({ abstract_delta_tickets }, "source-reading"),
    ...gateOf(work).quotations({
      ...notes,
      obligations: notes.obligations.map(({ notes }) => ({ notes })),
      resemblance,
    }),
  ];
}

/** What the code has in common with the original, short of a block, in a form that outlasts a shift of its lines. */
export function likenessIn({ matches, unexplained_literals }: CodeCheck): string[] {
  return [
    ...matches.map(({ path, kind, length, source }) => digestOf([path, kind, length, source?.path, source?.line])),
    ...unexplained_literals.map(({ path, literal }) => digestOf([path, literal])),
  ];
}
