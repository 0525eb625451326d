import { readFileSync } from "node:fs";
import type { SkeletonDraft } from "../artifacts/plan.js";
import type { Problem } from "../artifacts/problems.js";
import type { CoverageVerdict } from "../artifacts/reviews.js";
import type { Run } from "../engine/snapshot.js";
import { inSpecMount, specOf, workOf } from "../engine/units.js";
import { describeInput, describeOutcome } from "../parity/outcomes.js";
import { scoresOf, scoreWords } from "../parity/tally.js";
import { problemIf } from "../seats/seat-step.js";
import { packagePath } from "../support/paths.js";
import { plural } from "../support/text.js";
import { entryNeeded } from "./candidate.js";
import { testPlanRefOf, visibleCases } from "./case-sets.js";
import { parityCheckOf } from "./feedback.js";

const MAX_MISMATCHES_SHOWN = 60;
const UNPORTABLE = "the call means something else in its language, by how arguments or callbacks are passed.";
const NATIVE =
  "Cases spell names as public_surface does. In Python they reach the same name or its snake_case form, at the top of " +
  "the package, with `options` as keyword arguments. In Node they reach its camelCase form, with `options` as one last object.";

const VALUES =
  "In results, undefined and an array's holes equal null or None, and the order of keys does not count. " +
  "No case passes undefined as an input. Dates, bytes, patterns and callbacks reach each side as its own kind.";

/** What the analyst of a port must know, so that the spec promises what the cases can check. */
export function portSection({ config, original }: Run): string[] {
  return config.pipeline.cases && original.setup?.library && original.strictness === "across-languages"
    ? [NATIVE, VALUES]
    : [];
}

/** What a clean role must know of the cases. */
export function casesSection(run: Run): string[] {
  const { covered } = workOf(run);
  const [first] = visibleCases(run);
  if (!first || !covered.cases_version) return [];
  const ref = testPlanRefOf(covered);
  const needed = entryNeeded(run, first.input);
  return [
    `${inSpecMount(ref)} holds ${plural(run.read(ref).cases.length, "case")}, which you need not read: run_check runs them and shows those that fail. All must pass. ` +
      "Others like them are sealed, and decide coverage.",
    ...(run.original.strictness === "across-languages" && "calls" in first.input ? [NATIVE, VALUES] : []),
    ...(needed ? [`They reach the code through the skeleton's entry.${needed}.`] : []),
    ...(needed === "adapter" ? [readFileSync(packagePath("docs", "adapters.md"), "utf8")] : []),
  ];
}

export function entryProblems(run: Run, { entry }: SkeletonDraft): Problem[] {
  const needed = new Set(visibleCases(run).flatMap(({ input }) => entryNeeded(run, input) ?? []));
  return [...needed].flatMap((field) => problemIf(!entry?.[field], "$.entry", `The cases need entry.${field}.`));
}

/** What the manager must know of the iteration's scoring. */
export function scoringSections(run: Run): Record<string, string[]> {
  const check = parityCheckOf(run);
  if (!check) return {};
  const mismatches = check.mismatches.toSorted((a, b) => Number(b.trial === "fuzz") - Number(a.trial === "fuzz"));
  return {
    "Measured against the original": [
      scoreWords(scoresOf(check.runs)),
      ...check.shortcuts.map(({ path, line, detail }) => `code/${path}:${line}: ${detail}`),
    ],
    Mismatches: mismatches
      .slice(0, MAX_MISMATCHES_SHOWN)
      .map(
        ({ case_id, input, expected, actual }) =>
          `${case_id}: ${describeInput(input)}\n  original: ${describeOutcome(expected)}\n  new code: ${describeOutcome(actual)}`,
      ),
    "Grounds for excluding a mismatch":
      mismatches.length > 0 ? [...groundsOf(run)].map(([id, ground]) => `${id}: ${ground}`) : [],
  };
}

export function exclusionProblems(run: Run, { excluded_mismatches }: CoverageVerdict): Problem[] {
  const grounds = groundsOf(run);
  const open = parityCheckOf(run)?.mismatches.filter(({ trial }) => trial !== "visible") ?? [];
  return excluded_mismatches.flatMap(({ case_id, ground }, at) => {
    const path = `$.excluded_mismatches[${at}]`;
    return [
      ...problemIf(
        !open.some((mismatch) => mismatch.case_id === case_id),
        path,
        `${case_id} is no mismatch that can be excluded.`,
      ),
      ...problemIf(!grounds.has(ground), path, `The ground is one of: ${[...grounds.keys()].join(", ") || "none"}.`),
    ];
  });
}

/** The verdict with each ground spelt out, for the record. */
export function withGrounds(run: Run, verdict: CoverageVerdict): CoverageVerdict {
  const grounds = groundsOf(run);
  const excluded_mismatches = verdict.excluded_mismatches.map(({ case_id, ground }) => ({
    case_id,
    ground: grounds.get(ground) ?? ground,
  }));
  return { ...verdict, excluded_mismatches };
}

/** Only what the user or an approved spec put out of scope, and what a later unit will build. */
function groundsOf(run: Run): Map<string, string> {
  const { unit, covered } = workOf(run);
  const { add_features, remove_features, non_goals } = run.goal.feature_policy;
  const later = run.state.manifest.units.filter((other) => other !== unit && other.status !== "complete");
  const listed = (prefix: string, says: string, texts: string[]) =>
    texts.map((text, at): [string, string] => [`${prefix}-${at + 1}`, `${says}: ${text}`]);
  return new Map([
    ...listed("goal", "The goal changes or leaves out", [...add_features, ...remove_features, ...non_goals]),
    ...listed("spec", "The spec leaves out", specOf(run, covered).non_goals),
    ...listed(
      "port",
      "The port cannot be given the same input",
      run.original.strictness === "same-language" ? [] : [UNPORTABLE],
    ),
    ...later.map(({ unit_id }): [string, string] => [unit_id, `It is left to ${unit_id}.`]),
  ]);
}
