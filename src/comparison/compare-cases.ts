import { speedOf } from "../parity/speed.js";
import type { TreeCase } from "./cases.js";
import { closerLook } from "./closer-look.js";
import { findingsOf } from "./findings.js";
import { constantsOf } from "./names.js";
import { byOtherWays } from "./other-ways.js";
import type { Pair } from "./pair.js";
import { withMeter } from "./reach.js";
import type { ParityRequest } from "./report.js";
import { sampleOf } from "./sample.js";
import { type Standard, standardOf } from "./standard.js";

/** All that the cases show: differences, reach and speed. The original is traced while the new code runs. */
export function compareCases(pair: Pair, cases: TreeCase[], request: ParityRequest) {
  const inputs = cases.map(({ input }) => input);
  return withMeter(pair, inputs, async (measure) => {
    const standard = await standardOf(pair, [...cases, ...constantsOf(pair)]);
    const plainMs = request.fullReach ? 0 : standard.ms;
    const answered = inputs.filter((_, at) => !("no_answer" in (standard.expected[at] ?? {})));
    const [{ compared, ...findings }, early] = await Promise.all([
      timedFindings(pair, standard, request),
      measure(answered, plainMs),
    ]);
    // A case that was dropped after all tests nothing, so its lines do not count.
    return { ...findings, reach: compared.length === answered.length ? early : await measure(compared, plainMs) };
  });
}

async function timedFindings(pair: Pair, standard: Standard, request: ParityRequest) {
  const first = await closerLook(pair, standard, await findingsOf(pair, standard, request), request);
  const { matching, ...findings } = await byOtherWays(pair, first, request);
  const inputs = sampleOf(matching.map(({ input }) => input).filter((input) => "calls" in input || pair.isSameAbi));
  const speed = await pair.original.withSubject((original) =>
    pair.candidate.withSubject((candidate) => speedOf(original, candidate, inputs)),
  );
  return { ...findings, speed };
}
