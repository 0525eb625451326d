import type { Case, CaseSet } from "../../artifacts/cases.js";
import { inFile, type Problem, problemIf, unless } from "../../artifacts/problems.js";
import { fallsShort, LEAST_REACH, type Reach, unexplainedIn, type Widening } from "../../artifacts/reach.js";
import { specIdOf } from "../../artifacts/spec.js";
import { caseSetOf } from "../../checks/case-sets.js";
import { driverForWidening } from "../../checks/driver-briefs.js";
import { typedInputs } from "../../checks/port/port-brief.js";
import { sectionsOf } from "../../engine/question.js";
import { gateOf } from "../../engine/sight.js";
import type { Work } from "../../engine/snapshot.js";
import type { Meter } from "../../parity/reach/meter.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { someOf } from "../../support/text.js";
import { caseSetRef, reachRef } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import type { Gate } from "../../wall/gate.js";
import { groundworkOf } from "../groundwork.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { approvedSpec } from "./case-checks.js";
import { addCases } from "./case-dealing.js";
import { withPreludes } from "./preludes.js";
import { keepReach, scoredInputs, withMeter } from "./reach.js";
import { earnedNames } from "./spec-checks.js";
import { checkInputs, kindsOfInput, unbuiltNames } from "./widen-inputs.js";

const UNREACHED = "ledgers/unreached.md";
const OWN_SPEC = "ledgers/spec.json";
const MAX_FILES_LISTED = 20;
const MAX_RANGES_LISTED = 200;

interface Widened {
  set: CaseSet;
  reach: Reach;
  added: number;
}

/** The analyst hands in inputs for the lines that no case reaches. The original supplies their results. */
export const widen: SeatStep<Outputs<"widening">, Widened> = {
  role: "contaminated-source-analyst",

  async assign(work) {
    const reach = work.read(reachRef(work.unit.unit_id));
    const groundwork = groundworkOf(work);
    const short = reach.files.filter(({ unreached }) => unreached.length > 0);
    const unreached = short.map(({ path, unreached }) => `source/${path}: ${rangesOf(unreached).join(", ")}\n`);
    const explained = reach.explained.map((entry) => ({ ...entry, path: `source/${entry.path}` }));
    return {
      nextAction: `Widen the cases of this unit. ${standingOf(reach)} ${UNREACHED} lists the rest.`,
      sections: sectionsOf({
        "The unit": [work.unit.intent, `${OWN_SPEC} is its approved spec.`],
        "The files with most lines unreached": short
          .toSorted((a, b) => b.unreached.length - a.unreached.length)
          .slice(0, MAX_FILES_LISTED)
          .map(({ path, unreached, total }) => `source/${path}: ${unreached.length} of ${total}`),
        "Its inputs": driverForWidening(work) ?? kindsOfInput(work),
        "A port": typedInputs(work),
        ...groundwork.sections,
        "Not built when this unit is scored, so no input may use them. Explain the lines that serve only them": [
          unbuiltNames(work),
        ].filter(Boolean),
        "The user's rules": userRules(work),
      }),
      readFirst: [UNREACHED, OWN_SPEC, "ledgers/goal.json"],
      inputs: { ...goalInput(work), [UNREACHED]: unreached.join(""), [OWN_SPEC]: serialize(approvedSpec(work)) },
      outputs: ["widening"],
      seeds: { widening: explained.length > 0 ? { inputs: [], explained } : undefined },
    };
  },

  async review(work, { widening }) {
    const { unit_id } = work.unit;
    const set = caseSetOf(work, unit_id);
    const names = earnedNames(work, specIdOf(unit_id), approvedSpec(work)).map(({ name }) => name);
    const gate = gateOf(work).exempting(names);
    const explained = widening.explained.map((entry) => ({ ...entry, path: entry.path.replace(/^source\//, "") }));
    const listed = withPreludes(widening.inputs, widening.preludes, "$.inputs");
    if (listed.problems.length > 0) return { ok: false, problems: inFile("widening", listed.problems) };
    const { cases, problems } = await checkInputs(work, listed.drafts, gate);
    problems.push(...explanationProblems(work, explained, gate));

    return withMeter(work, async (measure) => {
      const whole = { ...(await measure([...scoredInputs(set.cases), ...cases.map(({ input }) => input)])), explained };
      if (fallsShort(whole)) problems.push(...stillUnreached(whole));
      if (problems.length > 0) return { ok: false, problems: inFile("widening", problems) };
      const before = set.cases.length;
      await addCases(work, set, cases, gate, "widened");
      const reach = { ...(await keepReachInPlay(measure, set, set.cases.slice(before), whole)), explained };
      return unless<Widened>([], { set, reach, added: set.cases.length - before });
    });
  },

  accept(tx, { set, reach, added }) {
    tx.put(caseSetRef(tx.unit.unit_id), set);
    keepReach(tx, reach, added);
    return "done";
  },
};

/** A held-out case drives no repair, so one of `fresh` that alone reaches a line is sealed instead. */
async function keepReachInPlay(measure: Meter, set: CaseSet, fresh: Case[], whole: Reach): Promise<Reach> {
  const unreachedIn = ({ files }: Reach) =>
    new Set(files.flatMap(({ path, unreached }) => unreached.map((line) => `${line} ${path}`)));
  const dealt = await measure(scoredInputs(set.cases));
  const beyondAll = unreachedIn(whole);
  let lost = [...unreachedIn(dealt)].filter((line) => !beyondAll.has(line));
  if (lost.length === 0) return dealt;
  for (const entry of fresh.filter(({ tier }) => tier === "holdout")) {
    if (lost.length === 0) break;
    const unreached = unreachedIn(await measure([entry.input]));
    const still = lost.filter((line) => unreached.has(line));
    if (still.length < lost.length) entry.tier = "sealed";
    lost = still;
  }
  return measure(scoredInputs(set.cases));
}

function explanationProblems(work: Work, explained: Widening["explained"], gate: Gate): Problem[] {
  const { files } = work.read(reachRef(work.unit.unit_id));
  return [
    ...explained.flatMap(({ path, from, to }, at) => [
      ...problemIf(
        !files.some((file) => file.path === path),
        `$.explained[${at}].path`,
        `Name a file of ${UNREACHED}.`,
      ),
      ...problemIf(from > to, `$.explained[${at}].to`, "It comes before `from`."),
    ]),
    ...gate.quotations({ explained }),
  ];
}

function stillUnreached(reach: Reach): Problem[] {
  return [
    { path: "$", message: `${standingOf(reach)} Add inputs, or explain each line that is left.` },
    ...unexplainedIn(reach).map(({ path, lines }) => ({
      path: "$.inputs",
      message: `Unreached in source/${path}: ${someOf(rangesOf(lines), MAX_RANGES_LISTED)}`,
    })),
  ];
}

function standingOf({ lines }: Reach): string {
  const { reached = 0, total = 0 } = lines ?? {};
  return `The cases reach ${reached} of the unit's ${total} lines, and at least ${Math.ceil(total * LEAST_REACH)} are needed.`;
}

/** Such as `3-5` and `9`. */
function rangesOf(lines: number[]): string[] {
  const all = new Set(lines);
  const ends = lines.filter((line) => !all.has(line + 1));
  const starts = lines.filter((line) => !all.has(line - 1));
  return starts.map((start, at) => (ends[at] === start ? `${start}` : `${start}-${ends[at]}`));
}
