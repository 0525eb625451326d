import { inFile, type Problem, problemIf, unless } from "../../artifacts/problems.js";
import type { SanitizerReview } from "../../artifacts/reviews.js";
import { claimsOf, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { namesOn } from "../../artifacts/surface.js";
import type { CleanTicket } from "../../artifacts/ticket.js";
import { driverForSanitizer } from "../../checks/driver-briefs.js";
import { wordsIn } from "../../checks/surface.js";
import { sectionsOf } from "../../engine/question.js";
import { giveFeedback, MAX_REDRAFTS, windBack } from "../../engine/rounds.js";
import { earnedInSight, gateOf } from "../../engine/sight.js";
import type { LaneTransaction, Work } from "../../engine/snapshot.js";
import { openTickets } from "../../engine/tickets.js";
import type { StepResult } from "../../engine/transitions.js";
import { holdForPerson } from "../../engine/units.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { draftRef, REFS } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import { earnedNames, specProblems } from "./spec-checks.js";

const WITHHELD = "The gate withheld this text. Check the unit against its spec once more.";

/** The sanitizer, who never sees the source, scrubs a draft and the tickets that go with it. */
export const sanitize: SeatStep<Outputs<"sanitizer-review"> & Partial<Outputs<"spec-draft" | "tickets">>> = {
  role: "contaminated-handoff-sanitizer",

  async assign(work) {
    const { unit } = work;
    const { spec, tickets } = draftsOf(work);
    const { target_profile, goal_contract } = work.read(REFS.context);
    const doubts = spec ? work.read(draftRef(unit.unit_id, "analysed", "analysis")).doubtful_passages : [];
    const earned = [...earnedInSight(work), ...(spec ? earnedNames(work, specIdOf(unit.unit_id), spec) : [])];
    const drafts = { ...(spec && { "spec-draft": spec }), ...(tickets.length > 0 && { tickets: { tickets } }) };
    const names = Object.keys(drafts) as (keyof typeof drafts)[];
    return {
      nextAction: "Scrub what is in out/, which starts as a copy of draft/, and write your review.",
      sections: sectionsOf({
        Purpose: [
          goal_contract.success_definition,
          `The unit's intent: ${unit.intent}`,
          `Target profile: ${target_profile}`,
        ],
        "Names that may stay": [
          [...new Set([...goal_contract.public_names, ...earned.map(({ name }) => name)])].join(", ") || "None.",
          ...loadedNames(work, drafts),
        ],
        "The driver": driverForSanitizer(work),
        "What may be exact": goal_contract.compatibility_policy.allowed_exactness,
        "The analyst has doubts about": doubts.map(({ ref }) => ref),
      }),
      readFirst: names.map((name) => `draft/${name}.json`),
      inputs: Object.fromEntries(names.map((name) => [`draft/${name}.json`, serialize(drafts[name])])),
      outputs: [...names, "sanitizer-review"],
      seeds: drafts,
    };
  },

  async review(work, outputs) {
    const { "spec-draft": spec, tickets: list, "sanitizer-review": review } = outputs;
    if (review.status === "failed") return unless([], outputs);
    const drafts = draftsOf(work);
    const gate = gateOf(work);
    const specId = specIdOf(work.unit.unit_id);
    const earned = drafts.spec ? earnedNames(work, specId, drafts.spec).map(({ name }) => name) : [];
    const problems = [
      ...inFile("sanitizer-review", gate.exempting(earned).problems({ notes: review.notes }, "source-denied")),
      ...inFile("tickets", [
        ...ticketProblems(drafts.tickets, list?.tickets ?? []),
        ...gate.problems(list ?? {}, "source-denied"),
      ]),
    ];
    if (spec && drafts.spec) {
      const lost = lossProblems(drafts.spec, spec, review);
      // A spec that loses behaviour goes back to the analyst, so its loose ends do not matter.
      const own = lost.length > 0 || losesBehavior(review) ? [] : specProblems(work, specId, spec, "source-denied");
      problems.push(...inFile("spec-draft", [...lost, ...own]));
    }
    return unless(problems, outputs);
  },

  accept(tx, { "spec-draft": spec, tickets, "sanitizer-review": review }) {
    const { unit_id } = tx.unit;
    if (review.status === "failed" || losesBehavior(review)) return returnDraft(tx, review);
    if (spec) tx.put(draftRef(unit_id, "sanitized", "spec-draft"), spec);
    tx.put(draftRef(unit_id, "sanitized", "tickets"), tickets ?? { tickets: [] });
    tx.put(draftRef(unit_id, "sanitized", "sanitizer-review"), review);
    return "done";
  },
};

/** The drafts have passed the gate. A clean role's ticket meets it here first, and loses any text that fails. */
function draftsOf(work: Work): { spec?: SpecDraft; tickets: CleanTicket[] } {
  const { lane, unit } = work;
  const passing = (text: string) => (gateOf(work).problems(text, "source-denied").length > 0 ? WITHHELD : text);
  const tickets = openTickets(work, unit.unit_id)
    .filter((ticket) => !ticket.handed_off && !ticket.parity)
    .map(({ ticket_id, kind, summary, requested_clean_change }) => ({
      ticket_id,
      kind,
      summary: passing(summary),
      requested_clean_change: passing(requested_clean_change),
    }));
  return {
    spec: lane.revises_spec ? work.read(draftRef(unit.unit_id, "analysed", "spec-draft")) : undefined,
    tickets,
  };
}

function losesBehavior({ dropped }: SanitizerReview): boolean {
  return dropped.some(({ kind }) => kind === "behavior");
}

function lossProblems(draft: SpecDraft, scrubbed: SpecDraft, { dropped }: SanitizerReview): Problem[] {
  const partsOf = (spec: SpecDraft) => [
    ...claimsOf(spec).map(({ claim_id }) => claim_id),
    ...spec.test_scenarios.map(({ scenario_id }) => scenario_id),
    ...spec.public_surface.map(({ name }) => name),
  ];
  const accounted = new Set([...partsOf(scrubbed), ...dropped.map(({ ref }) => ref)]);
  const drafted = new Set(draft.public_surface.map(({ name }) => name));
  return [
    ...partsOf(draft).flatMap((ref) =>
      problemIf(
        !accounted.has(ref),
        "$",
        `"${ref}" of the draft is gone. Keep it, or list it under dropped in your review.`,
      ),
    ),
    ...scrubbed.public_surface.flatMap(({ name }, at) =>
      problemIf(!drafted.has(name), `$.public_surface[${at}]`, "You may not add a public name."),
    ),
    ...problemIf(
      scrubbed.compatibility_level !== draft.compatibility_level,
      "$.compatibility_level",
      "It stays as drafted.",
    ),
    ...problemIf(
      scrubbed.open_questions.length < draft.open_questions.length,
      "$.open_questions",
      "Reword, but keep each.",
    ),
  ];
}

function ticketProblems(drafts: CleanTicket[], scrubbed: CleanTicket[]): Problem[] {
  const keys = (tickets: CleanTicket[]) =>
    tickets
      .map(({ ticket_id, kind }) => `${ticket_id} (${kind})`)
      .sort()
      .join(", ");
  return problemIf(keys(drafts) !== keys(scrubbed), "$.tickets", `Reword, but keep exactly these: ${keys(drafts)}.`);
}

/** A draft that cannot be saved is quarantined and written anew. One that only lost behaviour is revised. */
function returnDraft(tx: LaneTransaction, review: SanitizerReview): StepResult {
  const { lane, unit } = tx;
  const lost = review.dropped
    .filter(({ kind }) => kind === "behavior")
    .map(({ ref, reason }) => `Say ${ref} again, as behaviour: ${reason}`);
  lane.redrafts += 1;
  if (lane.revises_spec) {
    if (review.status === "failed") {
      const folder = `drafts/${unit.unit_id}.${tx.task.store.journal.length}`;
      for (const kind of ["spec-draft", "analysis"] as const)
        tx.setAside(draftRef(unit.unit_id, "analysed", kind), folder);
      tx.emit({ type: "work.quarantined", folder: `quarantine/${folder}`, reason: "The sanitizer failed the draft." });
    }
    giveFeedback(tx, "analyse", `The sanitizer sent the last draft back: ${review.notes}`, ...lost);
    windBack(tx, "analyse");
  }
  if (lane.redrafts >= MAX_REDRAFTS) {
    holdForPerson(
      tx,
      "leakage-scan-failed",
      `The sanitizer has refused ${lane.redrafts} drafts of ${unit.unit_id}: ${review.notes}`,
    );
  }
  return lane.revises_spec ? "back" : "again";
}

/** They look like private structure to a reader who does not know that users import them. */
function loadedNames({ find }: Work, drafts: unknown): string[] {
  const spelt = wordsIn(drafts);
  const names = namesOn(find(REFS.surface)).filter((name) => spelt.has(name));
  return names.length > 0
    ? [`Users can also import or spell these, so they and what they do stay too: ${names.join(", ")}`]
    : [];
}
