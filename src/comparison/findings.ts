import type { CaseInput } from "../artifacts/cases.js";
import { lineFor } from "./again.js";
import type { TreeCase } from "./cases.js";
import { type Found, groupsOf } from "./groups.js";
import type { Pair } from "./pair.js";
import type { Mismatch, Origin, ParityRequest, Report } from "./report.js";
import { isReworded, sidesOf } from "./sides.js";
import type { Standard } from "./standard.js";
import { type Verdict, verdictsOf } from "./verdicts.js";

type Tallies = Pick<Report, "total" | "matched" | "mismatches" | "examples" | "dropped" | "constants" | "reworded">;

export interface Findings extends Tallies {
  /** The inputs that count in `total`. */
  compared: CaseInput[];
  matching: TreeCase[];
}

const UNSTEADY = "The original gives another result each time.";
const UNJUDGED: Verdict = { kind: "unanswered", reason: "It was not run." };
/** Where a package lies is no behaviour of its own. */
const HOLDS_A_PLACE = /\/work\/(original|node_modules|site-packages|code)\b|\/cleanroom-parity-/;

/** Runs the cases on the new code, and finds the smallest form of each kind of mismatch. */
export async function findingsOf(pair: Pair, { cases, expected }: Standard, request: ParityRequest): Promise<Findings> {
  const sides = sidesOf(pair, request.messages);
  const verdicts = await verdictsOf(
    sides,
    cases.map(({ input }) => input),
    expected,
  );
  const judged = cases.map((entry) => ({ ...entry, ...(verdicts.get(entry.input) ?? UNJUDGED) }));
  const isConstant = ({ origin }: TreeCase) => origin.from === "constant";
  const holdsAPlace = (text: string) => HOLDS_A_PLACE.test(text) || text.includes(pair.original.setup.root);
  const answered = judged
    .filter((entry) => entry.kind === "matches" || entry.kind === "differs")
    .filter((entry) => !(isConstant(entry) && holdsAPlace(JSON.stringify(entry.expected))));
  const differing = answered.filter((entry) => entry.kind === "differs");
  const [constants, compared] = [answered.filter(isConstant), answered.filter((entry) => !isConstant(entry))];
  const matching = compared.filter(({ kind }) => kind === "matches");

  const mismatchOf = (origin: Origin, { input, expected, actual }: Found): Mismatch => {
    const differences = sides.differences(expected, actual);
    return { ...origin, input, original: expected, candidate: actual, differences };
  };
  if (differing.length > 0) request.onStage?.("Finding the smallest inputs that differ");
  const groups = "not_loaded" in pair.candidate.surface ? [] : await groupsOf(sides, differing);
  return {
    total: compared.length,
    matched: matching.length,
    mismatches: differing.map((entry) => mismatchOf(entry.origin, entry)),
    examples: groups.map(({ members, example, smallest }) => ({
      ...mismatchOf(example.origin, smallest),
      count: members.length,
      after: smallest.after,
      command: lineFor(request, [...smallest.after, smallest.input]),
    })),
    dropped: judged.flatMap((entry) => {
      if (isConstant(entry) || entry.kind === "matches" || entry.kind === "differs") return [];
      return { ...entry.origin, reason: entry.kind === "unsteady" ? UNSTEADY : entry.reason };
    }),
    constants: { total: constants.length, matched: constants.filter(({ kind }) => kind === "matches").length },
    reworded: matching.filter(({ expected, actual }) => isReworded(expected, actual)).length,
    compared: compared.map(({ input }) => input),
    matching: matching.map(({ origin, input }) => ({ origin, input })),
  };
}
