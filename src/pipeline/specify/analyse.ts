import { numbered } from "../../artifacts/common.js";
import type { Problem } from "../../artifacts/problems.js";
import type { Analysis } from "../../artifacts/reviews.js";
import { CLAIM_LISTS, claimsOf, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { portSection } from "../../checks/briefing.js";
import { sectionsOf } from "../../engine/question.js";
import { advance } from "../../engine/rounds.js";
import { isFoundation } from "../../engine/schedule.js";
import type { Run } from "../../engine/snapshot.js";
import { describeTicket, leadsFor, openTickets, type Work, workOf } from "../../engine/units.js";
import { evidenceLines, evidenceRules, outline, screenshotsOf } from "../../seats/evidence.js";
import { inFile, type Outputs, problemIf, repeatedIn, type SeatStep, unless } from "../../seats/seat-step.js";
import { mountPath } from "../../source/files.js";
import { Multimap } from "../../source/graph.js";
import { filesOfRefs, segmentsOfRefs } from "../../source/refs.js";
import { draftRef, REFS } from "../../task/layout.js";
import { groundworkOf } from "../groundwork.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { urgentLeads } from "../scope/decompose.js";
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

/** The analyst describes what one unit of the original does. */
export const analyse: SeatStep<Outputs<"spec-draft" | "analysis">> = {
  role: "contaminated-source-analyst",

  async assign(run) {
    const work = workOf(run);
    const { unit } = work;
    const { manifest } = run.state;
    const specId = specIdOf(unit.unit_id);
    const earlier = run.find(draftRef(unit.unit_id, "analysed", "spec-draft"));
    const { evidence } = run.config.original;
    const source = evidence === "source" ? sourceLines(run, work) : evidenceLines(run, unit);
    const listed = leadingLines(source);
    const unlisted = source.length - listed.length;
    const groundwork = groundworkOf(run);
    return {
      nextAction: `${earlier ? "Revise" : "Write"} the spec ${specId}, for this ${unit.unit_kind} unit.`,
      sections: sectionsOf({
        "The unit": [unit.intent, unit.description],
        "Its source": [
          ...listed,
          ...(unlisted > 0 ? [`And ${unlisted} more. ${SOURCE_LIST} lists them all.`] : []),
          ...ALSO_MOUNTED[evidence],
        ],
        ...evidenceRules(run),
        "What such a spec covers": outline(isFoundation(unit) ? "foundation" : unit.spec_outline),
        "How the port will be compared with the original": portSection(run),
        "Obligation refs": [`Each public_surface entry is the obligation public_surface:${specId}:<kind>:<name>.`],
        ...groundwork.sections,
        "Other units": neighbours(run, work).map(({ unit_id, intent }) => `${unit_id}: ${intent}`),
        "Leads from other units": leadsFor(run, unit.unit_id).map(({ description }) => description),
        "Tickets to meet in the spec": openTickets(run, unit.unit_id).map(describeTicket),
        "The user's rules": [manifest.authorization.evidence_handling, ...userRules(run)],
        Goal: [`SHA-256 ${manifest.preflight_goal_sha256}`],
      }),
      readFirst: ["ledgers/goal.json", ...groundwork.readFirst],
      inputs: { ...goalInput(run), ...(unlisted > 0 && { [SOURCE_LIST]: `${source.join("\n")}\n` }) },
      outputs: ["spec-draft", "analysis"],
      seeds: { "spec-draft": earlier, analysis: run.find(draftRef(unit.unit_id, "analysed", "analysis")) },
    };
  },

  async review(run, outputs) {
    const { "spec-draft": spec, analysis } = outputs;
    const specId = specIdOf(workOf(run).unit.unit_id);
    const problems = [
      ...inFile("spec-draft", [
        ...specProblems(run, specId, spec, "source-reading"),
        ...citationProblems(spec, analysis),
      ]),
      ...inFile("analysis", [...analysisProblems(run, spec, analysis), ...run.wall.gate.quotations(analysis)]),
    ];
    return unless(problems, outputs);
  },

  accept(run, { "spec-draft": spec, analysis }) {
    const { unit, covered } = workOf(run);
    const { unit_id } = unit;
    run.put(draftRef(unit_id, "analysed", "spec-draft"), spec);
    run.put(draftRef(unit_id, "analysed", "analysis"), { ...analysis, discovery_leads: [] });

    const hashes = sourceHashes(run);
    const entries = analysis.evidence.map((entry) => ({
      ...entry,
      evidence_id: evidenceId(unit_id, entry.evidence_id),
      source_unit_ref: unit_id,
      source_hash: hashes.get(fileOf(entry.evidence_location_ref)),
    }));
    const others = run.read(REFS.evidence).entries.filter((entry) => entry.source_unit_ref !== unit_id);
    run.put(REFS.evidence, { entries: [...others, ...entries] });
    covered.evidence_refs = entries.map(({ evidence_id }) => `evidence-ledger:${evidence_id}`);

    for (const lead of leadsFor(run, unit_id)) lead.status = "resolved";
    let leads = run.state.coverage.source_units.reduce((sum, row) => sum + row.discovery_leads.length, 0);
    for (const lead of analysis.discovery_leads) {
      covered.discovery_leads.push({
        ...lead,
        lead_id: numbered("lead", ++leads),
        status: lead.follow_up_unit ? "deferred" : "open",
      });
    }
    // An urgent lead that no unit takes holds back the handoff until the manager has placed it.
    run.state.progress.rescope ||= urgentLeads(run).length > 0;
    advance(run);
  },
};

export function evidenceId(unitId: string, localId: string): string {
  return `${unitId}.${localId}`;
}

function neighbours({ state }: Run, { unit }: Work) {
  const { units } = state.manifest;
  const from = Math.max(0, units.indexOf(unit) - MAX_LISTED / 2);
  return units.slice(from, from + MAX_LISTED).filter((other) => other !== unit);
}

function sourceLines(run: Run, { unit }: Work): string[] {
  const index = run.read(REFS.index);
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
  run: Run,
  spec: SpecDraft,
  { evidence, discovery_leads, doubtful_passages }: Analysis,
): Problem[] {
  const hashes = sourceHashes(run);
  const others = run.state.manifest.units.filter((unit) => unit !== workOf(run).unit).map(({ unit_id }) => unit_id);
  const ids = [...claimsOf(spec).map((claim) => claim.claim_id), ...spec.test_scenarios.map((s) => s.scenario_id)];
  return [
    ...repeatedIn(
      evidence.map(({ evidence_id }) => evidence_id),
      "$.evidence",
    ),
    ...evidence.flatMap(({ evidence_type, evidence_location_ref: place }, at) => {
      const lost = evidence_type === "source-observation" && !hashes.has(fileOf(place));
      return problemIf(lost, `$.evidence[${at}].evidence_location_ref`, HOW_TO_CITE[run.config.original.evidence]);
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

function sourceHashes(run: Run): Map<string, string> {
  const index = run.read(REFS.index);
  const files = [...index.files, ...screenshotsOf(run)];
  return new Map(files.map((file) => [`source/${mountPath(index, file)}`.normalize(), file.sha256]));
}

/** An accented letter has two spellings, and a model may not use the one on the disk. */
function fileOf(location: string): string {
  return location.normalize().replace(/[:#]L?\d[\dL,\s-]*$/, "");
}
