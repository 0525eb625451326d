import { manifestIn } from "../parity/exam/manifest.js";
import { leadsElsewhere, loadedBy, WAYS, type Way } from "../parity/ways.js";
import { type Findings, findingsOf } from "./findings.js";
import { constantsOf } from "./names.js";
import type { Pair } from "./pair.js";
import type { Mismatch, ParityRequest } from "./report.js";
import { standardOf } from "./standard.js";
import type { Tree } from "./tree.js";

/** Where a way of loading leads to other files, the calls and constants that matched must match by it too. */
export async function byOtherWays(pair: Pair, first: Findings, request: ParityRequest): Promise<Findings> {
  const sides = pair.isSameLanguage ? [pair.original, pair.candidate] : [pair.candidate];
  const offers = sides.flatMap(({ setup }) => (setup.library?.adapter === "node" ? [manifestIn(setup.root)] : []));
  let findings = first;
  for (const way of WAYS.filter((way) => offers.some(({ exports }) => leadsElsewhere(exports, way)))) {
    const turned = { ...pair, original: turn(pair.original, way), candidate: turn(pair.candidate, way) };
    const differing = new Set(findings.mismatches.filter(isConstant).map(({ name }) => name));
    const cases = [
      ...findings.matching.filter(({ input }) => "calls" in input),
      ...constantsOf(pair).filter(({ origin }) => !differing.has(origin.name)),
    ];
    const more = await findingsOf(turned, await standardOf(turned, cases), request);
    const failed = new Set(more.mismatches.filter((found) => !isConstant(found)).map(({ input }) => input));
    const { total, matched } = findings.constants;
    findings = {
      ...findings,
      matched: findings.matched - failed.size,
      constants: { total, matched: Math.max(0, matched - more.mismatches.filter(isConstant).length) },
      matching: findings.matching.filter(({ input }) => !failed.has(input)),
      mismatches: [...findings.mismatches, ...more.mismatches.map((found) => ({ ...found, loaded_by: way }))],
      examples: [...findings.examples, ...more.examples.map((found) => ({ ...found, loaded_by: way }))],
    };
  }
  return findings;
}

function turn<T extends Tree>(tree: T, way: Way): T {
  const withSubject: Tree["withSubject"] = (work) => tree.withSubject((subject) => work(loadedBy(way, subject)));
  return { ...tree, withSubject };
}

function isConstant({ from }: Mismatch): boolean {
  return from === "constant";
}
