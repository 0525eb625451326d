import type { Call, CaseInput, LibraryInput } from "../artifacts/cases.js";
import type { Random } from "./random.js";

const PLAIN_VALUES = [null, true, false, 0, 1, "", "1", []];

/** The calls of these inputs, by name. */
export function callsByName(inputs: CaseInput[]): Map<string, Call[]> {
  const calls = inputs.flatMap((input) => ("calls" in input ? input.calls : [])).filter(({ read }) => !read);
  const byName = new Map<string, Call[]>();
  for (const call of calls) byName.set(call.call, [...(byName.get(call.call) ?? []), call]);
  return byName;
}

/**
 * Leaves out a last argument, or gives an argument or an option a value of another kind. It does so only where the
 * `examples` do too: elsewhere the original's answer is an accident, which no spec would state.
 */
export function editKind(
  { calls }: LibraryInput,
  examples: Map<string, Call[]>,
  random: Random,
): LibraryInput | undefined {
  const at = random.below(calls.length);
  const call = calls[at];
  if (!call || call.read) return undefined;
  const { args = [], options = {} } = call;
  const kin = examples.get(call.call) ?? [];
  const otherThan = (shown: unknown[], make: (value: unknown) => Call) => {
    const values = shown.filter((value) => value !== undefined);
    if (new Set(values.map(kindOf)).size < 2) return [];
    return [() => make(random.pick(random.below(2) ? PLAIN_VALUES : values.filter(canLend)) ?? null)];
  };
  const isShorter = (other: Call) => (other.args ?? []).length === args.length - 1;
  const edit = random.pick([
    ...(!call.options && kin.some(isShorter) ? [() => ({ ...call, args: args.slice(0, -1) })] : []),
    ...args.flatMap((_, n) =>
      otherThan(
        kin.map((other) => other.args?.[n]),
        (value) => ({ ...call, args: args.with(n, value) }),
      ),
    ),
    ...Object.keys(options).flatMap((key) =>
      otherThan(
        kin.map(({ options = {} }) => (Object.hasOwn(options, key) ? options[key] : undefined)),
        (value) => ({ ...call, options: { ...options, [key]: value } }),
      ),
    ),
  ]);
  return edit && { calls: calls.with(at, edit()) };
}

/** A `$result` points into its own sequence of calls, and means nothing in another. */
export function canLend(value: unknown): boolean {
  return !JSON.stringify(value).includes('{"$result":');
}

function kindOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "list" : typeof value;
}
