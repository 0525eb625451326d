import type { CaseInput, Outcome } from "../artifacts/cases.js";
import { UNANSWERED } from "../parity/run-cases.js";

/** The two sides. Each run starts afresh, and within one run, calls share the library's state. */
export interface Sides {
  original(inputs: CaseInput[]): Promise<Outcome[]>;
  /** `expected` is what the original gave. It tells the adapter which fields to read, and no value of it is passed on. */
  candidate(inputs: CaseInput[], expected: Outcome[]): Promise<Outcome[]>;
  /** What differs between a result of the original and one of the new code. Empty: they match. */
  differences(expected: Outcome, actual: Outcome): string[];
  /** Whether two results of one side are the same. */
  isSame(first: Outcome, second: Outcome): boolean;
}

export interface Differs {
  kind: "differs";
  expected: Outcome;
  actual: Outcome;
  /** The calls that ran before it in the same process. */
  after: CaseInput[];
}

export type Verdict =
  | Differs
  | { kind: "matches"; expected: Outcome; actual: Outcome }
  | { kind: "unsteady" }
  | { kind: "unanswered"; reason: string };

type Verdicts = Map<CaseInput, Verdict>;

const MOST_ALONE = 24;
/** An original that tosses a coin gives the same 16 results twice once in 65,536 times. */
const MOST_REPEATS = 16;
const MOST_REPEATED = { calls: 4000, processes: 48 };

/**
 * One verdict for each input, by the input's identity. Both sides run all cases forwards and backwards. A case matches
 * at once only if all four results agree, and any other gets a trial.
 */
export async function verdictsOf(sides: Sides, inputs: CaseInput[]): Promise<Verdicts> {
  const order = byName(inputs);
  const [forth, back] = await Promise.all([
    pass(sides, order, order),
    pass(sides, order.toReversed(), order.filter(isCalls)),
  ]);
  const verdicts: Verdicts = new Map();
  const suspects = { swayed: [] as CaseInput[], calls: [] as CaseInput[], processes: [] as CaseInput[] };
  const differed = new Set<CaseInput>();
  for (const input of order) {
    const { expected, actual = UNANSWERED } = forth(input);
    const { expected: expectedBack, actual: actualBack = actual } = back(input);
    const isSwayed = !sides.isSame(expected, expectedBack) || !sides.isSame(actual, actualBack);
    if (sides.differences(expected, actual).length + sides.differences(expectedBack, actualBack).length > 0)
      differed.add(input);
    if ("no_answer" in expected && "no_answer" in expectedBack)
      verdicts.set(input, { kind: "unanswered", reason: expected.no_answer });
    else if (!isSwayed && !differed.has(input)) verdicts.set(input, { kind: "matches", expected, actual });
    else suspects[isCalls(input) ? (isSwayed ? "swayed" : "calls") : "processes"].push(input);
  }

  const alone = suspects.swayed.splice(0, MOST_ALONE).map((input) => [input]);
  const tried = await Promise.all(
    [...alone, ...Object.values(suspects)].map((batch) => {
      const isSlow = batch.some((input) => timedOut(forth(input).actual));
      return trial(sides, batch, { isSlow });
    }),
  );
  for (const [input, verdict] of tried.flatMap((found) => [...found])) verdicts.set(input, verdict);

  // These match by themselves. Where they differed, it was by what another case left behind, which counts only if
  // that one matches too.
  const matching = order.filter((input) => isCalls(input) && verdicts.get(input)?.kind === "matches");
  if (matching.some((input) => differed.has(input))) {
    const orders = [matching, matching.toReversed()].map((batch) => trial(sides, batch, { repeats: 1 }));
    for (const [input, verdict] of (await Promise.all(orders)).flatMap((found) => [...found]))
      if (verdict.kind === "differs" && differed.has(input)) verdicts.set(input, verdict);
  }
  return verdicts;
}

/**
 * Runs a batch several times over: on the original, on the new code, and on the original again. So neither chance nor a
 * clock that ticks between two runs is taken for a difference. The new code gets one round only if it `isSlow`.
 */
export async function trial(
  sides: Sides,
  batch: CaseInput[],
  { repeats = repeatsOf(batch), isSlow = false }: { repeats?: number; isSlow?: boolean } = {},
): Promise<Verdicts> {
  if (batch.length === 0) return new Map();
  const run = Array.from({ length: repeats }, () => batch).flat();
  const first = await sides.original(run);
  const actuals = await sides.candidate(isSlow ? batch : run, first);
  const last = await sides.original(run);
  const verdictAt = (start: number): Verdict => {
    const places = Array.from({ length: repeats }, (_, round) => start + round * batch.length);
    const [expected = UNANSWERED, actual = UNANSWERED] = [first[start], actuals[start]];
    if (places.some((at) => !sides.isSame(first[at] ?? UNANSWERED, last[at] ?? UNANSWERED)))
      return { kind: "unsteady" };
    if ("no_answer" in expected) return { kind: "unanswered", reason: expected.no_answer };
    for (const at of places) {
      const [expected, actual] = [first[at], actuals[at]];
      if (expected && actual && !("no_answer" in expected) && sides.differences(expected, actual).length > 0)
        return { kind: "differs", expected, actual, after: run.slice(0, at).filter(isCalls) };
    }
    return { kind: "matches", expected, actual };
  };
  return new Map(batch.map((input, at) => [input, verdictAt(at)]));
}

export function timedOut(outcome: Outcome = UNANSWERED): boolean {
  return "no_answer" in outcome && /timed out|did not end|too many earlier/i.test(outcome.no_answer);
}

function repeatsOf(batch: CaseInput[]): number {
  const most = batch.every(isCalls) ? MOST_REPEATED.calls : MOST_REPEATED.processes;
  return Math.max(1, Math.min(MOST_REPEATS, Math.floor(most / batch.length)));
}

/** Runs `inputs` on the original, and then those that are `wanted` on the new code, in the same order. */
async function pass(sides: Sides, inputs: CaseInput[], wanted: CaseInput[]) {
  const byInput = (keys: CaseInput[], outcomes: Outcome[]) => new Map(keys.map((input, at) => [input, outcomes[at]]));
  const expected = byInput(inputs, await sides.original(inputs));
  const isWanted = new Set(wanted);
  const asked = inputs.filter((input) => isWanted.has(input));
  const guide = asked.map((input) => expected.get(input) ?? UNANSWERED);
  const actual = byInput(asked, await sides.candidate(asked, guide));
  return (input: CaseInput) => ({ expected: expected.get(input) ?? UNANSWERED, actual: actual.get(input) });
}

/**
 * Calls of one name stand together, and sequences last. So a case that reads some state does not lie between two that
 * set it, where both orders would give it the same.
 */
function byName(inputs: CaseInput[]): CaseInput[] {
  const groups = new Map<string, CaseInput[]>();
  const others: CaseInput[] = [];
  for (const input of inputs) {
    const [only, more] = "calls" in input ? input.calls : [];
    if (only && !more && !groups.has(only.call)) groups.set(only.call, []);
    ((only && !more && groups.get(only.call)) || others).push(input);
  }
  return [...groups.values(), others].flat();
}

function isCalls(input: CaseInput): boolean {
  return "calls" in input;
}
