import type { CaseInput } from "../artifacts/cases.js";
import { namesIn } from "../parity/drafts.js";
import { Random } from "../parity/random.js";

const SIZE = 200;

/** Always the same few, in their order. Cases that spell the same names take turns with all others, so that a rare call is among them. */
export function sampleOf(inputs: CaseInput[]): CaseInput[] {
  const random = new Random("sample");
  const seen = new Map<string, number>();
  const turns = inputs
    .map((input) => ({ input, lot: random.below(2 ** 30) }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ input }) => {
      const kind = namesIn(input).join();
      const turn = seen.get(kind) ?? 0;
      seen.set(kind, turn + 1);
      return { input, turn };
    })
    .sort((a, b) => a.turn - b.turn);
  const chosen = new Set(turns.slice(0, SIZE).map(({ input }) => input));
  return inputs.filter((input) => chosen.has(input));
}
