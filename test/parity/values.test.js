import { expect, test } from "vitest";
import { sameValue, tagOf, valueProblem } from "../../src/parity/values.js";

const modesOf = (a, b) => ["same-language", "across-languages"].filter((mode) => sameValue(a, b, mode)).length;

test.for([
  [{ a: 1, b: [2] }, { b: [{ $float: 2 }], a: 1 }, 2],
  [{ $set: [1, "a"] }, { $set: ["a", 1] }, 2],
  [
    {
      $map: [
        [1, 2],
        [3, 4],
      ],
    },
    {
      $map: [
        [3, 4],
        [1, 2],
      ],
    },
    2,
  ],
  [{ $date: "2020-01-02T03:04:05.000Z" }, { $date: "2020-01-02T03:04:05+00:00" }, 2],
  [{ $undefined: true }, null, 1],
  [{ $tuple: [1] }, [1], 1],
  [{ $object: { a: 1 } }, { a: 1 }, 1],
  [{ $map: [["a", 1]] }, { a: 1 }, 1],
  [{ $integer: "1152921504606846976" }, 2 ** 60, 1],
  [{ $number: "-0" }, 0, 1],
  [{ $integer: "1152921504606846977" }, 2 ** 60, 0],
  [true, 1, 0],
  ["1", 1, 0],
  [[1, 2], [2, 1], 0],
  [{ $set: [1] }, [1], 0],
  [{ $literal: { $undefined: true } }, { $undefined: true }, 0],
  [JSON.parse('{"__proto__":1}'), {}, 0],
  [{ $set: 1 }, { $set: 1 }, 0],
])("%j and %j are equal in %i modes", ([a, b, modes]) => {
  expect(modesOf(a, b)).toBe(modes);
});

test("malformed and unknown tags are found at any depth, but not behind an escape", () => {
  expect([{ $set: [] }, { $a: 1, b: 2 }, ["$a"], null].map(tagOf)).toEqual(["$set", undefined, undefined, undefined]);
  expect(valueProblem([{ a: { $tuple: [{ $bytes: "?" }] } }])).toBe('"$bytes" must hold base64 text.');
  expect(valueProblem({ $function: { returns: { $link: 1 } } })).toContain("not a known tag");
  expect(valueProblem({ $ref: 1 })).toBe('"$ref" must hold a path.');
  expect(valueProblem(JSON.parse("[".repeat(2000) + "]".repeat(2000)))).toContain("nested");
  expect(valueProblem({ $literal: { $ref: 1 } })).toBeUndefined();
});
