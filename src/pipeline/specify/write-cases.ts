import type { CaseList, CaseSet } from "../../artifacts/cases.js";
import { inFile, unless } from "../../artifacts/problems.js";
import { specIdOf } from "../../artifacts/spec.js";
import { scriptObstacle } from "../../checks/case-kinds.js";
import { caseSetOf, isOfCorpus } from "../../checks/case-sets.js";
import { compiledForWriter, declarationsInput } from "../../checks/compiled-briefs.js";
import { confirmDrafts, stillTrue } from "../../checks/confirming.js";
import { driverForWriter } from "../../checks/driver-briefs.js";
import { usesDrivers } from "../../checks/drivers.js";
import { typedInputs } from "../../checks/port/port-brief.js";
import { caseLines } from "../../checks/service.js";
import { crossingSurface } from "../../checks/surface.js";
import { sectionsOf } from "../../engine/question.js";
import { giveFeedback, MAX_REDRAFTS, windBack } from "../../engine/rounds.js";
import { exemptNamesOf, gateOf } from "../../engine/sight.js";
import type { LaneTransaction, Snapshot } from "../../engine/snapshot.js";
import { holdForPerson } from "../../engine/units.js";
import { describeInput } from "../../parity/outcomes.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { caseSetRef, draftRef } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import { groundworkOf } from "../groundwork.js";
import { approvedSpec, breadthProblems, draftProblems, goalChanges, testableNames } from "./case-checks.js";
import { addCases } from "./case-dealing.js";
import { corpusForWriter, corpusScriptProblems } from "./corpus-scripts.js";
import { idleDriver } from "./driver-checks.js";
import { withPreludes } from "./preludes.js";
import { earnedNames } from "./spec-checks.js";

const MAX_DISPUTES_SHOWN = 30;

type Written = { set: CaseSet; obstacle?: string } | { list: CaseList; disputes: string[] };

/** The case writer, who never sees the source, turns the approved spec into cases. The original then judges them. */
export const writeCases: SeatStep<Outputs<"cases">, Written> = {
  role: "contaminated-case-writer",

  async assign(work) {
    const spec = approvedSpec(work);
    const earlier = caseSetOf(work, work.unit.unit_id).cases;
    const gate = gateOf(work);
    const listed = earlier.filter((entry) => entry.tier !== "holdout" && !isOfCorpus(entry) && gate.admitsCase(entry));
    const built = groundworkOf(work).specs;
    const inputs = {
      "draft/spec.json": serialize(spec),
      ...Object.fromEntries(built.map((other) => [`draft/earlier/${other.spec_id}.json`, serialize(other)])),
      ...(listed.length > 0 && {
        "draft/earlier/cases.txt": listed.map(({ case_id, input }) => `${case_id} ${describeInput(input)}\n`).join(""),
      }),
    };
    const surface = crossingSurface(work, work.unit, gate);
    const declarations = {
      ...declarationsInput(work, "draft"),
      ...(surface.length > 0 && { "draft/import-paths.txt": `${surface.join("\n")}\n` }),
    };
    const disputed = work.find(draftRef(work.unit.unit_id, "sanitized", "cases"));
    const wanted = Math.min(Math.max(70, 5 * spec.public_surface.length), 130);
    const action = nextActionFor({ disputed: disputed !== undefined, revised: earlier.length > 0, wanted });
    const realFiles = caseSetOf(work, work.unit.unit_id).corpus_scripts ? [] : corpusForWriter(work);
    return {
      nextAction: realFiles.length > 0 ? `${action} Add scripts for the real files that this unit reads.` : action,
      sections: sectionsOf({
        "The unit": [work.unit.intent, ...(driverForWriter(work) ?? compiledForWriter(work) ?? kindOfCases(work))],
        "A port": typedInputs(work),
        "Real files": realFiles,
        "Public names to test": [testableNames(work, spec).join(", ") || "None."],
        "Where the goal has the new code differ, for goal_change": goalChanges(work),
        "To search, only where the spec leans on them": Object.keys(inputs).slice(1),
      }),
      readFirst: ["draft/spec.json", ...Object.keys(declarations)],
      inputs: { ...inputs, ...declarations },
      outputs: ["cases"],
      seeds: { cases: disputed },
    };
  },

  async review(work, { cases: written }) {
    const { unit_id } = work.unit;
    const spec = approvedSpec(work);
    const set = caseSetOf(work, unit_id);
    const whole = withPreludes(written.cases, written.preludes, "$.cases");
    const list = { ...written, cases: whole.drafts };
    const readers = withPreludes(written.corpus_scripts ?? [], written.preludes, "$.corpus_scripts");
    const unjoined = [...whole.problems, ...readers.problems];
    const malformed = unjoined.length > 0 ? unjoined : draftProblems(work, list, set);
    if (malformed.length > 0) return { ok: false, problems: inFile("cases", malformed) };

    const names = earnedNames(work, specIdOf(unit_id), spec).map(({ name }) => name);
    const { cases, problems, disputes } = await confirmDrafts(
      work,
      list.cases,
      new Set([...exemptNamesOf(work), ...names]),
    );
    problems.push(...breadthProblems(work, list, set), ...(await corpusScriptProblems(work, readers.drafts)));
    if (problems.length > 0) return { ok: false, problems: inFile("cases", problems) };
    disputes.push(...(await idleDriver(work, cases)));
    if (disputes.length > 0) return unless<Written>([], { list: written, disputes });

    set.cases = await stillTrue(
      work,
      set.cases.filter(({ case_id }) => !list.retired.includes(case_id)),
    );
    set.untestable = [...set.untestable, ...list.untestable];
    if (readers.drafts.length > 0) set.corpus_scripts = readers.drafts;
    set.hollow_obstacle = await work.original.hollowObstacle();
    await addCases(work, set, cases, gateOf(work).exempting(names));
    return unless<Written>([], { set, obstacle: await work.original.obstacle() });
  },

  accept(tx, written) {
    const { unit_id } = tx.unit;
    if ("disputes" in written) return returnSpec(tx, written.list, written.disputes);
    const { set, obstacle } = written;
    const tiers: Record<string, number> = {};
    for (const { tier } of set.cases) tiers[tier] = (tiers[tier] ?? 0) + 1;
    tx.setAside(draftRef(unit_id, "sanitized", "cases"), `superseded/${tx.task.store.journal.length}`);
    tx.put(caseSetRef(unit_id), set);
    tx.emit({ type: "cases.written", unit_id, tiers, obstacle, ...(usesDrivers(tx) && { driven: true }) });
    return "done";
  },
};

function nextActionFor({ disputed, revised, wanted }: { disputed: boolean; revised: boolean; wanted: number }): string {
  if (disputed) return "The spec was corrected after these cases were written. Submit them, then mend those that fail.";
  if (!revised) return `Write about ${wanted} cases.`;
  return "The spec was revised. Its earlier cases stand. Add up to 20 for rules that they do not test.";
}

function kindOfCases(view: Snapshot): string[] {
  const { setup } = view.original;
  if (!setup) return [];
  if (view.config.original.service) return caseLines(view.config.original.service);
  if (!scriptObstacle(view)) {
    return [
      `It is a ${setup.language} library: each case has \`call\`, or a \`script\` in that language. Write a script ` +
        "for callbacks, streams, subclasses, state, the package's command, and any result that is a tree of objects.",
    ];
  }
  return [setup.command ? "It is a program: each case has `argv`." : "It is a library: each case has `call`."];
}

/** The analyst mends the spec, and the next writer starts from these cases. */
function returnSpec(tx: LaneTransaction, list: CaseList, disputes: string[]): "back" {
  const { lane, unit } = tx;
  const cases = list.cases.map(({ insist: _settled, ...draft }) => draft);
  tx.put(draftRef(unit.unit_id, "sanitized", "cases"), { ...list, cases });
  giveFeedback(tx, "analyse", ...disputes.slice(0, MAX_DISPUTES_SHOWN));
  windBack(tx, "analyse");
  if (++lane.redrafts < MAX_REDRAFTS) return "back";
  const message = `After ${lane.redrafts} drafts, the spec of ${unit.unit_id} still disagrees with the original.`;
  holdForPerson(tx, "spec-delta-required", [message, ...disputes.slice(0, 5)].join("\n"));
  return "back";
}
