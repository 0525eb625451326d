import { posix } from "node:path";
import { manifestIn } from "../parity/exam/manifest.js";
import type { TreeCase } from "./cases.js";
import { type Findings, findingsOf } from "./findings.js";
import type { Pair } from "./pair.js";
import type { ParityRequest } from "./report.js";
import { standardOf } from "./standard.js";
import type { Tree } from "./tree.js";

const WAYS = ["require", "import"] as const;

/**
 * A Node package's `exports` may send `require` and `import` to different files, and the adapter loads only the first.
 * So the calls that matched run again by each other way, and match only if they do so there too.
 */
export async function byOtherWays(pair: Pair, first: Findings, request: ParityRequest): Promise<Findings> {
  if (!pair.isSameLanguage || pair.original.setup.library?.adapter !== "node") return first;
  const offers = [pair.original, pair.candidate].map(({ setup }) => manifestIn(setup.root).exports ?? "");
  let findings = first;
  for (const way of WAYS) {
    const [theirs, ours] = offers.map((offer) => entryOf(offer, [way]));
    const isAsBefore = [theirs, ours].every((entry, at) => entry === entryOf(offers[at], WAYS));
    // Where the new code alone lacks this way, its surface says so.
    if (isAsBefore || theirs === undefined || ours === undefined) continue;
    const turned = { ...pair, original: from(pair.original, theirs), candidate: from(pair.candidate, ours) };
    const more = await findingsOf(turned, await standardOf(turned, findings.matching.filter(callsTheTop)), request);
    const failed = new Set(more.mismatches.map(({ input }) => input));
    findings = {
      ...findings,
      matched: findings.matched - failed.size,
      matching: findings.matching.filter(({ input }) => !failed.has(input)),
      mismatches: [...findings.mismatches, ...more.mismatches.map((found) => ({ ...found, loaded_by: way }))],
      examples: [...findings.examples, ...more.examples.map((found) => ({ ...found, loaded_by: way }))],
    };
  }
  return findings;
}

/** The file that the package's own name leads to. Empty: it has no `exports`, so every way leads to its `main`. */
function entryOf(offer: unknown, ways: readonly string[]): string | undefined {
  if (typeof offer === "string") return offer;
  const conditions = [".", "node", "default", ...ways];
  return Object.entries(offer ?? {})
    .filter(([key]) => Array.isArray(offer) || conditions.includes(key))
    .map(([, target]) => entryOf(target, ways))
    .find(Boolean);
}

function from<T extends Tree>(tree: T, entry: string): T {
  const withSubject: Tree["withSubject"] = (work) =>
    tree.withSubject(({ library, ...subject }) =>
      work({ ...subject, library: library && { ...library, module: posix.join(library.module, entry) } }),
    );
  return { ...tree, withSubject };
}

function callsTheTop({ input }: TreeCase): boolean {
  return "calls" in input && input.calls.every(({ call }) => !call.includes(":"));
}
