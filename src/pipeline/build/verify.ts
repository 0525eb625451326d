import type { Mismatch } from "../../artifacts/parity.js";
import type { Problem } from "../../artifacts/problems.js";
import type { CodeCheck } from "../../artifacts/reports.js";
import type { CoverageVerdict } from "../../artifacts/reviews.js";
import { obligationsOf } from "../../artifacts/spec.js";
import type { Ticket } from "../../artifacts/ticket.js";
import { exclusionProblems, scoringSections, withGrounds } from "../../checks/briefing.js";
import { tryCounterexamples } from "../../checks/counterexamples.js";
import { parityCheckOf } from "../../checks/feedback.js";
import { sectionsOf } from "../../engine/question.js";
import { advance } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { describeTicket, inSpecMount, openTickets, specOf, workOf } from "../../engine/units.js";
import { evidenceLines, evidenceRules } from "../../seats/evidence.js";
import { inFile, type Outputs, problemIf, repeatedIn, type SeatStep, unless } from "../../seats/seat-step.js";
import { someOf } from "../../support/text.js";
import { iterationRef } from "../../task/layout.js";
import { openIncident } from "../incident.js";
import { goalInput, userRules } from "../ledger-inputs.js";

const MAX_LISTED = 60;

type Verdict = Outputs<"coverage-verdict">;

/** The manager compares the new code with the original: for gaps in behaviour, and for resemblance. */
export const verify: SeatStep<Verdict, Verdict & { shown?: Mismatch[] }> = {
  role: "contaminated-manager-verifier",

  async assign(run) {
    const { iteration, unit, covered } = workOf(run);
    const check = checkOf(run);
    const later = run.state.manifest.units.filter((other) => other !== unit && other.status !== "complete");
    const report = run.read(iterationRef("clean", iteration.number, "implementation-report"));
    const qc = run.read(iterationRef("clean", iteration.number, "qc-report"));
    const lists = {
      "The unit": [`A ${unit.unit_kind} unit: ${unit.intent}`, unit.description],
      "Left to later units": later.map(({ unit_id, intent }) => `${unit_id}: ${intent}`),
      "Its source": evidenceLines(run, unit),
      ...evidenceRules(run),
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
      "The user's rules": userRules(run),
    };
    return {
      nextAction: "Your job: verify this unit's coverage.",
      sections: sectionsOf({
        ...Object.fromEntries(Object.entries(lists).map(([heading, lines]) => [heading, lines.slice(0, MAX_LISTED)])),
        ...scoringSections(run),
        "Obligation refs": obligations(run),
        "Open tickets": ticketsToJudge(run).map(describeTicket),
      }),
      readFirst: ["ledgers/goal.json", inSpecMount(covered.spec_ref)],
      inputs: goalInput(run),
      outputs: ["coverage-verdict"],
    };
  },

  async review(run, outputs) {
    const problems = verdictProblems(run, outputs["coverage-verdict"]);
    const tried =
      problems.length > 0 ? unless(problems, []) : await tryCounterexamples(run, outputs["coverage-verdict"]);
    if (!tried.ok) return { ok: false, problems: inFile("coverage-verdict", tried.problems) };
    return { ok: true, value: { ...outputs, shown: tried.value } };
  },

  accept(run, { "coverage-verdict": verdict, shown = [] }) {
    const check = parityCheckOf(run);
    const checkRef = iterationRef("contaminated", workOf(run).iteration.number, "parity-check");
    if (check && shown.length > 0) run.put(checkRef, { ...check, mismatches: [...check.mismatches, ...shown] });
    run.put(iterationRef("contaminated", workOf(run).iteration.number, "coverage-verdict"), withGrounds(run, verdict));
    advance(run);
    const { verdict: finding, paths, notes } = verdict.resemblance;
    if (finding === "independent") return;
    const summary = `The manager suspects that ${someOf(paths)} follows the original: ${notes}`;
    openIncident(run, { cause: "resemblance", role: this.role, summary });
  },
};

function checkOf(run: Run): CodeCheck {
  return run.read(iterationRef("contaminated", workOf(run).iteration.number, "code-check"));
}

function obligations(run: Run): string[] {
  const spec = specOf(run, workOf(run).covered);
  return obligationsOf(spec.spec_id, spec);
}

/** The next scoring settles a parity ticket. */
function ticketsToJudge(run: Run): Ticket[] {
  return openTickets(run, workOf(run).unit.unit_id).filter((ticket) => !ticket.parity);
}

export function verdictProblems(run: Run, verdict: CoverageVerdict): Problem[] {
  const { abstract_delta_tickets, resolved_tickets, resemblance, counterexamples, ...notes } = verdict;
  const needed = obligations(run);
  const judged = verdict.obligations.map(({ ref }) => ref);
  const open = ticketsToJudge(run).map(({ ticket_id }) => ticket_id);
  const hasGap = verdict.obligations.some(({ status }) => status === "gap");
  const hasTicket = abstract_delta_tickets.length > 0 || open.some((id) => !resolved_tickets.includes(id));
  const hasMismatch =
    (parityCheckOf(run)?.mismatches.length ?? 0) + counterexamples.length > verdict.excluded_mismatches.length;
  return [
    ...exclusionProblems(run, verdict),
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
    ...run.wall.gate.problems({ abstract_delta_tickets }, "source-reading"),
    ...run.wall.gate.quotations({
      ...notes,
      obligations: notes.obligations.map(({ notes }) => ({ notes })),
      resemblance,
    }),
  ];
}
