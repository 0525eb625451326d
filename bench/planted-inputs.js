// Inputs that no check of the run has seen, for telling whether a mutant changes behaviour.
import { mutants } from "../dist/src/parity/mutate.js";
import { Random } from "../dist/src/parity/random.js";

const MOST_SCRIPTS = 150;
const ODD_VALUES = [null, true, false, 0, 1, -1, 0.5, "", " ", "0", "x", [], [""], {}, { $number: "NaN" }];
const ODD_CHARACTERS = [..."\0\t\n\r\x0b\x1f\x7f\xa0éß٣\u2028😀"];

/**
 * Half are the product's variants under other seeds, of the cases and then of those variants. The other half come from
 * a generator that shares no code with it, and that knows what no run may use: the literals of the rebuild's `code`.
 */
export function furtherInputs(cases, code, { seed, count }) {
  const bred = (parents, name) => {
    const options = { seed: `${seed}:${name}`, count: count / 4, mostScripts: MOST_SCRIPTS / 2, wide: true };
    return mutants(parents, options).map(({ input }) => input);
  };
  const children = bred(cases, "children");
  const random = new Random(`${seed}:scrambled`);
  const calls = cases.filter((input) => "calls" in input);
  const scramble = scrambler(calls, code, random);
  const scrambled = calls.length > 0 ? Array.from({ length: count / 2 }, () => scramble(random.pick(calls))) : [];
  return [...children, ...bred(children, "grandchildren"), ...scrambled]
    .map((input) => ({ input, rank: random.below(2 ** 30) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ input }) => input);
}

function scrambler(inputs, code, random) {
  const { pick, below } = { pick: (items) => random.pick(items), below: (limit) => random.below(limit) };
  const calls = inputs.flatMap((input) => input.calls);
  const texts = calls.flatMap(({ args = [] }) => args.flat()).filter((value) => typeof value === "string");
  const literals = [...code.matchAll(/"([^"\n\\]{1,30})"|'([^'\n\\]{1,30})'/g)].map((found) => found[1] ?? found[2]);
  const numbers = [...new Set(code.match(/\b\d+(\.\d+)?(e\d+)?\b/g))].map(Number).filter(Number.isFinite);
  const piecesOf = (text) => text.match(/\w+|\s+|./gsu) ?? [];
  const piece = () =>
    pick([
      () => pick(piecesOf(pick(texts) ?? "")),
      () => pick(literals),
      () => ` ${pick(literals)} `,
      () => String.fromCharCode(32 + below(95)),
      () => pick(ODD_CHARACTERS),
      () => pick(texts),
    ])() ?? "";
  const text = (value) => {
    const pieces = below(6) === 0 ? [] : piecesOf(value);
    for (let edits = 1 + below(4); edits > 0; edits--) pieces.splice(below(pieces.length + 1), below(3), piece());
    return pieces.join("");
  };
  const number = (value) =>
    pick([
      () => (pick(numbers) ?? 0) + below(3) - 1,
      () => below(130) - 5,
      () => below(10 ** (1 + below(12))) / pick([1, 1, 10, 100, 1000]),
      () => -value,
    ])();
  const vary = (value) => {
    if (value?.$result !== undefined) return value;
    if (below(12) === 0) return pick(ODD_VALUES);
    if (typeof value === "string") return below(8) === 0 ? piece() : text(value);
    if (typeof value === "number") return number(value);
    if (typeof value === "boolean") return !value;
    if (Array.isArray(value)) return varyOne(value);
    const keys = Object.keys(value ?? {});
    if (keys.length === 0 || keys[0].startsWith("$")) return value;
    const key = pick(keys);
    return { ...value, [key]: vary(value[key]) };
  };
  const varyOne = (items) => {
    const at = below(items.length);
    return items.length === 0 || below(10) === 0 ? items.slice(0, at) : items.with(at, vary(items[at]));
  };
  return (input) => {
    const at = pick([0, below(input.calls.length)]);
    const call = { ...input.calls[at] };
    if (call.read) return input;
    const kin = calls.filter((other) => other.call === call.call && other.options);
    for (let more = kin.length > 0 ? below(4) : 0; more > 0; more--)
      call.options = { ...pick(kin).options, ...call.options };
    if (call.options && below(4) === 0) call.options = vary({ ...call.options });
    else call.args = varyOne(call.args ?? []);
    const isSound = !call.options || call.options.constructor === Object;
    return { calls: input.calls.with(at, isSound ? call : { ...call, options: undefined }) };
  };
}
