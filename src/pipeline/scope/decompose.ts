import { posix } from "node:path";
import type { UnitCoverage } from "../../artifacts/ledgers.js";
import { UnitDraft } from "../../artifacts/manifest.js";
import { inFile, type Problem, problemIf, repeatedIn, unless } from "../../artifacts/problems.js";
import type { Decomposition } from "../../artifacts/reviews.js";
import { specIdOf } from "../../artifacts/spec.js";
import { driversForSplit } from "../../checks/driver-briefs.js";
import { isFoundation } from "../../engine/graph.js";
import { sectionsOf } from "../../engine/question.js";
import { exemptNamesOf, gateOf } from "../../engine/sight.js";
import { inLane, type Snapshot, workflowOf } from "../../engine/snapshot.js";
import { describeTicket } from "../../engine/tickets.js";
import { sumUpCoverage } from "../../engine/units.js";
import { evidenceRules, overviewOf, refFaults, screenshotsOf } from "../../seats/evidence.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { someOf } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { endLane } from "../reopen.js";
import { tablesToPlace } from "../table-briefs.js";
import { checkOrigins, takeOrigins } from "./table-origins.js";

/** The manager splits the source into units, or revises the split. */
export const decompose: SeatStep<Outputs<"units">, Outputs<"units">, Snapshot> = {
  role: "contaminated-manager-verifier",

  async assign(view) {
    const { units, out_of_scope, authorization } = view.state.manifest;
    const pages = Object.entries(overviewOf(view)).map(([name, text]) => [`ledgers/${name}`, text]);
    const drafts = units.map(({ status: _status, ...draft }) => UnitDraft.parse(draft));
    const tables = view.state.manifest.tables?.map(({ approved: _approved, ...draft }) => draft);
    const toPlace = tablesToPlace(view);
    return {
      nextAction: units.length > 0 ? "Your job: revise the split into units." : "Your job: split the work into units.",
      sections: sectionsOf({
        Authorization: [`${authorization.requester}: ${authorization.scope_statement}`],
        "The user's rules": userRules(view),
        ...evidenceRules(view),
        Drivers: driversForSplit(view),
        Tables: toPlace.lines,
        "Units that must stay": mustStay(view),
        "Units to replace by smaller ones with new ids": splitRequests(view).map(
          (t) => `${t.unit_id}: ${describeTicket(t)}`,
        ),
        "Leads to give to a unit, or to dismiss": urgentLeads(view).map(
          (l) => `${l.lead_id}: ${l.description} (${l.source_ref})`,
        ),
      }),
      readFirst: ["ledgers/goal.json", "ledgers/source-overview.md", ...Object.keys(toPlace.inputs)],
      inputs: { ...goalInput(view), ...Object.fromEntries(pages), ...toPlace.inputs },
      outputs: ["units"],
      seeds: { units: units.length > 0 ? { units: drafts, out_of_scope, tables } : undefined },
    };
  },

  async review(view, outputs) {
    const checks = [checkUnits, checkRefs, checkRevision, checkOrigins, checkWording];
    return unless(
      inFile(
        "units",
        checks.flatMap((check) => check(view, outputs.units)),
      ),
      outputs,
    );
  },

  accept(tx, { units: { units, out_of_scope, leads, tables } }) {
    const { manifest, coverage, progress } = tx.state;
    for (const { unit_id } of progress.lanes) {
      if (!units.some((unit) => unit.unit_id === unit_id)) endLane(inLane(tx, unit_id), "Its unit was split.");
    }
    const statuses = new Map(manifest.units.map(({ unit_id, status }) => [unit_id, status]));
    const rows = new Map(coverage.source_units.map((row) => [row.unit_id, row]));
    const kept = new Set(units.map(({ unit_id }) => unit_id));

    for (const lead of urgentLeads(tx)) {
      const { follow_up_unit, notes } = leads.find(({ lead_id }) => lead_id === lead.lead_id) ?? {};
      Object.assign(lead, {
        status: follow_up_unit ? "deferred" : "resolved",
        follow_up_unit: follow_up_unit ?? undefined,
        notes,
      });
    }
    for (const ticket of coverage.abstract_delta_tickets) if (!kept.has(ticket.unit_id)) ticket.status = "resolved";
    manifest.units = units.map((unit) => ({ ...unit, status: statuses.get(unit.unit_id) ?? "pending" }));
    manifest.out_of_scope = out_of_scope;
    takeOrigins(tx, tables);
    const chosen = manifest.loop_context.selected_units;
    // A chosen unit's parts take its place. An empty choice would mean every unit.
    const parts = chosen.every((id) => kept.has(id)) ? [] : [...kept].filter((id) => !statuses.has(id));
    manifest.loop_context.selected_units = [...chosen.filter((id) => kept.has(id)), ...parts];
    coverage.source_units = units.map(({ unit_id }) => rows.get(unit_id) ?? freshRow(unit_id));
    // What a replaced unit discovered is still wanted by the units that it was given to.
    const orphans = [...rows.values()].filter((row) => !kept.has(row.unit_id)).flatMap((row) => row.discovery_leads);
    coverage.source_units[0]?.discovery_leads.push(...orphans);
    sumUpCoverage(tx);
    progress.rescope = false;
    delete progress.approvals["review-scope"];
    return "done";
  },
};

function freshRow(unit_id: string): UnitCoverage {
  const lists = { evidence_refs: [], public_surface_coverage: [], discovery_leads: [], gaps: [], commits: [] };
  return { unit_id, coverage_state: "not-started", spec_version: 0, ...lists };
}

function splitRequests({ state }: Snapshot) {
  return state.coverage.abstract_delta_tickets.filter(
    ({ kind, status }) => kind === "split-required" && status === "open",
  );
}

/** The leads of high priority that no unit takes, or whose unit is about to be replaced. */
export function urgentLeads(view: Snapshot) {
  const splitting = splitRequests(view).map(({ unit_id }) => unit_id);
  const leads = view.state.coverage.source_units.flatMap((row) => row.discovery_leads);
  return leads.filter(
    ({ priority, status, follow_up_unit = "" }) =>
      priority === "high" && (status === "open" || splitting.includes(follow_up_unit)),
  );
}

/** Work has begun on them, and nobody asked for their split. */
function mustStay(view: Snapshot): string[] {
  const splitting = splitRequests(view).map(({ unit_id }) => unit_id);
  const begun = view.state.manifest.units.filter(({ status }) => status !== "pending");
  return begun.map(({ unit_id }) => unit_id).filter((id) => !splitting.includes(id));
}

function checkUnits(view: Snapshot, { units }: Decomposition): Problem[] {
  const ids = units.map(({ unit_id }) => unit_id);
  const foundations = units.filter(isFoundation);
  // A small task's only unit lays the foundation too, and goes on doing so if more units join it.
  const isFolded = workflowOf(view.state) > 1 && (units.length === 1 || mustStay(view)[0] === ids[0]);
  return [
    ...problemIf(
      foundations.length > 1 || (foundations.length === 0 && !isFolded),
      "$.units",
      `Exactly one unit is the foundation, not ${foundations.length}.`,
    ),
    ...problemIf(foundations[0]?.depends_on.length, "$.units", "The foundation comes first, so it depends on nothing."),
    ...repeatedIn(ids.map(specIdOf), "$.units"),
    ...units.flatMap(({ depends_on }, at) => {
      const later = depends_on.filter((id) => !ids.slice(0, at).includes(id));
      return problemIf(later.length, `$.units[${at}].depends_on`, `${someOf(later)} must be listed before this unit.`);
    }),
  ];
}

function checkRefs(view: Snapshot, { units, out_of_scope }: Decomposition): Problem[] {
  const refs = [
    ...new Set([...units.flatMap((unit) => unit.source_index_refs), ...out_of_scope.map(({ ref }) => ref)]),
  ];
  const { unknown, left } = refFaults(view, refs);
  const example = `${view.config.original.evidence === "screenshots" ? "visual" : "source"}-index:batch-0001`;
  return [
    ...problemIf(unknown.length, "$", `The index has no ${someOf(unknown)}. A ref looks like ${example}.`),
    ...problemIf(left.length, "$", `Some or all of ${someOf(left, 30)} is neither in a unit nor in out_of_scope.`),
  ];
}

function checkRevision(view: Snapshot, { units, leads }: Decomposition): Problem[] {
  const has = (id: string) => units.some(({ unit_id }) => unit_id === id);
  return [
    ...mustStay(view).flatMap((id) => problemIf(!has(id), "$.units", `Work on ${id} has begun, so it must stay.`)),
    ...splitRequests(view).flatMap(({ unit_id: id }) =>
      problemIf(has(id), "$.units", `Replace ${id} by smaller units.`),
    ),
    ...urgentLeads(view).flatMap(({ lead_id }) => {
      const answer = leads.find((lead) => lead.lead_id === lead_id);
      const answered = answer && (answer.follow_up_unit === null || has(answer.follow_up_unit));
      return problemIf(!answered, "$.leads", `Give ${lead_id} to one of the units, or dismiss it with null.`);
    }),
  ];
}

/** Ids and intents reach source-denied roles. The rest stays on this side, and only may not quote. */
function checkWording(view: Snapshot, decomposition: Decomposition): Problem[] {
  const slug = (text: string) =>
    text
      .replace(/([a-z])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-");
  const code = view.read(REFS.index).files.filter(({ category }) => category === "code");
  const screenshots = screenshotsOf(view);
  const stems = [...code, ...screenshots]
    .flatMap(({ path }) => [path, posix.basename(path)])
    .flatMap((name) => [name, name.replace(/\.\w+$/, "")]);
  // Screenshots are often numbered, as in 01-sign-in.png.
  const unnumbered = screenshots.map(({ path }) => posix.parse(path).name.replace(/^[\d\W_]+|[\d\W_]+$/g, ""));
  const echoes = new Set([...stems, ...unnumbered].map(slug));
  for (const name of exemptNamesOf(view)) echoes.delete(slug(name));
  const { units } = decomposition;
  return [
    ...units.flatMap(({ unit_id }, at) => {
      const echoing = unit_id !== "unit-foundation" && echoes.has(unit_id.replace(/^unit-/, ""));
      return problemIf(
        echoing,
        `$.units[${at}].unit_id`,
        "It echoes a source file. Name the behaviour instead.",
        "leak",
      );
    }),
    ...gateOf(view).problems({ units: units.map(({ unit_id, intent }) => ({ unit_id, intent })) }, "source-reading"),
    ...gateOf(view).quotations({ ...decomposition, units: units.map(({ description }) => ({ description })) }),
  ];
}
