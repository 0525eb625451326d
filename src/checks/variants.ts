import type { Case, CaseInput, CaseSet, Outcome } from "../artifacts/cases.js";
import { claimsOf } from "../artifacts/spec.js";
import { gateOf } from "../engine/sight.js";
import { isThorough, laneOf, type Snapshot } from "../engine/snapshot.js";
import { specOf } from "../engine/units.js";
import type { Original } from "../original/original.js";
import { placesOptionsLike } from "../parity/drafts.js";
import { BOLD_PER_NEAR, mixedMutants } from "../parity/mutate.js";
import type { Boldness } from "../parity/mutate-bold.js";
import { breaksDown } from "../parity/service/demands.js";
import { vocabularyOf } from "../parity/vocabulary.js";
import { digestOf } from "../support/hash.js";
import { caseSetRef } from "../task/layout.js";
import type { Gate } from "../wall/gate.js";
import { nextCaseId, unitsWithCases, withOutcomes } from "./case-sets.js";
import { mayVary } from "./service.js";

const TRIES_PER_REPLACEMENT = 6;
/** Enough to replace lost scripts where the goal asks for little fuzzing. */
const LEAST_SCRIPTS = 60;
/** Of one breeding in a compiled language. */
const MOST_NEW_SCRIPTS = 50;

/** A case that writes to a service needs a start of it, which costs several runs of a program. */
const RUNS_PER_START = 4;

export interface Variant {
  parent: Case;
  input: CaseInput;
  expected: Outcome;
}

interface Brood {
  made: { input: CaseInput; parent: number }[];
  outcomes: (Outcome | "unstable")[];
}

const BROODS = new WeakMap<Original, Map<string, { key: string; brood: Brood }>>();

interface Breeding {
  parents: Case[];
  /** No variant repeats one of these, and each may borrow from them. */
  known: Case[];
  /** With the task's seed, it decides which variants are made. */
  purpose: string;
  count: number;
  /** Each is to stand for its parent, so none is bold. */
  near?: true;
}

/**
 * New inputs made from confirmed cases, with the original's answers. A case that the gate stops gives nothing to them:
 * one changed letter would take its text across. Nor does a judged one, whose truth would no longer be known.
 */
export async function variantsOf(view: Snapshot, breeding: Breeding, gate = gateOf(view)): Promise<Variant[]> {
  const { known, purpose, count } = breeding;
  const isUsable = (entry: Case) => entry.standing === "confirmed" && !entry.judged && gate.admitsCase(entry);
  const parents = breeding.parents.filter((entry) => isUsable(entry) && mayVary(view, entry.input));
  if (parents.length === 0 || count === 0) return [];
  const inputsOf = (cases: Case[]) => cases.map(({ input }) => input);
  const options = {
    seed: `${view.state.manifest.seed}:${purpose}`,
    count,
    donors: inputsOf(known.filter((entry) => entry.tier === "visible" && isUsable(entry))),
    avoid: inputsOf(known),
    mostScripts: Math.max(
      LEAST_SCRIPTS,
      Math.ceil(slowShare(view) / (view.config.original.service ? RUNS_PER_START : 1)),
    ),
    bold: isThorough(view.state) && !breeding.near ? boldnessFor(view, known) : undefined,
  };
  const { made, outcomes } = await onceInLane(view, digestOf([inputsOf(parents), options]), async () => {
    const isFair = view.original.strictness === "same-language" ? () => true : placesOptionsLike(inputsOf(known));
    const all = mixedMutants(inputsOf(parents), options).filter(({ input }) => isFair(input));
    const made = view.original.compiler && !breeding.near ? withFewNewScripts(all, inputsOf(parents)) : all;
    return { made, outcomes: await view.original.confirm(made.map(({ input }) => input)) };
  });
  return withOutcomes(view, made, outcomes).flatMap(({ parent: at, ...variant }) =>
    // A variant on which a service breaks down shows its bug, and not a behaviour to match.
    parents[at] && (!breaksDown(variant.expected) || breaksDown(parents[at].expected))
      ? { ...variant, parent: parents[at] }
      : [],
  );
}

/** A variant that keeps its parent's script shares that one's compilation, so only the others are thinned out. */
function withFewNewScripts(made: Brood["made"], parents: CaseInput[]): Brood["made"] {
  const known = new Set(parents.flatMap((input) => ("script" in input ? input.script : [])));
  const costly = made.filter(({ input }) => "script" in input && !known.has(input.script));
  const step = Math.ceil(costly.length / MOST_NEW_SCRIPTS);
  const dropped = new Set(costly.filter((_, at) => at % step !== 0));
  return made.filter((variant) => !dropped.has(variant));
}

/** The words come from the specs of the cases' units, which have passed the gate, and never from the original. */
function boldnessFor(view: Snapshot, cases: Case[]): Boldness {
  const ids = new Set(cases.map(({ case_id }) => case_id));
  const specs = unitsWithCases(view)
    .filter(({ unit_id }) => view.find(caseSetRef(unit_id))?.cases.some(({ case_id }) => ids.has(case_id)))
    .map((row) => specOf(view, row));
  return {
    vocabulary: vocabularyOf(specs.flatMap(claimsOf).map(({ claim }) => claim)),
    isSameLanguage: view.original.strictness === "same-language",
  };
}

/** A merged tree is scored on the same variants again, while other lanes wait to land. So a lane keeps its latest. */
async function onceInLane(view: Snapshot, key: string, breed: () => Promise<Brood>): Promise<Brood> {
  const { lane, state, original } = view;
  if (!lane) return breed();
  const kept = BROODS.get(original) ?? new Map<string, { key: string; brood: Brood }>();
  BROODS.set(original, kept);
  for (const unitId of kept.keys()) if (!laneOf(state, unitId)) kept.delete(unitId);
  const latest = kept.get(lane.unit_id);
  const brood = latest?.key === key ? latest.brood : await breed();
  kept.set(lane.unit_id, { key, brood });
  return brood;
}

/**
 * Adds to `set` a fresh case of that tier for each of `lost`: a variant of it, or if the gate stops it, of a visible case
 * for the same obligations. Without the original there is none.
 */
export async function replaceCases(
  view: Snapshot,
  { unitId, set, lost, tier }: { unitId: string; set: CaseSet; lost: Case[]; tier: Case["tier"] },
  gate: Gate = gateOf(view),
): Promise<void> {
  const visible = set.cases.filter((entry) => entry.tier === "visible");
  const parents = lost.flatMap((entry, at) => {
    if (gate.admitsCase(entry)) return entry;
    const kin = visible.filter(({ covers }) => entry.covers.every((ref) => covers.includes(ref)));
    return kin[at % kin.length] ?? visible[at % visible.length] ?? [];
  });
  const [purpose, count] = [`replace:${unitId}:${set.numbered}`, lost.length * TRIES_PER_REPLACEMENT];
  const unused = new Set(
    await variantsOf(view, { parents: [...new Set(parents)], known: set.cases, purpose, count, near: true }, gate),
  );
  for (const parent of parents) {
    const found = [...unused].find((variant) => variant.parent === parent && gate.admitsCase(variant));
    if (!found) continue;
    const { input, expected } = found;
    unused.delete(found);
    set.cases.push({ ...parent, case_id: nextCaseId(set, unitId), input, expected, tier, origin: "mutated" });
  }
}

export function fuzzCount(view: Snapshot, cases: Case[]): number {
  const { fuzz_inputs } = view.goal.parity_policy;
  const isRun = ({ input }: Case) => "argv" in input || "requests" in input;
  if (!isThorough(view.state)) return cases.some(isRun) ? slowShare(view) : fuzz_inputs;
  return cases.every(isRun) ? slowShare(view) : fuzz_inputs * (1 + BOLD_PER_NEAR);
}

/** A program or a script takes far longer to answer than a call does. */
function slowShare({ goal }: Snapshot): number {
  return Math.ceil(goal.parity_policy.fuzz_inputs / 5);
}
