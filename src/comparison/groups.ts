import { isDeepStrictEqual } from "node:util";
import type { CaseInput } from "../artifacts/cases.js";
import { keyOf } from "../parity/drafts.js";
import { shrink } from "../parity/shrink.js";
import { type Differs, type Sides, timedOut } from "./verdicts.js";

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
    // Scripts have no name by which to tell what they try.
    const kind = kindOf(sides, found) + ("script" in found.input ? found.input.script : "");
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
  const together = await differingInBothOrders(sides, shrunk);
  await Promise.all(
    open.map(async (group, at) => {
      group.smallest = together?.[at] ?? (await confirmed(sides, group.example, shrunk[at] ?? group.example.input));
    }),
  );
  return groups.map((group) => (timedOut(group.example.actual) ? alone(group) : group));
}

function alone<T extends Found>(group: Group<T>): Group<T> {
  return { ...group, smallest: { ...group.example, after: [] } };
}

/** What is called, and how the results differ, without the particular values. */
function kindOf(sides: Sides, { input, expected, actual }: Omit<Found, "kind" | "after">): string {
  const subject = "calls" in input ? input.calls.at(-1)?.call : "argv" in input;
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
    async (inputs, origins) =>
      (await differing(sides, inputs)).map((found, at) => !!found && kindOf(sides, found) === kinds[origins[at] ?? -1]),
  );
}

/** Spares each of many inputs two processes of its own. Undefined: they are few, or what ran before may matter. */
async function differingInBothOrders(sides: Sides, inputs: CaseInput[]): Promise<Found[] | undefined> {
  if (inputs.length <= 2) return undefined;
  const [forth, back] = await Promise.all([differing(sides, inputs), differing(sides, inputs.toReversed())]);
  const found = forth.filter((one) => one !== undefined);
  return found.length === inputs.length && isDeepStrictEqual(forth, back.toReversed()) ? found : undefined;
}

/** The first of these that differs in fresh processes: the shrunk input, the case, the case after those before it. */
async function confirmed(sides: Sides, example: Found, shrunk: CaseInput): Promise<Found> {
  if (shrunk === example.input && (!("calls" in shrunk) || example.after.length === 0)) return example;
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
  const found = (await differing(sides, [...after, input])).at(-1);
  return found && { ...found, after };
}

/** Runs the inputs once on each side. Undefined stands for one that does not differ. */
async function differing(sides: Sides, inputs: CaseInput[]): Promise<(Found | undefined)[]> {
  const standard = await sides.original(inputs);
  const actuals = await sides.candidate(inputs, standard);
  return inputs.map((input, at) => {
    const [expected, actual] = [standard[at], actuals[at]];
    const differs = expected && actual && !("no_answer" in expected) && sides.differences(expected, actual).length > 0;
    return differs ? { kind: "differs", input, expected, actual, after: [] } : undefined;
  });
}
