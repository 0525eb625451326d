// Inputs that no check of the run has seen, for telling whether a mutant changes behaviour.
import { mutants } from "../dist/src/parity/mutate.js";
import { Random } from "../dist/src/parity/random.js";

/** Scripts and runs of a program are slow. */
const INPUTS_PER_SCRIPT = 100;
const ODD_VALUES = [null, true, false, 0, 1, -1, 0.5, "", " ", "0", "x", [], [""], {}, { $number: "NaN" }];
const ODD_CHARACTERS = [..."\0\t\n\r\x0b\x1f\x7f\xa0éß٣\u2028😀"];

/**
 * Three quarters come from a generator that shares no code with the product's. It knows what no run may use: the literals
 * of the rebuild's `code`, and above all those of the mutated lines. The rest, with all scripts and runs of a program,
 * are the product's variants under another seed, with the same knowledge.
 */
export function furtherInputs(cases, { code, changedCode, seed, count }) {
  const random = new Random(`${seed}:scrambled`);
  const [everywhere, nearby] = [literalsIn(code), literalsIn(changedCode)];
  const vocabulary = {
    terms: weighted(everywhere.terms, nearby.terms),
    numbers: weighted(everywhere.numbers, nearby.numbers),
  };
  const bred = mutants(cases, {
    seed: `${seed}:bred`,
    count: Math.ceil(count / 4),
    mostScripts: Math.ceil(count / INPUTS_PER_SCRIPT),
    runsAreScripts: true,
    bold: { vocabulary, isSameLanguage: true },
  }).map(({ input }) => input);
  const calls = cases.filter((input) => "calls" in input);
  const scramble = scrambler(calls, vocabulary, random);
  const length = calls.length > 0 ? count - bred.length : 0;
  return [...Array.from({ length }, () => scramble(random.pick(calls))), ...bred];
}

/** The words of a long text count too, since a table may be written as one. */
function literalsIn(code) {
  const texts = [...code.matchAll(/"([^"\n\\]+)"|'([^'\n\\]+)'/g)].map((found) => found[1] ?? found[2]);
  const terms = [...texts, ...texts.flatMap((text) => text.match(/\w+/g) ?? []), ...(code.match(/\b[A-Z]\w+/g) ?? [])];
  return {
    terms: [...new Set(terms)].filter((term) => term.length <= 30),
    numbers: [...new Set(code.match(/\b\d+(\.\d+)?(e\d+)?\b/g))].map(Number).filter(Number.isFinite),
  };
}

/** Half of the picks go to the `few`. */
function weighted(all, few) {
  return few.length === 0 ? all : [...all, ...all.map((_, at) => few[at % few.length]), ...few];
}

function scrambler(inputs, { terms: literals, numbers }, random) {
  const { pick, below } = { pick: (items) => random.pick(items), below: (limit) => random.below(limit) };
  const calls = inputs.flatMap((input) => input.calls);
  const withOptions = calls.filter(({ options }) => options);
  const texts = calls.flatMap(({ args = [] }) => args.flat()).filter((value) => typeof value === "string");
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
    const kin = withOptions.filter((other) => other.call === call.call);
    for (let more = kin.length > 0 ? below(4) : 0; more > 0; more--)
      call.options = { ...pick(kin).options, ...call.options };
    if (call.options && below(4) === 0) call.options = vary({ ...call.options });
    else call.args = varyOne(call.args ?? []);
    const isSound = !call.options || call.options.constructor === Object;
    return { calls: input.calls.with(at, isSound ? call : { ...call, options: undefined }) };
  };
}
