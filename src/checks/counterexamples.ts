import { numbered } from "../artifacts/common.js";
import type { Mismatch } from "../artifacts/parity.js";
import { type Parsed, problemIf, unless } from "../artifacts/problems.js";
import type { CoverageVerdict } from "../artifacts/reviews.js";
import { gateOf } from "../engine/sight.js";
import type { Work } from "../engine/snapshot.js";
import { specOf } from "../engine/units.js";
import { isJudged, RESTS_ON_TABLES } from "../original/hollow.js";
import { inputOf, inputProblem } from "../parity/drafts.js";
import { describeInput } from "../parity/outcomes.js";
import { obligationsTestedBy, portabilityProblem, withOutcomes } from "./case-sets.js";
import { parityCheckOf } from "./feedback.js";
import { withMarker } from "./marking.js";

/** Runs both programs on the inputs that the manager says tell them apart. One that does not is refused. */
export async function tryCounterexamples(
  work: Work,
  { counterexamples }: CoverageVerdict,
): Promise<Parsed<Mismatch[]>> {
  if (counterexamples.length === 0) return unless([], []);
  const pathOf = (at: number) => `$.counterexamples[${at}]`;
  const malformed = [
    ...problemIf(!parityCheckOf(work), "$.counterexamples", "This unit is not scored on cases. Write tickets instead."),
    ...counterexamples.flatMap((draft, at) => {
      const fault = inputProblem(draft) ?? portabilityProblem(work, inputOf(draft)) ?? "";
      return problemIf(fault, pathOf(at), fault);
    }),
  ];
  if (malformed.length > 0) return unless(malformed, []);

  const { unit, covered } = work;
  const claimed = counterexamples.map((draft) => ({ input: inputOf(draft) }));
  const outcomes = await work.original.confirm(claimed.map(({ input }) => input));
  const results = await withMarker(work, (mark) => mark(withOutcomes(work, claimed, outcomes)));
  const gate = gateOf(work);
  const problems = claimed.flatMap(({ input }, at) => {
    const result = results.find((entry) => entry.input === input);
    const fault =
      (isJudged(outcomes[at]) &&
        `${RESTS_ON_TABLES} If the new code is wrong by it, write a ticket that names the kind of input.`) ||
      (!result && "The original gives it no steady answer. Write a ticket instead.") ||
      (result?.passed && "Both programs give the same. Remove it.") ||
      (result && !gate.admitsCase(result) && "It or its result matches the original's code. Use other values.");
    return problemIf(fault, pathOf(at), `${describeInput(input)}: ${fault}`);
  });
  const mismatches = results.map(({ input, expected, actual }, at): Mismatch => {
    const covers = obligationsTestedBy(work, specOf(work, covered), input);
    return {
      case_id: numbered("shown", at + 1),
      unit_id: unit.unit_id,
      trial: "manager",
      covers,
      input,
      expected,
      actual,
    };
  });
  return unless(problems, mismatches);
}
