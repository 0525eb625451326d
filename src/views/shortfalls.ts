import type { CaseSet } from "../artifacts/cases.js";
import { type Examination, MOST_SLOWDOWN, type Speed } from "../artifacts/examination.js";
import { isSpecOnly } from "../artifacts/goal.js";
import type { UnitCoverage } from "../artifacts/ledgers.js";
import type { Parity, Tally } from "../artifacts/parity.js";
import type { Lines, Reach } from "../artifacts/reach.js";
import type { Kind } from "../artifacts/registry.js";
import { isFoundation } from "../engine/graph.js";
import { unlessDamaged } from "../engine/peek.js";
import { isThorough, type State } from "../engine/snapshot.js";
import { loosenessOf } from "../parity/mapping/agreement.js";
import { overallReach, withSharedLines } from "../parity/reach/overall.js";
import { tallyWords } from "../parity/tally.js";
import { plural, someOf } from "../support/text.js";
import { caseSetRef, REFS, type Ref, reachRef } from "../task/layout.js";
import type { Task } from "../task/task.js";

export interface Shortfall {
  kind: "missing" | "unspecified" | "unreached" | "untestable" | "failing" | "slow" | "unchecked";
  message: string;
}

/** What is known of the finished code beyond its score on cases. Each figure is null where it was not measured. */
export interface Fitness {
  missing: string[] | null;
  reach: { lines: Lines; units: (Reach & { unit_id: string })[] } | null;
  exam: { repair: Tally; held_out: Tally | null; set_apart: number } | null;
  speed: Speed | null;
  /** For a port with call cases: what its mapping lets pass. */
  looseness?: string[];
  /** Where the goal has a rule to judge by: how many written cases print its verdict, and so are not compared. */
  judged?: { cases: number; written: number };
  /** Every way in which a swap of the library may go wrong, as far as the run knows. */
  shortfalls: Shortfall[];
}

const EARLIER_WORKFLOW =
  "This task keeps an earlier workflow, which measures neither reach nor missing names. `cleanroom parity` does.";
const NOT_GRADED = "The package as it ships has not had its last examination, which comes when all work is done.";

/** It takes no lock, and leaves out what cannot be read. */
export function fitnessOf({ store }: Task, state: State | undefined): Fitness {
  const peek = <K extends Kind>(ref: Ref<K>) => unlessDamaged(() => store.peek(ref));
  const rows = state?.coverage.source_units.filter((row) => row.assurance && row.assurance !== "spec-only") ?? [];
  const behaviours = rows.filter(({ unit_id }) =>
    state?.manifest.units.some((u) => u.unit_id === unit_id && !isFoundation(u)),
  );
  const units = behaviours.flatMap(({ unit_id }) => {
    const reach = peek(reachRef(unit_id));
    return reach ? { unit_id, ...reach } : [];
  });
  const [examination, goal] = [peek(REFS.examination), peek(REFS.goal)];
  const { failures: _shown, ...exam } = examination?.exam ?? {};
  const mapping = peek(REFS.skeleton)?.mapping;
  const hasCalls = ({ unit_id }: UnitCoverage) =>
    peek(caseSetRef(unit_id))?.cases.some(({ input }) => "calls" in input);
  const sets =
    state?.coverage.source_units.flatMap(
      ({ unit_id }) => (goal?.parity_policy.judge && peek(caseSetRef(unit_id))) || [],
    ) ?? [];
  const written = sets
    .flatMap(({ cases }) => cases)
    .filter(({ origin, tier }) => origin === "written" && tier !== "spent");
  const blind = sets.find(({ hollow_obstacle }) => hollow_obstacle)?.hollow_obstacle;
  return {
    ...(written.length > 0 && {
      judged: { cases: written.filter(({ judged }) => judged).length, written: written.length },
    }),
    ...(mapping && behaviours.some(hasCalls) && { looseness: loosenessOf(mapping) }),
    missing: examination?.missing ?? null,
    reach: units.some(({ lines }) => lines) ? { lines: overallReach(units), units } : null,
    exam: "repair" in exam ? exam : null,
    speed: examination?.speed ?? null,
    shortfalls: [
      ...ofPackage(examination),
      ...ofScores(peek(REFS.parity)),
      ...units.flatMap((unit) => ofReach(withSharedLines(unit, units))),
      ...behaviours.flatMap((row) => ofCases(row, peek(caseSetRef(row.unit_id)))),
      ...shortfall(
        blind,
        "unchecked",
        `It is not known which inputs rest on trained tables, so all are compared. ${blind}`,
      ),
      ...shortfall(state && rows.length > 0 && !isThorough(state), "unchecked", EARLIER_WORKFLOW),
      ...shortfall(state && goal && !isSpecOnly(goal) && awaitsGrade(state), "unchecked", NOT_GRADED),
    ],
  };
}

/** The figures, to stand beside the score. */
export function fitnessLines({ missing, reach, exam, speed, looseness, judged }: Fitness): string[] {
  const held = exam?.held_out ? `held out ${tallyWords(exam.held_out)} · ` : "";
  return [
    ...(judged
      ? [`judged by the goal's rule, not compared: ${judged.cases} of ${plural(judged.written, "written case")}`]
      : []),
    ...(exam ? [`exam: ${held}for repair ${tallyWords(exam.repair)} · ${exam.set_apart} set apart`] : []),
    ...(reach ? [`reach: ${lineWords(reach.lines)} of the original's lines`] : []),
    ...(missing ? [`missing: ${missing.length > 0 ? missing.length : "nothing"}`] : []),
    ...(speed ? [`time: ${speed.ratio.toFixed(2)} times the original's`] : []),
    ...(looseness ? [`by the port's mapping: ${looseness.join("; ")}`] : []),
  ];
}

function awaitsGrade(state: State): boolean {
  return isThorough(state) && state.progress.iterations > 0 && state.progress.examination !== "graded";
}

function ofPackage(examination: Examination | undefined): Shortfall[] {
  if (!examination) return [];
  const { missing, unspecified, lacking = [], unchecked, speed, exam } = examination;
  const ratio = speed?.ratio ?? 0;
  return [
    ...shortfall(missing?.length, "missing", `In the installed package, ${someOf(missing ?? [], 5, "; ")}.`),
    ...lacking.flatMap((part) => shortfall(true, "missing", `The port lacks ${part}.`)),
    ...shortfall(unspecified.length, "unspecified", `No spec describes ${someOf(unspecified)}.`),
    ...failing(exam?.held_out, "held-out tests of the original"),
    ...failing(exam?.repair, "tests of the original that drove repair"),
    ...shortfall(
      ratio > MOST_SLOWDOWN,
      "slow",
      `The new code takes ${ratio.toFixed(1)} times as long as the original.`,
    ),
    ...unchecked.flatMap((message) => shortfall(true, "unchecked", message)),
  ];
}

function ofScores(parity: Parity | undefined): Shortfall[] {
  return [
    ...failing(parity?.visible, "visible cases"),
    ...failing(parity?.sealed, "sealed cases"),
    ...failing(parity?.fuzz, "fuzzed inputs"),
    ...failing(parity?.holdout, "held-out inputs"),
  ];
}

function ofReach({ unit_id, lines, obstacle, files, explained }: Reach & { unit_id: string }): Shortfall[] {
  if (!lines) return shortfall(true, "unchecked", `The reach of ${unit_id} was not measured. ${obstacle ?? ""}`.trim());
  const isExplained = (path: string, line: number) =>
    explained.some((one) => one.path === path && one.from <= line && line <= one.to);
  const excused = files.flatMap(({ path, unreached }) => unreached.filter((line) => isExplained(path, line))).length;
  const left = lines.total - lines.reached;
  const message = `The cases of ${unit_id} leave ${left} of its ${plural(lines.total, "line")} in the original unreached${excused > 0 ? `; a model explains ${excused}` : ""}.`;
  return shortfall(left, "unreached", message);
}

function ofCases({ unit_id, assurance }: UnitCoverage, set: CaseSet | undefined): Shortfall[] {
  const names = [...new Set(set?.untestable.map(({ name }) => name))];
  return [
    ...shortfall(names.length, "untestable", `A model marked as untestable, in ${unit_id}: ${someOf(names)}.`),
    ...shortfall(
      assurance === "self-tested",
      "unchecked",
      `${unit_id} was not compared with the original on any case.`,
    ),
  ];
}

function failing(tally: Tally | null | undefined, what: string): Shortfall[] {
  const failed = tally ? tally.total - tally.passed : 0;
  return shortfall(failed, "failing", `The new code fails ${failed} of ${tally?.total} ${what}.`);
}

function shortfall(holds: unknown, kind: Shortfall["kind"], message: string): Shortfall[] {
  return holds ? [{ kind, message }] : [];
}

function lineWords({ reached, total }: Lines): string {
  return tallyWords({ passed: reached, total });
}
