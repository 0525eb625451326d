import type { CaseInput } from "../artifacts/cases.js";
import { identityOf } from "./mutate-sites.js";
import { changesState } from "./service/client/guard.js";
import { smallerRequests } from "./service/variants.js";
import { applyCuts, type Cut, cutsOf } from "./shrink-cuts.js";

const MOST_ROUNDS = 8;
const MOST_CANDIDATES = 80;
const MOST_COMBINED = 16;
/** Each script costs a process, so all scripts share one allowance a round. */
const SCRIPT_CANDIDATES = { shared: 32, least: 3 };

/** A case that writes costs a start of the service, so it gets few tries, in few rounds. */
const SERVICE_CANDIDATES = { reading: 8, writing: 2, rounds: 3 };

interface Search {
  best: CaseInput;
  tried: Set<string>;
  /** The last round's successful cuts, made together. */
  combined: CaseInput[];
}

interface Candidate {
  input: CaseInput;
  /** The one cut that leads here from the best input. A combination has none. */
  cut?: Cut;
}

/**
 * The smallest form found of each input that still fails. `stillFail` is called once a round, for all inputs, with the
 * position of the one that each candidate comes from.
 */
export async function shrink(
  inputs: CaseInput[],
  stillFail: (candidates: CaseInput[], origins: number[]) => Promise<boolean[]>,
): Promise<CaseInput[]> {
  const searches = inputs.map((best): Search => ({ best, tried: new Set(), combined: [] }));
  const scripts = inputs.filter((input) => "script" in input).length;
  const perScript = Math.max(SCRIPT_CANDIDATES.least, Math.floor(SCRIPT_CANDIDATES.shared / scripts));
  const rounds = inputs.some((input) => "requests" in input) ? SERVICE_CANDIDATES.rounds : MOST_ROUNDS;
  for (let round = 0; round < rounds; round++) {
    const batches = searches.map((search) => ({
      search,
      candidates: candidatesOf(search, "script" in search.best ? perScript : MOST_CANDIDATES),
    }));
    const all = batches.flatMap(({ candidates }) => candidates);
    if (all.length === 0) break;
    const origins = batches.flatMap(({ candidates }, at) => candidates.map(() => at));
    const verdicts = await stillFail(
      all.map(({ input }) => input),
      origins,
    );
    const failing = new Set(all.filter((_, at) => verdicts[at]));
    for (const { search, candidates } of batches)
      advance(
        search,
        candidates.filter((it) => failing.has(it)),
      );
  }
  return searches.map(({ best }) => best);
}

function candidatesOf({ best, tried, combined }: Search, most: number): Candidate[] {
  const candidates: Candidate[] = [];
  const offer = (candidate: Candidate) => {
    const identity = identityOf(candidate.input);
    if (tried.has(identity) || bySize(candidate.input, best) >= 0) return;
    tried.add(identity);
    candidates.push(candidate);
  };
  if ("requests" in best) {
    for (const input of smallerRequests(best))
      if (candidates.length < SERVICE_CANDIDATES[changesState(best) ? "writing" : "reading"]) offer({ input });
  }
  for (const input of combined.slice(-Math.floor(most / 2))) offer({ input });
  for (const cut of cutsOf(best)) {
    if (candidates.length >= most) break;
    offer({ input: applyCuts(best, [cut]), cut });
  }
  return candidates;
}

function advance(search: Search, failing: Candidate[]): void {
  const ranked = failing.toSorted((a, b) => bySize(a.input, b.input));
  const cuts = ranked.flatMap(({ cut }) => cut ?? []);
  const steps = Math.min(MOST_COMBINED, cuts.length);
  search.combined = Array.from({ length: steps }, (_, step) =>
    applyCuts(search.best, cuts.slice(0, Math.ceil(((step + 1) * cuts.length) / steps))),
  );
  search.best = ranked[0]?.input ?? search.best;
}

/** Shorter first, then by text, which prefers lower digits. */
function bySize(a: CaseInput, b: CaseInput): number {
  const [left, right] = [identityOf(a), identityOf(b)];
  return left.length - right.length || Number(left > right) - Number(left < right);
}
