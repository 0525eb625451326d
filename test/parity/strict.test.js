import { describe, expect, test } from "vitest";
import { guidedBy } from "../../src/parity/details.js";
import { agrees, differencesOf } from "../../src/parity/outcomes.js";
import { runCases } from "../../src/parity/run-cases.js";
import { localSubject } from "../support/subjects.js";

const LIST = [[2, 1]];
const CALLBACK = [{ $function: "first" }];

/** Each row: the original's function of `x`, a wrong one, the first line of their difference, and the arguments. */
const NODE = {
  head: `
class Base extends Error {}
class Refusal extends Base { constructor(text, fields) { super(text); Object.assign(this, fields); } }
class Hidden extends Error {}
class Box { constructor(n) { this.n = n; this._own = Math.random(); } }
class Crate extends Box {}
const fail = (error) => { throw error; };
const tree = (n) => { const root = new Box([new Box(n)]); root.n[0].up = root; return root; };
Object.assign(exports, { Base, Refusal, Box, Crate });`,
  define: (name, body) => `exports.${name} = (x) => ${body};`,
  files: (text) => ({ "lib.cjs": text }),
  library: { adapter: "node", module: "lib.cjs", paths: [] },
  rows: [
    ["[...x].sort().length", "x.sort().length", "argument 1 is changed: it is now [1,2]", LIST],
    ["x.sort().length", "x.length", "argument 1 is not changed: it should become [1,2]", LIST],
    ["fail(new Base())", "fail(new Base(x.pop()))", "argument 1 is changed: it is now [2]", LIST],
    ["[...x]", "x", "the result: the same object as argument 1, not an object of its own", LIST],
    ["[[...x[0]]]", "[...x]", "at [0]: the same object as [0] of argument 1, not an object of its own", [LIST]],
    ["[[], []]", "Array(2).fill([])", "at [1]: the same object as [0] of the result, not an object of its own"],
    ["({ a: 1, b: 2 })", "({ b: 2, a: 1 })", 'the result: the keys come in the order ["b","a"], not ["a","b"]'],
    ["new Set([1, 2])", "new Set([2, 1])", "at [0]: 2, not 1"],
    ["Buffer.from([1])", "Uint8Array.of(1)", "the result: the class is Uint8Array, not the plain one"],
    ["Int16Array.of(1)", "[1]", "the result: the class is the plain one, not Int16Array"],
    ["Object.create(null)", "({})", "the result: no prototype is unset, not true"],
    ["Array(1)", "[undefined]", "the result: holes is unset, not [0]"],
    ["Object.freeze({})", "({})", 'the result: locked is unset, not "frozen"'],
    ["Object.assign([], { index: 1 })", "[]", "at .index: missing; it should be 1"],
    ["(function* () {})()", "[].values()", "the result: the class is the plain one, not Generator"],
    ["Promise.resolve(1)", "1", "the outcome comes at once, not when it is awaited"],
    ["fail(new Base())", "Promise.reject(new Base())", "the outcome comes when it is awaited, not at once"],
    ["new Box(1)", "new Crate(1)", "the result: the class is Crate, not Box"],
    ["/a/g", "/a/", 'the result: flags is unset, not "g"'],
    ['Symbol.for("a")', 'Symbol("a")', "the result: registered is unset, not true"],
    ["+new Date(Date.UTC(1970, 0))", "+new Date(1970, 0)", "the result: 12600000, not 0"],
    ["fail(new Refusal())", "fail(new Base())", "the error: the class is Base, not Refusal"],
    ["fail(new Hidden())", "fail(new Error())", "the error: the class is Error, not a private subclass of Error"],
    ['fail(new Refusal("a", { line: 1 }))', 'fail(new Refusal("a"))', "the error at .line: missing; it should be 1"],
    ['fail(new Error("a", { cause: 1 }))', 'fail(new Error("a"))', "the error at .cause: missing; it should be 1"],
    ["undefined", 'console.log("a")', 'it prints "a\\n", not ""'],
    ["undefined", 'console.error("a")', "it should not write to standard error"],
    ['process.emitWarning("a", "DeprecationWarning")', "undefined", "its warnings are none, not DeprecationWarning"],
    ["x(1, 2)", "x(1)", "the arguments of callback call 1: 1 item, not 2", CALLBACK],
    ["x(1)", "x(x(1))", "callbacks are called 2 times, not 1", CALLBACK],
    ["tree(1)", "tree(2)", "at .n[0].n: 2, not 1"],
    ['"a".repeat(9999) + "b"', '"a".repeat(9999) + "c"', `the result: …${"a".repeat(20)}c", not …${"a".repeat(20)}b"`],
  ],
  original: `
class Cell { constructor(n) { this.n = n; this.all = [this]; this.label = "a rather long label"; } bump() { this.n++; } peek() { return this.n; } }
class Failure extends Error { constructor() { super("no good"); this.line = 3; this.reason = "no good"; } }
class Bag {}
module.exports = { Cell, bag: () => new Bag(), fail() { throw new Failure(); } };`,
  honest: `
class Cell {
  #n; label = "a rather long label"; reads = 0; endless = (function* () { for (;;) yield 1; })();
  constructor(n) { this.#n = n; }
  get n() { return this.#n; }
  get all() { return [this]; }
  bump() { this.#n++; }
  peek() { this.reads++; return this.#n; }
}
class Trouble extends Error { column = 1; get line() { return 3; } }
class Sack {}
module.exports = { Cell, Sack, Trouble, bag: () => new Sack(), fail() { throw new Trouble("other words"); } };`,
  bump: "this.#n++;",
  paths: {
    files: {
      "package.json": '{"name": "lib", "exports": {".": "./lib.cjs", "./deep/*": "./src/*.mjs"}}',
      "lib.cjs": "",
      "src/one.mjs": "export const get = () => 1;",
    },
    module: ".",
    found: ["lib/deep/one:get", "./deep/one:get"],
    absent: "./src/one.mjs:get",
  },
};

const PYTHON = {
  head: `
import collections, datetime as dt, decimal, fractions, re, sys, warnings
class Base(Exception): pass
class Refusal(Base):
    def __init__(self, *args, **fields): super().__init__(*args); vars(self).update(fields)
class _Text(str): pass
class Box:
    def __init__(self, n): self.n = n; self._own = id(self)
class Crate(Box): pass
def fail(error, cause=None): raise error from cause
def tree(n): root = Box([Box(n)]); root.n[0].up = root; return root
NOON = dt.datetime(2020, 1, 1, 12)`,
  define: (name, body) => `def ${name}(x=None): return ${body}`,
  files: (text) => ({ "lib.py": text }),
  library: { adapter: "python", module: "lib", paths: ["."] },
  rows: [
    ["None", "x.sort()", "argument 1 is changed: it is now [1,2]", LIST],
    ["x.sort()", "None", "argument 1 is not changed: it should become [1,2]", LIST],
    ["fail(Base())", "x.pop() and fail(Base())", "argument 1 is changed: it is now [2]", LIST],
    ["list(x)", "x", "the result: the same object as argument 1, not an object of its own", LIST],
    ["[[], []]", "[[]] * 2", "at [1]: the same object as [0] of the result, not an object of its own"],
    ["dict(a=1, b=2)", "dict(b=2, a=1)", 'the result: the keys come in the order ["b","a"], not ["a","b"]'],
    ['{"2": 0, "1": 0}', '{"1": 0, "2": 0}', 'the result: the keys come in the order ["1","2"], not ["2","1"]'],
    ["{1: 0, 2: 0}", "{2: 0, 1: 0}", "at [0][0]: 2, not 1"],
    ["1", "1.0", "the result: 1.0, not 1"],
    ["1", "True", "the result: true, not 1"],
    ["[1]", "(1,)", "the result: a tuple [1], not [1]"],
    ["{}", "collections.OrderedDict()", "the result: the class is OrderedDict, not the plain one"],
    ['"a"', '_Text("a")', "the result: the class is a private subclass of str, not the plain one"],
    ['b"a"', 'bytearray(b"a")', "the result: the class is bytearray, not the plain one"],
    ["frozenset()", "set()", "the result: the class is the plain one, not frozenset"],
    ["(n for n in ())", "iter(())", "the result: the class is the plain one, not generator"],
    ["fail(Base())", "(fail(Base()) for _ in [1])", "the outcome comes when its result is iterated, not at once"],
    ["Box(1)", "Crate(1)", "the result: the class is Crate, not Box"],
    ['re.compile("a", re.I)', 're.compile("a")', "the result: flags is unset, not 2"],
    [
      "NOON.replace(tzinfo=dt.timezone.utc)",
      "NOON",
      'the result: {"$date":"2020-01-01T12:00:00"}, not {"$date":"2020-01-01T12:00:00+00:00"}',
    ],
    ["NOON.replace(fold=1)", "NOON", "the result: fold is unset, not 1"],
    ["dt.time(1)", "dt.time(2)", 'the result: text is "02:00:00", not "01:00:00"'],
    ["0", "dt.datetime.fromtimestamp(0).hour", "the result: 20, not 0"],
    ['decimal.Decimal("1.0")', "decimal.Decimal(1)", 'the result: {"$decimal":"1"}, not {"$decimal":"1.0"}'],
    ["fractions.Fraction(1, 2)", "fractions.Fraction(1, 3)", 'the result: text is "1/3", not "1/2"'],
    ["fail(KeyError())", "fail(IndexError())", "the error: the class is IndexError, not KeyError"],
    ["fail(Refusal())", "fail(Base())", "the error: the class is Base, not Refusal"],
    ["fail(Refusal(lineno=1))", "fail(Refusal())", "the error at .lineno: missing; it should be 1"],
    ['fail(Base("a", 1))', 'fail(Base("b", 2))', "the error at .args[1]: 2, not 1"],
    ["fail(Base(), Base())", "fail(Base())", "the error at .__cause__: missing; it should be an instance {}"],
    ["None", 'print("a")', 'it prints "a\\n", not ""'],
    ['print("a", file=sys.stderr)', "None", "it should write to standard error"],
    ['warnings.warn("a", FutureWarning)', 'warnings.warn("a")', "its warnings are UserWarning, not FutureWarning"],
    ["x(1, 2)", "x(1, 3)", "the arguments of callback call 1 at [1]: 3, not 2", CALLBACK],
    ["tree(1)", "tree(2)", "at .n[0].n: 2, not 1"],
  ],
  original: `
class Cell:
    def __init__(self, n): self.n = n; self.all = [self]; self.kinds = {0, 8}; self.flat = True
    def bump(self): self.n += 1
    def peek(self): return self.n
class _Failure(ValueError):
    def __init__(self): super().__init__("no good"); self.line = 3; self.msg = "no good"
class _Bag(tuple): pass
def bag(): return _Bag()
def fail(): raise _Failure()`,
  honest: `
import itertools
class Cell:
    flat = True
    def __init__(self, n): self._n = n; self.reads = 0; self.endless = itertools.count(); self.kinds = {8, 0}
    n = property(lambda self: self._n)
    all = property(lambda self: [self])
    def bump(self): self._n += 1
    def peek(self): self.reads += 1; return self._n
class Trouble(ValueError): line = 3
class Sack(tuple): pass
def bag(): return Sack()
def fail(): raise Trouble("other words")`,
  bump: "self._n += 1",
  paths: {
    files: { "lib/__init__.py": "from .one import one", "lib/one.py": "def one(): pass\ndef get(): return 1" },
    module: "lib",
    found: ["one.get", "lib.one.get", "lib.one:get"],
    absent: "two.get",
  },
};

describe.for([NODE, PYTHON])("$library.adapter", (side) => {
  const subjectOf = (files, more) =>
    localSubject(files, { library: { ...side.library, spelling: "same", strict: true, ...more } });

  /** What the original gives, and how each of the others differs from it on each input. */
  async function compare(inputs, original, ...others) {
    const given = await runCases(subjectOf(side.files(original)), inputs);
    const expected = given.map(({ message: _wording, ...outcome }) => outcome);
    const cases = inputs.map((input, at) => ({ input, expected: expected[at] }));
    const differences = others.map(async (text) => {
      const outcomes = await runCases(guidedBy(subjectOf(side.files(text)), cases), inputs);
      return outcomes.map((actual, at) => differencesOf(expected[at], actual));
    });
    return [expected, ...(await Promise.all(differences))];
  }

  test("each kind of difference is told in a few words, and equal code has none", async () => {
    const [right, wrong] = [0, 1].map((column) =>
      [side.head, ...side.rows.map((row, at) => side.define(`f${at}`, row[column]))].join("\n"),
    );
    const inputs = side.rows.map(([, , , args], at) => ({ calls: [{ call: `f${at}`, args }] }));
    const [expected, same, other] = await compare(inputs, right, right, wrong);
    expect(same.flat()).toEqual([]);
    expect(other.map(([first]) => first)).toEqual(side.rows.map(([, , line]) => line));
    expect(JSON.stringify(expected)).not.toMatch(/Hidden|_Text|_own|lib\.|stack/);

    const plain = await runCases(subjectOf(side.files(right), { strict: false }), inputs);
    expect(plain.filter((outcome) => "details" in outcome)).toEqual([]);
    // So a written case is confirmed.
    const unconfirmed = plain.filter((it, at) => "returns" in it && !agrees(it, expected[at], "across-languages"));
    expect(unconfirmed).toEqual([]);
  });

  test("an honest rebuild may use properties, further fields and classes of its own", async () => {
    const cell = { call: "Cell", args: [1] };
    const inputs = [
      [cell],
      [cell, { call: "peek", on: 0 }],
      [cell, { call: "bump", on: 0 }],
      [{ call: "bag" }],
      [{ call: "fail" }],
    ].map((calls) => ({ calls }));
    const idle = side.honest.replace(side.bump, "0");
    const [, honest, wrong] = await compare(inputs, side.original, side.honest, idle);
    expect(honest.flat()).toEqual([]);
    expect(wrong.flat()).toEqual(["the receiver is not changed: .n of the receiver should become 2"]);
  });

  test("a name is reached through its import path, and a plain result has nothing to add", async () => {
    const { files, module, found, absent } = side.paths;
    const outcomes = await runCases(
      subjectOf(files, { module }),
      [...found, absent].map((call) => ({ calls: [{ call }] })),
    );
    expect(outcomes).toEqual([
      ...found.map(() => ({ returns: 1, details: {} })),
      { no_answer: expect.stringContaining("is not there") },
    ]);
  });

  test("replies that outgrow one file go on in another", async () => {
    const text = side.define("big", side === NODE ? '"a".repeat(900000)' : '"a" * 900000');
    const outcomes = await runCases(subjectOf(side.files(text)), Array(40).fill({ calls: [{ call: "big" }] }));
    expect(outcomes.map(({ returns }) => returns?.length)).toEqual(Array(40).fill(900_000));
  });
});

test("details count only where they are expected, and an adapter cannot get out of them", () => {
  const actual = { returns: 1, details: { stdout: "a" } };
  expect(differencesOf({ returns: 1 }, actual)).toEqual([]);
  expect(differencesOf({ returns: 1, details: {} }, { returns: 1 })).toEqual(["its adapter reports no details"]);
  expect(differencesOf({ returns: { a: [1] } }, { returns: { a: [2] } }, "across-languages")).toEqual([
    "at .a[0]: 2, not 1",
  ]);
});
