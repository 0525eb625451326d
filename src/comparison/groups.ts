import type { CaseInput } from "../artifacts/cases.js";
import { keyOf } from "../parity/drafts.js";
import { shrink } from "../parity/shrink.js";
import { type Differs, type Sides, timedOut, trial } from "./verdicts.js";

export interface Found extends Differs {
  input: CaseInput;
}

/** Mismatches of one kind. */
export interface Group<T extends Found> {
  members: T[];
  /** The member that `smallest` was made from. */
  example: T;
  smallest: Found;
}

const MOST_SHRUNK = 10;
const MOST_HALVINGS = 12;

/** The largest group comes first. The first ten are shrunk, and each of the rest has its shortest member. */
export async function groupsOf<T extends Found>(sides: Sides, mismatches: T[]): Promise<Group<T>[]> {
  const byKind = new Map<string, T[]>();
  for (const found of mismatches) {
    const kind = kindOf(sides, found);
    if (!byKind.get(kind)?.push(found)) byKind.set(kind, [found]);
  }
  const groups = [...byKind.values()]
    .sort((a, b) => b.length - a.length)
    .map((members) => {
      const example = members.reduce((a, b) => (keyOf(b.input).length < keyOf(a.input).length ? b : a));
      return { members, example, smallest: example as Found };
    });
  // Each further try of a case that hangs would wait for its time limit.
  const open = groups.slice(0, MOST_SHRUNK).filter(({ example }) => !timedOut(example.actual));
  const shrunk = await shrinkAll(
    sides,
    open.map(({ example }) => example),
  );
  await Promise.all(
    open.map(async (group, at) => {
      group.smallest = await confirmed(sides, group.example, shrunk[at] ?? group.example.input);
    }),
  );
  return groups.map((group) => (timedOut(group.example.actual) ? alone(group) : group));
}

function alone<T extends Found>(group: Group<T>): Group<T> {
  return { ...group, smallest: { ...group.example, after: [] } };
}

/** What is called, and how the results differ, without the particular values. */
function kindOf(sides: Sides, { input, expected, actual }: Omit<Found, "kind" | "after">): string {
  const subject = "calls" in input ? input.calls.at(-1)?.call : "argv" in input ? "argv" : `script ${input.script}`;
  const [first = ""] = sides.differences(expected, actual);
  const words = first.replace(/^at [^:]*:/, "at:").split(/["'[{…]|-?\d|\b(?:true|false|null)\b/)[0];
  const endings = [expected, actual].map((outcome) => Object.keys(outcome).find((key) => key !== "details"));
  return JSON.stringify([subject, endings, words]);
}

/** A smaller input must differ in the same way, or one bug could pass for another. */
function shrinkAll(sides: Sides, examples: Found[]): Promise<CaseInput[]> {
  const kinds = examples.map((example) => kindOf(sides, example));
  return shrink(
    examples.map(({ input }) => input),
    async (inputs, origins) => {
      const expected = await sides.original(inputs);
      const actual = await sides.candidate(inputs, expected);
      return inputs.map((input, at) => {
        const [should, is] = [expected[at], actual[at]];
        if (!should || !is || "no_answer" in should || sides.differences(should, is).length === 0) return false;
        return kindOf(sides, { input, expected: should, actual: is }) === kinds[origins[at] ?? -1];
      });
    },
  );
}

/** The first of these that differs in fresh processes: the shrunk input, the case, the case after those before it. */
async function confirmed(sides: Sides, example: Found, shrunk: CaseInput): Promise<Found> {
  if (!("calls" in example.input) && shrunk === example.input) return example;
  for (const input of new Set([shrunk, example.input])) {
    const found = await differsAfter(sides, [], input);
    if (found) return found;
  }
  let found = example;
  for (let halvings = 0; halvings < MOST_HALVINGS && found.after.length > 1; halvings++) {
    const half = found.after.length >> 1;
    const halves = [found.after.slice(half), found.after.slice(0, half)];
    const [shorter] = (await Promise.all(halves.map((after) => differsAfter(sides, after, example.input)))).filter(
      (tried) => tried !== undefined,
    );
    if (!shorter) break;
    found = shorter;
  }
  return found;
}

async function differsAfter(sides: Sides, after: CaseInput[], input: CaseInput): Promise<Found | undefined> {
  // A verdict goes by identity, and the same input may be among those before.
  const last = { ...input };
  const verdict = (await trial(sides, [...after, last], { repeats: 1 })).get(last);
  return verdict?.kind === "differs" ? { ...verdict, input } : undefined;
}
