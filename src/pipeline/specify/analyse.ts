import { inFile, type Problem, problemIf, repeatedIn, unless } from "../../artifacts/problems.js";
import type { Analysis } from "../../artifacts/reviews.js";
import { CLAIM_LISTS, claimsOf, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { portSection, strictSection, surfaceBriefing } from "../../checks/briefing.js";
import { driverForAnalyst } from "../../checks/driver-briefs.js";
import { draftDriver, driverPath, writesDriver } from "../../checks/drivers.js";
import { unmentionedBy } from "../../checks/surface.js";
import { isFoundation } from "../../engine/graph.js";
import { sectionsOf } from "../../engine/question.js";
import { gateOf } from "../../engine/sight.js";
import type { Snapshot, Work } from "../../engine/snapshot.js";
import { transcriptOf } from "../../engine/spending.js";
import { describeTicket, leadsFor, openTickets } from "../../engine/tickets.js";
import { idFor } from "../../engine/units.js";
import { evidenceLines, evidenceRules, outline, screenshotsOf } from "../../seats/evidence.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { lastSessionOf } from "../../seats/sessions.js";
import { mountPath } from "../../source/files.js";
import { Multimap } from "../../source/graph.js";
import { filesOfRefs, segmentsOfRefs } from "../../source/refs.js";
import { someOf } from "../../support/text.js";
import { draftRef, driverRef, REFS } from "../../task/layout.js";
import { groundworkOf, laysFoundationToo } from "../groundwork.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { urgentLeads } from "../scope/decompose.js";
import { tablesForAnalyst } from "../table-briefs.js";
import { driverProblems } from "./driver-checks.js";
import { specProblems } from "./spec-checks.js";

const MAX_LISTED = 40;
const MAX_SOURCE_LIST_CHARS = 12_000;
const SOURCE_LIST = "ledgers/unit-source.md";
const ALSO_MOUNTED = {
  source: ["source/ also holds what these import, and the tests and docs that cover them."],
  screenshots: ["source/ also holds the screenshots of the other units."],
  "black-box": [],
};
const HOW_TO_CITE = {
  source: "Name one file of source/, as in source/a/b.js:10-24.",
  screenshots: "Name one screenshot of source/, as in source/first.png.",
  "black-box": "No file of a black box is read. What a probe showed is a runtime-observation.",
};

type Handed = Outputs<"spec-draft" | "analysis">;

/** The analyst describes what one unit of the original does. */
export const analyse: SeatStep<Handed, Handed & { driver?: string }> = {
  role: "contaminated-source-analyst",

  async assign(work) {
    const { unit } = work;
    const { manifest } = work.state;
    const specId = specIdOf(unit.unit_id);
    const earlier = work.find(draftRef(unit.unit_id, "analysed", "spec-draft"));
    const { evidence } = work.config.original;
    const source = evidence === "source" ? sourceLines(work, work) : evidenceLines(work, unit);
    const listed = leadingLines(source);
    const unlisted = source.length - listed.length;
    const groundwork = groundworkOf(work);
    const surface = surfaceBriefing(work);
    const driver = writesDriver(work) ? work.find(driverRef(unit.unit_id)) : undefined;
    return {
      nextAction: `${earlier ? "Revise" : "Write"} the spec ${specId}, for this ${unit.unit_kind} unit.`,
      sections: sectionsOf({
        "The unit": [unit.intent, unit.description],
        "Its source": [
          ...listed,
          ...(unlisted > 0 ? [`And ${unlisted} more. ${SOURCE_LIST} lists them all.`] : []),
          ...ALSO_MOUNTED[evidence],
        ],
        ...evidenceRules(work),
        "What such a spec covers": outline(isFoundation(unit) ? "foundation" : unit.spec_outline),
        "It is the only unit, so it covers the package's shape too, in a few claims": laysFoundationToo(work)
          ? outline("foundation")
          : [],
        Tables: tablesForAnalyst(work),
        "Its public surface": surface.lines,
        "How the port will be compared with the original": portSection(work),
        "How the new code will be compared with the original": strictSection(work),
        "The driver": driverForAnalyst(work),
        "Obligation refs": [`Each public_surface entry is the obligation public_surface:${specId}:<kind>:<name>.`],
        ...groundwork.sections,
        "Other units": neighbours(work, work).map(({ unit_id, intent }) => `${unit_id}: ${intent}`),
        "Leads from other units": leadsFor(work, unit.unit_id).map(({ description }) => description),
        "Tickets to meet in the spec": openTickets(work, unit.unit_id).map(describeTicket),
        "Open questions of the earlier draft. Try anew to settle each: one that stays open will stop the run for a person":
          earlier?.open_questions ?? [],
        "The user's rules": [manifest.authorization.evidence_handling, ...userRules(work)],
        Goal: [`SHA-256 ${manifest.preflight_goal_sha256}`],
      }),
      readFirst: ["ledgers/goal.json", ...Object.keys(surface.inputs), ...groundwork.readFirst],
      inputs: {
        ...goalInput(work),
        ...surface.inputs,
        ...(unlisted > 0 && { [SOURCE_LIST]: `${source.join("\n")}\n` }),
      },
      outputs: ["spec-draft", "analysis"],
      begun: driver && { [driverPath(work)]: driver.source },
      seeds: { "spec-draft": earlier, analysis: work.find(draftRef(unit.unit_id, "analysed", "analysis")) },
    };
  },

  async review(work, outputs) {
    const { "spec-draft": spec, analysis } = outputs;
    const specId = specIdOf(work.unit.unit_id);
    const driver = draftDriver(work);
    const problems = [
      ...(await driverProblems(work, spec, driver)),
      ...inFile("spec-draft", [
        ...specProblems(work, specId, spec, "source-reading"),
        ...citationProblems(spec, analysis),
        ...omissions(work, spec),
      ]),
      ...inFile("analysis", [...analysisProblems(work, spec, analysis), ...gateOf(work).quotations(analysis)]),
    ];
    return unless(problems, { ...outputs, driver });
  },

  accept(tx, { "spec-draft": spec, analysis, driver }) {
    const { unit, covered } = tx;
    const { unit_id } = unit;
    tx.put(draftRef(unit_id, "analysed", "spec-draft"), spec);
    tx.put(draftRef(unit_id, "analysed", "analysis"), { ...analysis, discovery_leads: [] });

    if (driver) tx.put(driverRef(unit_id), { source: driver });

    const hashes = sourceHashes(tx);
    const entries = analysis.evidence.map((entry) => ({
      ...entry,
      evidence_id: evidenceId(unit_id, entry.evidence_id),
      source_unit_ref: unit_id,
      source_hash: hashes.get(fileOf(entry.evidence_location_ref)),
    }));
    const others = tx.read(REFS.evidence).entries.filter((entry) => entry.source_unit_ref !== unit_id);
    tx.put(REFS.evidence, { entries: [...others, ...entries] });
    covered.evidence_refs = entries.map(({ evidence_id }) => `evidence-ledger:${evidence_id}`);

    // One that came while the session was open is still unread.
    const { brief } = transcriptOf(tx.task, lastSessionOf(tx, "analyse")).start;
    for (const lead of leadsFor(tx, unit_id)) if (brief.includes(lead.description)) lead.status = "resolved";
    let leads = tx.state.coverage.source_units.reduce((sum, row) => sum + row.discovery_leads.length, 0);
    for (const lead of analysis.discovery_leads) {
      covered.discovery_leads.push({
        ...lead,
        lead_id: idFor(tx, "lead", unit_id, { own: covered.discovery_leads.length + 1, all: ++leads }),
        status: lead.follow_up_unit ? "deferred" : "open",
      });
    }
    // An urgent lead that no unit takes holds back the handoff until the manager has placed it.
    tx.state.progress.rescope ||= urgentLeads(tx).length > 0;
    return "done";
  },
};

export function evidenceId(unitId: string, localId: string): string {
  return `${unitId}.${localId}`;
}

function neighbours({ state }: Snapshot, { unit }: Work) {
  const { units } = state.manifest;
  const from = Math.max(0, units.indexOf(unit) - MAX_LISTED / 2);
  return units.slice(from, from + MAX_LISTED).filter((other) => other !== unit);
}

function sourceLines(view: Snapshot, { unit }: Work): string[] {
  const index = view.read(REFS.index);
  const spans = new Multimap<string, { start: number; end: number }>();
  for (const { file_id, start_line: start, end_line: end } of segmentsOfRefs(index, unit.source_index_refs)) {
    const last = spans.get(file_id).at(-1);
    if (last && last.end >= start - 1) last.end = end;
    else spans.add(file_id, { start, end });
  }
  return filesOfRefs(index, unit.source_index_refs).map((file) => {
    const parts = spans.get(file.file_id).map(({ start, end }) => `, yours: ${start}-${end}`);
    return `source/${mountPath(index, file)} (${file.category}, ${file.metrics.lines} lines${parts.join("")})`;
  });
}

function leadingLines(lines: string[]): string[] {
  let room = MAX_SOURCE_LIST_CHARS;
  return lines.filter((line) => {
    room -= line.length;
    return room >= 0;
  });
}

function omissions(work: Work, spec: SpecDraft): Problem[] {
  const left = unmentionedBy(work, work.unit, spec);
  const message = `Users can reach these, and the spec does not name them: ${someOf(left, 80)}. Say what each does, or in non_goals why the goal leaves it out.`;
  return problemIf(left.length, "$", message);
}

function citationProblems(spec: SpecDraft, { evidence }: Analysis): Problem[] {
  const known = new Set(evidence.map(({ evidence_id }) => evidence_id));
  return CLAIM_LISTS.flatMap((list) =>
    spec[list].flatMap(({ evidence_refs, evidence_status }, at) => {
      const path = `$.${list}[${at}].evidence_refs`;
      return [
        ...problemIf(
          evidence_refs.length === 0 && evidence_status !== "unknown",
          path,
          "Cite at least one evidence_id.",
        ),
        ...evidence_refs.flatMap((ref) =>
          problemIf(!known.has(ref), path, `"${ref}" is no evidence_id of out/analysis.json.`),
        ),
      ];
    }),
  );
}

function analysisProblems(
  work: Work,
  spec: SpecDraft,
  { evidence, discovery_leads, doubtful_passages }: Analysis,
): Problem[] {
  const hashes = sourceHashes(work);
  const others = work.state.manifest.units.filter((unit) => unit !== work.unit).map(({ unit_id }) => unit_id);
  const ids = [...claimsOf(spec).map((claim) => claim.claim_id), ...spec.test_scenarios.map((s) => s.scenario_id)];
  return [
    ...repeatedIn(
      evidence.map(({ evidence_id }) => evidence_id),
      "$.evidence",
    ),
    ...evidence.flatMap(({ evidence_type, evidence_location_ref: place }, at) => {
      const lost = evidence_type === "source-observation" && !hashes.has(fileOf(place));
      return problemIf(lost, `$.evidence[${at}].evidence_location_ref`, HOW_TO_CITE[work.config.original.evidence]);
    }),
    ...discovery_leads.flatMap(({ follow_up_unit: id }, at) =>
      problemIf(
        id && !others.includes(id),
        `$.discovery_leads[${at}].follow_up_unit`,
        "Name another unit, or leave it out.",
      ),
    ),
    ...doubtful_passages.flatMap(({ ref }, at) =>
      problemIf(!ids.includes(ref), `$.doubtful_passages[${at}].ref`, "Name a claim id or a scenario id."),
    ),
  ];
}

function sourceHashes(view: Snapshot): Map<string, string> {
  const index = view.read(REFS.index);
  const files = [...index.files, ...screenshotsOf(view)];
  return new Map(files.map((file) => [`source/${mountPath(index, file)}`.normalize(), file.sha256]));
}

/** An accented letter has two spellings, and a model may not use the one on the disk. */
function fileOf(location: string): string {
  return location.normalize().replace(/[:#]L?\d[\dL,\s-]*$/, "");
}
