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

/** An original that tosses a coin gives the same 16 results twice once in 65,536 times. */
const MOST_REPEATS = 16;
const MOST_REPEATED = { calls: 4000, processes: 16 };

/**
 * One verdict for each input, by the input's identity. `expected` is what the original gave for them, in this order.
 * The new code runs them in the same order, and a case that does not match at once gets a trial.
 */
export async function verdictsOf(sides: Sides, inputs: CaseInput[], expected: Outcome[]): Promise<Verdicts> {
  const actuals = await sides.candidate(inputs, expected);
  const verdicts: Verdicts = new Map();
  const suspects = { calls: [] as CaseInput[], processes: [] as CaseInput[], slow: [] as CaseInput[] };
  for (const [at, input] of inputs.entries()) {
    const [should = UNANSWERED, actual = UNANSWERED] = [expected[at], actuals[at]];
    if ("no_answer" in should) verdicts.set(input, { kind: "unanswered", reason: should.no_answer });
    else if (sides.differences(should, actual).length === 0)
      verdicts.set(input, { kind: "matches", expected: should, actual });
    else suspects[timedOut(actual) ? "slow" : isCalls(input) ? "calls" : "processes"].push(input);
  }
  const tried = await Promise.all(
    Object.values(suspects).map((batch) => steadyTrial(sides, batch, batch === suspects.slow)),
  );
  for (const [input, verdict] of tried.flatMap((found) => [...found])) verdicts.set(input, verdict);

  // These match by themselves. Where they differed, it was by what another case left behind, which counts only if
  // that one matches too.
  const matches = (input: CaseInput) => isCalls(input) && verdicts.get(input)?.kind === "matches";
  const cleared = [...suspects.calls, ...suspects.slow].filter(matches);
  if (cleared.length === 0) return verdicts;
  const together = await trial(sides, inputs.filter(matches), { repeats: 1 });
  for (const input of cleared) verdicts.set(input, together.get(input) ?? { kind: "unsteady" });
  return verdicts;
}

/** A large batch gets few repeats. So where chance is at play in it, those that differ are tried again by themselves. */
async function steadyTrial(sides: Sides, batch: CaseInput[], isSlow: boolean): Promise<Verdicts> {
  const verdicts = await trial(sides, batch, { isSlow });
  const having = (kind: Verdict["kind"]) => batch.filter((input) => verdicts.get(input)?.kind === kind);
  if (having("unsteady").length === 0 || repeatsOf(batch) === MOST_REPEATS) return verdicts;
  return new Map([...verdicts, ...(await steadyTrial(sides, having("differs"), isSlow))]);
}

/**
 * Runs a batch several times over: on the original, on the new code, and on the original again. So neither chance nor a
 * clock that ticks between two runs is taken for a difference. The new code gets one round only if it `isSlow`.
 */
async function trial(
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
  // Each repeat costs a start of the service, or changes one that runs.
  if (batch.some((input) => "requests" in input)) return 1;
  const most = batch.every(isCalls) ? MOST_REPEATED.calls : MOST_REPEATED.processes;
  return Math.max(1, Math.min(MOST_REPEATS, Math.floor(most / batch.length)));
}

function isCalls(input: CaseInput): boolean {
  return "calls" in input;
}
