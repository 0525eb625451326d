import { readFileSync } from "node:fs";
import type { SkeletonDraft } from "../artifacts/plan.js";
import { type Problem, problemIf } from "../artifacts/problems.js";
import type { CoverageVerdict } from "../artifacts/reviews.js";
import { isFoundation } from "../engine/graph.js";
import { laterUnits } from "../engine/sight.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { entriesOf } from "../engine/surface.js";
import { inSpecMount, specOf } from "../engine/units.js";
import { describeInput, describeOutcome, finerPoints } from "../parity/outcomes.js";
import { describeEntry } from "../parity/surface/describe.js";
import { scoresOf, scoreWords } from "../parity/tally.js";
import { packagePath } from "../support/paths.js";
import { plural } from "../support/text.js";
import { entryNeeded } from "./candidate.js";
import { testPlanRefOf, visibleCases } from "./case-sets.js";
import { compiledForAnalyst, declarationsInput } from "./compiled-briefs.js";
import { driverForBuilders, driverForVerdict } from "./driver-briefs.js";
import { usesDrivers } from "./drivers.js";
import { parityCheckOf } from "./feedback.js";
import { typedCalls, typedInputs } from "./port/port-brief.js";
import { entryLines } from "./service.js";

const MAX_MISMATCHES_SHOWN = 60;
const UNPORTABLE = "the call means something else in its language, by how arguments or callbacks are passed.";
const NATIVE =
  "Cases spell names as public_surface does. In Python they reach the same name or its snake_case form, at the top of " +
  "the package, with `options` as keyword arguments. In Node they reach its camelCase form, with `options` as one last object.";

const SURFACE_LIST = "ledgers/unit-surface.txt";
const DROP_IN =
  "The new code is a drop-in, so all of this must exist there, under these import paths. The list crosses with your spec, " +
  "and the builders get it as it stands, so do not repeat its parameters. Say what each name does when it is called directly, " +
  "unless another unit has it or this is the foundation. Each name here may be spelt without an entry in public_surface, " +
  "where a class or a whole module can stand for its members. The two are compared strictly: types and classes of results, " +
  "fields, the order of keys, changes to arguments, and the class and fields of an error.";

const VALUES =
  "In results, undefined and an array's holes equal null or None, and the order of keys does not count. " +
  "No case passes undefined as an input. Dates, bytes, patterns and callbacks reach each side as its own kind.";

const STRICT =
  "Cases compare all that a caller can observe: exact types and public classes, public fields (a property will do), the " +
  "order of keys, which parts are one object, changes to arguments and to the receiver, an error's class and fields, " +
  "warnings, callbacks' arguments and what is printed. An error's wording does not count. The local zone is America/St_Johns.";

/** What the analyst of a port must know, so that the spec promises what the cases can check. */
export function portSection(view: Snapshot): string[] {
  const { config, original } = view;
  if (usesDrivers(view)) return [];
  return config.pipeline.cases && original.setup?.library && original.strictness === "across-languages"
    ? [typedInputs(view)[0] ?? NATIVE, VALUES]
    : [];
}

/** The same for a rebuild in the original's language. */
export function strictSection({ config, original }: Snapshot): string[] {
  return config.pipeline.cases && original.isStrict && !original.compiler ? [STRICT] : [];
}

/** What the analyst must know of the loaded original. */
export function surfaceBriefing(work: Work): { lines: string[]; inputs: Record<string, string> } {
  const entries = entriesOf(work, work.unit).map(describeEntry);
  if (entries.length === 0) return { lines: [], inputs: {} };
  const advice = work.original.strictness === "same-language" ? DROP_IN : "Say what each does, or put it in non_goals.";
  return {
    lines: [
      `${SURFACE_LIST} lists what users can reach here, as the loaded original shows it. These names are public.`,
      advice,
      ...compiledForAnalyst(work),
    ],
    inputs: { [SURFACE_LIST]: `${entries.join("\n")}\n`, ...declarationsInput(work, "ledgers") },
  };
}

/** What a clean role must know of the cases. */
export function casesSection(work: Work): string[] {
  const { covered } = work;
  const [first] = visibleCases(work);
  if (!first || !covered.cases_version) return isFoundation(work.unit) ? driverForBuilders(work) : [];
  const ref = testPlanRefOf(covered);
  const needed = entryNeeded(work, first.input);
  return [
    `${inSpecMount(ref)} holds ${plural(work.read(ref).cases.length, "case")}, which you need not read: run_check runs them and shows those that fail. All must pass. ` +
      "Others like them are sealed, and decide coverage.",
    ...(work.original.strictness === "across-languages" && "calls" in first.input
      ? [typedCalls(work) ?? NATIVE, VALUES]
      : []),
    ...strictSection(work),
    ...entryLines(work),
    ...driverForBuilders(work),
    ...(needed ? [`They reach the code through the skeleton's entry.${needed}.`] : []),
    ...(needed === "adapter" ? [adapterProtocol()] : []),
  ];
}

/** The page without its last part, which is about the two adapters that ship. */
function adapterProtocol(): string {
  return readFileSync(packagePath("docs", "adapters.md"), "utf8").replace(/\n## The shipped adapters\n.*/s, "");
}

export function entryProblems(view: Snapshot, { entry }: SkeletonDraft): Problem[] {
  const needed = new Set(visibleCases(view).flatMap(({ input }) => entryNeeded(view, input) ?? []));
  return [...needed].flatMap((field) =>
    problemIf(
      !entry?.[field] && !(field === "module" && typedCalls(view) && entry?.adapter),
      "$.entry",
      `The cases need entry.${field}.`,
    ),
  );
}

/** What the manager must know of the iteration's scoring. */
export function scoringSections(work: Work): Record<string, string[]> {
  const check = parityCheckOf(work);
  if (!check) return {};
  const mismatches = check.mismatches.toSorted((a, b) => Number(b.trial === "fuzz") - Number(a.trial === "fuzz"));
  return {
    "The driver": driverForVerdict(work),
    "Measured against the original": [
      scoreWords(scoresOf(check.runs)),
      ...check.shortcuts.map(({ path, line, detail }) => `code/${path}:${line}: ${detail}`),
    ],
    Mismatches: mismatches
      .slice(0, MAX_MISMATCHES_SHOWN)
      .map(
        ({ case_id, input, expected, actual }) =>
          `${case_id}: ${describeInput(input)}\n  original: ${describeOutcome(expected)}\n  new code: ${describeOutcome(actual)}${finerPoints(expected, actual)}`,
      ),
    "Grounds for excluding a mismatch":
      mismatches.length > 0 ? [...groundsOf(work)].map(([id, ground]) => `${id}: ${ground}`) : [],
  };
}

export function exclusionProblems(work: Work, { excluded_mismatches }: CoverageVerdict): Problem[] {
  const grounds = groundsOf(work);
  const open = parityCheckOf(work)?.mismatches.filter(({ trial }) => trial !== "visible") ?? [];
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
export function withGrounds(work: Work, verdict: CoverageVerdict): CoverageVerdict {
  const grounds = groundsOf(work);
  const excluded_mismatches = verdict.excluded_mismatches.map(({ case_id, ground }) => ({
    case_id,
    ground: grounds.get(ground) ?? ground,
  }));
  return { ...verdict, excluded_mismatches };
}

/** Only what the user or an approved spec put out of scope, and what a later unit will build. */
function groundsOf(work: Work): Map<string, string> {
  const { covered } = work;
  const { add_features, remove_features, non_goals } = work.goal.feature_policy;
  const { judge } = work.goal.parity_policy;
  const later = laterUnits(work);
  const listed = (prefix: string, says: string, texts: string[]) =>
    texts.map((text, at): [string, string] => [`${prefix}-${at + 1}`, `${says}: ${text}`]);
  return new Map([
    ...listed("goal", "The goal changes or leaves out", [...add_features, ...remove_features, ...non_goals]),
    ...listed("spec", "The spec leaves out", specOf(work, covered).non_goals),
    ...listed(
      "port",
      "The port cannot be given the same input",
      work.original.strictness === "same-language" ? [] : [UNPORTABLE],
    ),
    ...listed("judge", "The result differs, and is right by the goal's rule", judge ? [judge] : []),
    ...later.map(({ unit_id }): [string, string] => [unit_id, `It is left to ${unit_id}.`]),
  ]);
}
