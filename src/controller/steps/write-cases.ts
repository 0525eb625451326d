import type { CaseDraft, CaseInput, CaseList, CaseSet } from "../../artifacts/cases.js";
import type { Problem } from "../../artifacts/problems.js";
import { obligationRef, type SpecDraft, specIdOf } from "../../artifacts/spec.js";
import { deal } from "../../parity/deal.js";
import { caseProblem, inputOf, keyOf, namesIn } from "../../parity/drafts.js";
import { describeInput } from "../../parity/outcomes.js";
import { beside, caseSetRef, draftRef, REFS } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import type { Gate } from "../../wall/gate.js";
import { caseSetOf, earnedSoFar, nextCaseId } from "../cases/case-sets.js";
import { type Checked, confirmDrafts } from "../cases/confirming.js";
import { replaceCases } from "../cases/variants.js";
import type { Run } from "../context.js";
import { advance, giveFeedback, MAX_REDRAFTS, windBack } from "../iteration.js";
import { sectionsOf } from "../question.js";
import { inFile, type Outputs, problemIf, type SeatStep, unless } from "../seats/seat-step.js";
import { holdForPerson, workOf } from "../units.js";
import { groundwork } from "./analyse.js";
import { earnedNames } from "./spec-checks.js";

/** Fewer cannot be split into tiers that mean anything. */
const LEAST_CASES = 10;
const MAX_DISPUTES_SHOWN = 30;

type Written = { set: CaseSet; obstacle?: string } | { list: CaseList; disputes: string[] };

/** The case writer, who never sees the source, turns the approved spec into cases. The original then judges them. */
export const writeCases: SeatStep<Outputs<"cases">, Written> = {
  role: "contaminated-case-writer",

  async assign(run) {
    const work = workOf(run);
    const spec = approvedSpec(run);
    const earlier = caseSetOf(run, work.unit.unit_id).cases;
    const { gate } = run.wall;
    const listed = earlier.filter((entry) => entry.tier !== "holdout" && gate.admitsCase(entry));
    const built = groundwork(run, work).map((path) =>
      run.read(beside(path.replace(/^spec/, "clean"), "behavior-spec")),
    );
    const inputs = {
      "draft/spec.json": serialize(spec),
      ...Object.fromEntries(built.map((other) => [`draft/earlier/${other.spec_id}.json`, serialize(other)])),
      ...(listed.length > 0 && {
        "draft/earlier/cases.txt": listed.map(({ case_id, input }) => `${case_id} ${describeInput(input)}\n`).join(""),
      }),
    };
    const disputed = run.find(draftRef(work.unit.unit_id, "sanitized", "cases"));
    const wanted = Math.min(Math.max(70, 5 * spec.public_surface.length), 130);
    return {
      nextAction: nextActionFor({ disputed: disputed !== undefined, revised: earlier.length > 0, wanted }),
      sections: sectionsOf({
        "The unit": [work.unit.intent, ...kindOfCases(run)],
        "Public names to test": [testableNames(run, spec).join(", ") || "None."],
        "Where the goal has the new code differ, for goal_change": goalChanges(run),
        "For look-up": Object.keys(inputs).slice(1),
      }),
      readFirst: ["draft/spec.json"],
      inputs,
      outputs: ["cases"],
      seeds: { cases: disputed },
    };
  },

  async review(run, { cases: list }) {
    const { unit_id } = workOf(run).unit;
    const spec = approvedSpec(run);
    const set = caseSetOf(run, unit_id);
    const malformed = draftProblems(run, list, set);
    if (malformed.length > 0) return { ok: false, problems: inFile("cases", malformed) };

    const names = earnedNames(run, specIdOf(unit_id), spec).map(({ name }) => name);
    const { cases, problems, disputes } = await confirmDrafts(
      run,
      list.cases,
      new Set([...earnedSoFar(run), ...names]),
    );
    problems.push(...breadthProblems(run, list, set));
    if (problems.length > 0) return { ok: false, problems: inFile("cases", problems) };
    if (disputes.length > 0) return unless<Written>([], { list, disputes });

    set.cases = set.cases.filter(({ case_id }) => !list.retired.includes(case_id));
    set.untestable = [...set.untestable, ...list.untestable];
    await addCases(run, set, cases, run.wall.gate.exempting(names));
    return unless<Written>([], { set, obstacle: await run.original.obstacle() });
  },

  accept(run, written) {
    const { unit_id } = workOf(run).unit;
    if ("disputes" in written) {
      sendBack(run, written.list, written.disputes);
      return;
    }
    const { set, obstacle } = written;
    const tiers: Record<string, number> = {};
    for (const { tier } of set.cases) tiers[tier] = (tiers[tier] ?? 0) + 1;
    run.setAside(draftRef(unit_id, "sanitized", "cases"), `superseded/${run.task.store.journal.length}`);
    run.put(caseSetRef(unit_id), set);
    run.emit({ type: "cases.written", unit_id, tiers, obstacle });
    advance(run);
  },
};

function approvedSpec(run: Run): SpecDraft {
  return run.read(draftRef(workOf(run).unit.unit_id, "sanitized", "spec-draft"));
}

function nextActionFor({ disputed, revised, wanted }: { disputed: boolean; revised: boolean; wanted: number }): string {
  if (disputed) return "The spec was corrected after these cases were written. Submit them, then mend those that fail.";
  if (!revised) return `Write about ${wanted} cases.`;
  return "The spec was revised. Its earlier cases stand. Add up to 20 for rules that they do not test.";
}

function kindOfCases({ original: { setup } }: Run): string[] {
  if (!setup) return [];
  return [setup.command ? "It is a program: each case has `argv`." : "It is a library: each case has `call`."];
}

/** Every case tests the package's own name. */
function testableNames({ goal }: Run, spec: SpecDraft): string[] {
  return [...new Set(spec.public_surface.map(({ name }) => name))].filter((name) => !goal.public_names.includes(name));
}

function goalChanges(run: Run): string[] {
  const { add_features, remove_features } = run.read(REFS.context).goal_contract.feature_policy;
  return [...add_features, ...remove_features];
}

function coverageOf(run: Run, draft: CaseDraft): string[] {
  const specId = specIdOf(workOf(run).unit.unit_id);
  const spelt = new Set([...namesIn(inputOf(draft)), ...(draft.covers ?? []), ...run.goal.public_names]);
  const isSpelt = (name: string) => spelt.has(name) || spelt.has(name.replace(/\(\)$/, "").split(".").at(-1) ?? "");
  return approvedSpec(run)
    .public_surface.filter(({ name }) => isSpelt(name))
    .map((entry) => obligationRef(specId, entry));
}

function draftProblems(run: Run, { cases, retired }: CaseList, set: CaseSet): Problem[] {
  const changes = goalChanges(run);
  return [
    ...cases.flatMap((draft, at) => {
      const unfounded = draft.goal_change !== undefined && !changes.includes(draft.goal_change);
      const fault =
        caseProblem(draft) ?? (unfounded ? "goal_change must be one of the brief's entries, as written." : "");
      return problemIf(fault, `$.cases[${at}]`, fault);
    }),
    ...retired.flatMap((id) =>
      problemIf(!set.cases.some(({ case_id }) => case_id === id), "$.retired", `${id} is no case.`),
    ),
  ];
}

function breadthProblems(run: Run, { cases, retired, untestable }: CaseList, set: CaseSet): Problem[] {
  const spec = approvedSpec(run);
  const specId = specIdOf(workOf(run).unit.unit_id);
  const kept = set.cases.filter(({ case_id }) => !retired.includes(case_id));
  const covered = new Set([
    ...kept.flatMap(({ covers }) => covers),
    ...cases.flatMap((draft) => coverageOf(run, draft)),
  ]);
  const excused = new Set([...set.untestable, ...untestable].map(({ name }) => name));
  const needed = testableNames(run, spec).filter((name) => !excused.has(name));
  const untested = spec.public_surface.filter(
    (entry) => needed.includes(entry.name) && !covered.has(obligationRef(specId, entry)),
  );
  const count = new Set([...kept.map(({ input }) => input), ...cases.map(inputOf)].map(keyOf)).size;
  return [
    ...untested.map(({ name }) => ({
      path: "$.cases",
      message: `No case tests ${JSON.stringify(name)}. Add one, name it in a case's covers, or list it as untestable.`,
    })),
    ...problemIf(needed.length > 0 && count < LEAST_CASES, "$.cases", `Write at least ${LEAST_CASES} different cases.`),
  ];
}

/** A case that the gate stops is withheld and replaced, and its writer is not told: that would say what the source holds. */
async function addCases(run: Run, set: CaseSet, checked: Checked[], gate: Gate): Promise<void> {
  const { unit_id } = workOf(run).unit;
  const keys = new Set(set.cases.map(({ input }) => keyOf(input)));
  const fresh = checked
    .filter(({ input }) => keys.size < keys.add(keyOf(input)).size)
    .map(({ draft, ...entry }) => ({
      case_id: nextCaseId(set, unit_id),
      ...entry,
      covers: coverageOf(run, draft),
      origin: "written" as const,
    }));
  const specText = JSON.stringify(approvedSpec(run));
  const dealt = deal(fresh, run.state.manifest.seed, ({ input }) => isExampleIn(specText, input));
  const stopped = dealt.filter((entry) => entry.tier === "visible" && !gate.admitsCase(entry));
  for (const entry of stopped) entry.tier = "withheld";
  set.cases.push(...dealt);
  await replaceCases(run, { unitId: unit_id, set, lost: stopped, tier: "visible" }, gate);
}

/** Whether the spec quotes the input's main text. `specText` is JSON, and may hold that text as JSON again. */
function isExampleIn(specText: string, input: CaseInput): boolean {
  const main = "argv" in input ? input.stdin : input.calls.at(-1)?.args?.[0];
  const inner = (value: unknown) => JSON.stringify(value).slice(1, -1);
  if (typeof main !== "string" || main.length < 6) return false;
  return specText.includes(inner(main)) || specText.includes(inner(inner(main)));
}

/** The analyst mends the spec, and the next writer starts from these cases. */
function sendBack(run: Run, list: CaseList, disputes: string[]): void {
  const { iteration, unit } = workOf(run);
  const cases = list.cases.map(({ insist: _settled, ...draft }) => draft);
  run.put(draftRef(unit.unit_id, "sanitized", "cases"), { ...list, cases });
  giveFeedback(run, "analyse", ...disputes.slice(0, MAX_DISPUTES_SHOWN));
  windBack(run, "analyse");
  if (++iteration.redrafts < MAX_REDRAFTS) return;
  const message = `After ${iteration.redrafts} drafts, the spec of ${unit.unit_id} still disagrees with the original.`;
  holdForPerson(run, "spec-delta-required", [message, ...disputes.slice(0, 5)].join("\n"));
}
