import fc from "fast-check";

const pick = (...values) => fc.constantFrom(...values);
const unit = pick("", "b", "B", "kb", "KB", "Kb", "mb", "MB", "gb", "GB", "tb", "TB", "pb", "PB", "k", "xb");
const odd = pick(null, undefined, true, {}, [], Number.NaN, Number.POSITIVE_INFINITY, "", 0, -0);
const number = fc.oneof(
  fc.integer({ min: -5000, max: 5000 }),
  fc.double({ min: -1e6, max: 1e6, noNaN: true }),
  fc.tuple(fc.integer({ min: -99_999, max: 99_999 }), fc.nat(6)).map(([n, power]) => (n / 100) * 1024 ** power),
  fc.tuple(fc.nat(6), pick(-1, 0, 1)).map(([power, off]) => 1024 ** power + off),
);
const digits = fc.oneof(
  fc.nat(99_999).map(String),
  fc.nat(9999).map((n) => String(n / 100)),
  pick(".5", "5.", "1e3", "0x1f", "1,000"),
);
const text = fc.oneof(
  {
    weight: 5,
    arbitrary: fc
      .tuple(pick("", "", "-", "+", " "), digits, pick("", "", " ", "  ", "\t"), unit, pick("", "", "", " "))
      .map((parts) => parts.join("")),
  },
  { weight: 1, arbitrary: fc.string({ maxLength: 6 }) },
);
const options = fc.option(
  fc.record(
    {
      decimalPlaces: fc.oneof(fc.nat(6), pick(null, undefined)),
      fixedDecimals: pick(true, false, 1, undefined),
      thousandsSeparator: pick("", ",", ".", " ", "_", null),
      unit,
      unitSeparator: pick("", " ", "\t", null),
    },
    { requiredKeys: [] },
  ),
  { nil: undefined },
);
const call = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(pick("call", "format"), number, options) },
  { weight: 3, arbitrary: fc.tuple(pick("call", "parse"), text, pick(undefined)) },
  { weight: 1, arbitrary: fc.tuple(pick("call", "format", "parse"), fc.oneof(odd, number, text), options) },
);

/** The seeded inputs, of `count`, on which two implementations of the `bytes` API differ in result or kind of error. */
export function disagreements(original, rebuilt, count) {
  const outcome = (library, [entry, ...args]) => {
    try {
      return (entry === "call" ? library : library[entry])(...args);
    } catch (error) {
      return error.name;
    }
  };
  return fc
    .sample(call, { seed: 1024, numRuns: count })
    .filter((input) => !Object.is(outcome(original, input), outcome(rebuilt, input)));
}
