import type { Outcome } from "../artifacts/cases.js";
import type { Surface } from "../artifacts/surface.js";
import type { TreeCase } from "./cases.js";
import { type Findings, findingsOf } from "./findings.js";
import type { Pair } from "./pair.js";
import type { Origin, ParityRequest } from "./report.js";
import { type Standard, standardOf } from "./standard.js";

const MOST_INSTANCES = 20;
const AS_TEXT = ["toString", "toJSON", "__str__"];

/** Compares what no outcome holds: the properties and the text of an instance that a case returns, and what loading prints. */
export async function closerLook(
  pair: Pair,
  standard: Standard,
  first: Findings,
  request: ParityRequest,
): Promise<Findings> {
  const cases = pair.isSameLanguage ? [...loadingOf(pair), ...readingsOf(pair.original.surface, standard, first)] : [];
  if (cases.length === 0) return first;
  const more = await findingsOf(pair, await standardOf(pair, cases), request);
  const failed = new Set(more.mismatches.map(keyOf));
  // One corpus file may be several cases.
  const led = new Set(more.mismatches.map(({ input }) => "calls" in input && JSON.stringify(input.calls.slice(0, -1))));
  const matching = first.matching.filter(
    ({ origin, input }) => !(failed.has(keyOf(origin)) && "calls" in input && led.has(JSON.stringify(input.calls))),
  );
  const onePerCase = new Map(more.mismatches.map((found) => [keyOf(found), found]));
  return {
    ...first,
    matched: matching.length,
    matching,
    mismatches: [...first.mismatches, ...onePerCase.values()],
    examples: [...first.examples, ...more.examples],
  };
}

/** A script costs a process on each side, so it is spared where the new code loads in silence. */
function loadingOf({ original: { setup, surface }, candidate }: Pair): TreeCase[] {
  if (!candidate.printsOnLoading || "not_loaded" in candidate.surface) return [];
  if (!surface.entries.some(({ path, kind }) => path === surface.name && kind !== "command")) return [];
  const script =
    setup.library?.adapter === "node" ? `import(${JSON.stringify(surface.name)});` : `import ${surface.name}`;
  return [{ origin: { from: "loading" }, input: { script } }];
}

/** Each is a matching case with one more call. Only the first few instances of a class are read. */
function readingsOf({ entries }: Surface, { cases, expected }: Standard, { matching }: Findings): TreeCase[] {
  const members = entries
    .map(({ name, kind }) => ({ kind, parts: name.split(".") }))
    .map(({ kind, parts }) => ({ owner: parts.at(-2) ?? "default", call: parts.at(-1) ?? "", kind }))
    .filter(({ kind, call }) => kind === "property" || (kind === "method" && AS_TEXT.includes(call)));
  const matched = new Set(matching.map(({ input }) => input));
  const counts = new Map<unknown, number>();
  return cases.flatMap(({ origin, input }, at) => {
    const type = classOf(expected[at]);
    if (!type || !matched.has(input) || !("calls" in input)) return [];
    const count = counts.get(type) ?? 0;
    counts.set(type, count + 1);
    const own = count < MOST_INSTANCES ? members.filter(({ owner }) => owner === type) : [];
    return own.map(({ call, kind }): TreeCase => {
      const last = { call, on: input.calls.length - 1, ...(kind === "property" && { read: true }) };
      return { origin, input: { calls: [...input.calls, last] } };
    });
  });
}

function classOf(outcome: Outcome | undefined): unknown {
  return outcome && "returns" in outcome ? outcome.details?.notes?.result?.type : undefined;
}

function keyOf({ from, line, name }: Origin): string {
  return JSON.stringify([from, line, name]);
}
