import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { showParity } from "../../src/ui/parity.js";
import { BIN, cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { machine } from "../support/scripted.js";

const LIST = [[2, 1]];
const manifest = (fields) => JSON.stringify({ name: "lib", version: "1.0.0", ...fields });

/** Each row: a function's name, the original's body, a wrong one, what must be said of it, and the arguments. */
const NODE = {
  rows: [
    ["argument", "[...x].sort().length", "x.sort().length", /argument 1 is changed/, LIST],
    ["order", "({ a: 1, b: 2 })", "({ b: 2, a: 1 })", /keys come in the order/],
    ["errorClass", "fail(new Refusal())", "fail(new Error())", /class is Error, not Refusal/],
    ["errorField", "fail(Object.assign(new Refusal(), { line: 3 }))", "fail(new Refusal())", /\.line: missing/],
    ["zone", 'new Date("2020-01-01T12:00+02:00")', 'new Date("2020-01-01T12:00Z")', /12:00.*not.*10:00/],
    ["sharing", "[...x]", "x", /same object as argument 1/, LIST],
    ["prototype", "Object.create(null)", "({})", /no prototype/],
    ["later", "Promise.resolve(1)", "1", /comes at once/],
    ["noise", "undefined", 'console.log("a")', /it prints/],
    ["callback", "x(1, 2)", "x(1)", /callback call 1/, [{ $function: "first" }]],
  ],
  define: (name, body) => `exports.${name} = (x) => ${body};`,
  files: (text, word) => ({
    "package.json": manifest({ bin: { say: "cli.js" } }),
    "index.js": `class Refusal extends Error {}
const fail = (error) => { throw error; };
exports.Refusal = Refusal;
exports.WORD = "${word}";
${text}`,
    "cli.js": 'console.log(require("./index.js").WORD);',
  }),
  script: 'console.log(require("lib").WORD);',
  whole: {
    "package.json": manifest({ bin: { say: "cli.js" } }),
    "index.js": "exports.one = () => 1; exports.two = () => 2; exports.Box = class { open() {} };",
    "extra.js": "exports.three = () => 3;",
    "cli.js": "",
  },
  lacking: {
    "package.json": manifest({ files: ["index.js"] }),
    "index.js": "exports.one = () => 1; exports.Box = class {};",
    "extra.js": "exports.three = () => 3;",
  },
  missing: [/lib:Box\.open/, /lib:two/, /lib\/extra/, /command say/],
  broken: { "package.json": manifest(), "index.js": 'require("absent");' },
};

const PYTHON = {
  rows: [
    ["argument", "len(sorted(x))", "x.sort() or len(x)", /argument 1 is changed/, LIST],
    ["order", "dict(a=1, b=2)", "dict(b=2, a=1)", /keys come in the order/],
    ["error_class", "_fail(Refusal())", "_fail(ValueError())", /class is ValueError, not Refusal/],
    ["error_field", "_fail(Refusal(), line=3)", "_fail(Refusal())", /\.line: missing/],
    ["zone", "_NOON.replace(tzinfo=datetime.timezone.utc)", "_NOON", /not .*\+00:00/],
    ["sharing", "list(x)", "x", /same object as argument 1/, LIST],
    ["sequence", "[1]", "(1,)", /a tuple/],
    ["number", "1", "1.0", /1\.0, not 1/],
    ["later", "(n for n in [1])", "[1]", /generator|iter/],
    ["warning", 'warnings.warn("old", DeprecationWarning)', "None", /warnings are none/],
  ],
  define: (name, body) => `def ${name}(x=None): return ${body}`,
  files: (text, word) => ({
    "lib/__init__.py": `import datetime, warnings
class Refusal(ValueError): pass
def _fail(error, **fields):
    vars(error).update(fields)
    raise error
_NOON = datetime.datetime(2020, 1, 1, 12)
WORD = "${word}"
${text}`,
    "lib/__main__.py": "import lib\nprint(lib.WORD)",
  }),
  script: "import lib\nprint(lib.WORD)",
  whole: {
    "lib/__init__.py": "def one(): return 1\ndef two(): pass\ndef pad(text, width=8): pass\ndef cut(text, end): pass",
    "lib/extra.py": "def three(): pass",
  },
  lacking: { "lib/__init__.py": "def one(): return 1\ndef pad(text, width=4): pass\ndef cut(text, stop): pass" },
  missing: [/lib:cut .*end/, /lib:pad .*width/, /lib:two/, /lib\.extra/],
  broken: { "lib/__init__.py": "import absent" },
};

/** Most tests go without the sandbox, whose many starts would take half their time. */
async function parity(source, code, cases = [], more = {}) {
  const trees = { source: tempFolder(source), code: tempFolder(code) };
  const report = await compareTrees({
    ...trees,
    cases: cases.map((it) => JSON.stringify(it)),
    machine,
    unsafeNoSandbox: true,
    ...more,
  });
  return { ...report, exit: showParity(report).exit };
}

describe.each([
  ["JavaScript", NODE],
  ["Python", PYTHON],
])("%s", (_, { rows, define, files, script, whole, lacking, missing, broken }) => {
  const [original, wrong] = ["right", "wrong"].map((word, side) =>
    files(rows.map((row) => define(row[0], row[1 + side])).join("\n"), word),
  );
  const calls = rows.map(([call, , , , args]) => ({ call, args }));

  test("equal trees exit 0", async () => {
    const report = await parity(original, original, [...calls, { script }, { argv: [] }], { unsafeNoSandbox: false });
    const total = rows.length + 2;
    expect(report).toMatchObject({ exit: 0, total, matched: total, mismatches: [], missing: [], dropped: [] });
    expect(report).toMatchObject({ constants: { total: 1, matched: 1 }, exam: null });
    expect(report.reach.lines.reached).toBeGreaterThan(0);
  });

  test("each thing that a caller can observe is a mismatch, which exits 1", async () => {
    const report = await parity(original, wrong, calls);
    expect(report).toMatchObject({ exit: 1, total: rows.length, matched: 0, missing: [] });
    expect(report.mismatches.map(({ differences }) => differences.join("\n"))).toEqual([
      ...rows.map((row) => expect.stringMatching(row[3])),
      'the result: "wrong", not "right"',
    ]);
  });

  test("whatever is missing exits 1, though every case matches", async () => {
    const report = await parity(whole, lacking, [{ call: "one" }]);
    expect(report).toMatchObject({ exit: 1, total: 1, matched: 1 });
    expect(report.missing).toEqual(expect.arrayContaining(missing.map((text) => expect.stringMatching(text))));
  });

  test("an original that cannot be run exits 2", async () => {
    await expect(parity(broken, whole)).rejects.toMatchObject({ exit: 2, message: expect.stringContaining("absent") });
  });
});

const ONE = { "package.json": manifest(), "index.js": "exports.one = () => 1;" };
const library = (text) => ({ ...ONE, "index.js": text });

test("the file that `exports` names is the one that is compared", async () => {
  const code = {
    ...ONE,
    "package.json": manifest({ name: "mine", exports: { ".": "./other.js", "./*": "./*" } }),
    "other.js": "exports.one = () => 2;",
  };
  const report = await parity(ONE, code, [{ call: "one" }]);
  expect(report.exit).toBe(1);
  expect(report.mismatches.map(({ candidate }) => candidate)).toMatchObject([{ returns: 2 }]);
});

test("a file that only `require` is sent to is compared too", async () => {
  const exports = { ".": { import: "./index.js", require: "./other.js" }, "./*": "./*" };
  const code = { ...ONE, "package.json": manifest({ exports }), "other.js": "exports.one = () => 2;" };
  const report = await parity(ONE, code, [{ call: "one" }]);
  expect(report).toMatchObject({ exit: 1, total: 1, matched: 0, mismatches: [{ loaded_by: "require" }] });
});

test("a constant and an import path are compared by each way of loading", async () => {
  const sub = { import: "./sub.js", require: "./other.js" };
  const text = (value) => `exports.VALUE = ${value}; exports.two = () => ${value};`;
  const tree = (value) => ({
    ...ONE,
    "package.json": manifest({ exports: { ".": "./index.js", "./sub": sub } }),
    "sub.js": text(2),
    "other.js": text(value),
  });
  const report = await parity(tree(2), tree(3), [{ call: "./sub:two" }]);
  expect(report).toMatchObject({ exit: 1, matched: 0 });
  expect(new Set(report.mismatches.map(({ from }) => from))).toEqual(new Set(["case", "constant"]));
});

test.each([
  ["JavaScript", (n) => library(`exports.Box = class { #n = ${n}; get size() { return this.#n; } };`)],
  ["Python", (n) => ({ "lib.py": `class Box:\n    def __str__(self): return "${n}"\n` })],
])("in %s, an instance's properties and text count", async (_, tree) => {
  const report = await parity(tree(1), tree(2), [{ call: "Box" }]);
  expect(report).toMatchObject({ exit: 1, total: 1, matched: 0, mismatches: [{ line: 1 }] });
});

test.each([
  ["JavaScript", ONE, library(`${ONE["index.js"]} console.log("hello");`)],
  ["Python", { "lib.py": "def one(): pass\n" }, { "lib.py": "print('hello')\ndef one(): pass\n" }],
])("in %s, what the new code prints on loading is a difference", async (_, original, code) => {
  expect(await parity(original, code)).toMatchObject({ exit: 1, total: 0, mismatches: [{ from: "loading" }] });
});

test("a single file is imported by its name, and a script that imports what is not there is dropped", async () => {
  const scripts = ["slug", "absent"].map((name) => ({ script: `console.log(require("${name}").one());` }));
  const report = await parity({ "slug.js": ONE["index.js"] }, { "mine.js": "exports.one = () => 2;" }, scripts);
  expect(report).toMatchObject({ exit: 1, total: 1, mismatches: [{ original: { stdout: "1\n" } }] });
  expect(report.dropped).toMatchObject([{ line: 2, reason: expect.stringContaining("'absent'") }]);
});

test("a program without a manifest is started, and its inner names do not count", async () => {
  const original = { "up.py": "import sys\ndef shout(text): return text.upper()\nprint(shout(sys.argv[1]))\n" };
  const code = { "index.js": "console.log(process.argv[2].toUpperCase());" };
  expect(await parity(original, code, [{ argv: ["a"] }])).toMatchObject({ exit: 0, total: 1, matched: 1 });
});

test("a bare Python package is imported by the original's name, whatever its folder is called", async () => {
  const files = { "__init__.py": "from ._inner import one\n", "_inner.py": "def one(): return 1\n" };
  const [source, code] = ["lib", "my lib"].map((name) =>
    join(tempFolder(Object.fromEntries(Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]))), name),
  );
  const report = await parity({}, {}, [{ script: "import lib\nprint(lib.one())" }], {
    source,
    code,
    unsafeNoSandbox: false,
  });
  expect(report).toMatchObject({ exit: 0, total: 1, matched: 1 });
});

test("new code cannot load a copy of the original from its dependencies", async () => {
  const code = {
    "package.json": manifest({ name: "mine", dependencies: { old: "npm:lib" } }),
    "index.js": 'module.exports = require("old");',
    "node_modules/old/package.json": ONE["package.json"],
    "node_modules/old/index.js": ONE["index.js"],
  };
  const report = await parity(ONE, code, [], { unsafeNoSandbox: false });
  expect(report).toMatchObject({ exit: 1, not_loaded: expect.stringContaining("old") });
  expect(report.notes).toEqual([expect.stringContaining("was hidden")]);
  expect(showParity(report).json.reach).toMatchObject({ lines: { reached: 0, total: 0 } });
});

test("a script and a command count, with the files that they leave", async () => {
  const [source, code] = ["0o600", "0o644"].map((mode) => ({
    "lib.py": `import os
def save(): os.close(os.open("out", os.O_CREAT, ${mode}))
if __name__ == "__main__": save()`,
  }));
  const report = await parity(source, code, [{ script: "import lib; lib.save()" }, { argv: [] }]);
  const differences = ['"./out": as usual, not a file with mode 600'];
  expect(report).toMatchObject({ exit: 1, mismatches: [{ differences }, { differences }] });
});

test("new code cannot pass its calls on to the original", async () => {
  const app = tempFolder({
    "node_modules/lib/package.json": manifest(),
    "node_modules/lib/index.js": ONE["index.js"],
    "mine/package.json": manifest(),
    "mine/index.js": 'module.exports = require("/work/node_modules/lib");',
  });
  const report = await compareTrees({ source: join(app, "node_modules/lib"), code: join(app, "mine"), machine });
  expect(report).toMatchObject({ verdict: "different", not_loaded: expect.stringContaining("Cannot find module") });
});

test("a Python package of another name is no drop-in", async () => {
  const report = await parity({ "lib.py": "def one(): pass" }, { "mine.py": "def one(): pass" });
  expect(report).toMatchObject({ exit: 1, missing: ["module lib is missing: the new code is imported as mine"] });
});

test("across languages, names take each side's spelling", async () => {
  const source = library("exports.addOne = (n) => n + 1; exports.takeOne = (n) => n - 1;");
  const report = await parity(source, { "lib.py": "def add_one(n): return n + 1" }, [{ call: "addOne", args: [1] }]);
  expect(report).toMatchObject({ exit: 1, total: 1, matched: 1, missing: ["function lib:takeOne is missing"] });
});

test("cases for which the original sets no standard are dropped, and with no other nothing has passed", async () => {
  const code = library("exports.toss = () => Math.random();");
  const report = await parity(code, code, [{ call: "toss" }, { call: "tos" }]);
  expect(report).toMatchObject({ exit: 2, verdict: "nothing-compared", total: 0, mismatches: [] });
  expect(report.dropped.map(({ reason }) => reason)).toEqual([
    "The original gives another result each time.",
    'The name "tos" is not there.',
  ]);
});

test("an error's wording counts only on request", async () => {
  const [source, code] = ["no", "never"].map((word) => library(`exports.f = () => { throw new Error("${word}"); };`));
  expect(await parity(source, code, [{ call: "f" }])).toMatchObject({ exit: 0, reworded: 1 });
  expect(await parity(source, code, [{ call: "f" }], { messages: true })).toMatchObject({ exit: 1, matched: 0 });
});

test("a difference that needs an earlier call is shown with it", async () => {
  const source = { "lib.py": "def put(n): pass\ndef get(): return 0" };
  const code = { "lib.py": "_kept = [0]\ndef put(n): _kept.append(n)\ndef get(): return _kept[-1]" };
  const { examples } = await parity(source, code, [{ call: "put", args: [1] }, { call: "get" }]);
  expect(examples).toMatchObject([{ command: expect.stringMatching(/--case '.*"put".*' --case '.*"get"/) }]);
});

test("a person gets the smallest input, both results, and a line that shows it again", async () => {
  const cwd = tempFolder({
    "old one/package.json": manifest(),
    "old one/index.js": "exports.clean = (text) => text;",
    "new/package.json": manifest(),
    "new/index.js": `exports.clean = (text) => text.replace("'é", "");`,
    "cases.jsonl": `{"call": "clean", "args": ["fine"]}\n{"call": "clean", "args": ["a long l'été text"]}\n`,
  });
  const temporary = tempFolder();
  const flags = ["--source", "old one", "--code", "new", "--cases", "cases.jsonl"];
  const { exitCode, stdout } = await cleanroom(["parity", ...flags], { cwd, env: { TMPDIR: temporary } });
  const shown = /input +clean\("'é"\)\n +original +returns "'é"\n +new code +returns ""\n/;
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(shown);
  expect(stdout).toMatch(/Cases +1 of 2 match/);
  expect(readdirSync(temporary)).toEqual([]);

  const [line] = /cleanroom parity .*/.exec(stdout);
  const pasted = `cleanroom() { "$NODE" "$BIN" "$@"; }; ${line}`;
  const again = await execa("sh", ["-c", pasted], { cwd, env: { NODE: process.execPath, BIN }, reject: false });
  expect(again.exitCode).toBe(1);
  expect(again.stdout).toMatch(shown);
});

test("a corpus becomes cases, and a test of the original's that fails on the new code exits 1", async () => {
  const tests = `import unittest, lib
class Words(unittest.TestCase):
    def test_two(self): self.assertEqual(lib.parse("a b"), ["a", "b"])
    def test_none(self): self.assertEqual(lib.parse(""), [])
    def test_stale(self): self.assertEqual(lib.parse("a"), [])`;
  const source = { "lib.py": "def parse(text): return text.split()", "tests/test_lib.py": tests };
  const code = { "lib.py": "def parse(text): return text.split() or None" };
  const corpus = tempFolder({ "one.txt": "a b", "two.txt": "c" });
  expect(await parity(source, code, [], { corpus, exam: ["tests"] })).toMatchObject({
    exit: 1,
    total: 2,
    matched: 2,
    exam: { passed: 1, total: 2, set_apart: 1, failures: [{ id: expect.stringContaining("test_none") }] },
  });
});

test.each([
  [{ examCommand: "npm test" }, "needs --exam"],
  [{ exam: ["absent"] }, "does not exist"],
  [{ source: "/absent" }, "/absent does not exist."],
  [{ cases: ['{"call": "one", "returns": 1}'] }, "returns"],
  [{ cases: ['{"call": "one", "script": "1"}'] }, "give one of"],
  [{ cases: ['{"calls": [{"call": "one", "on": 0}]}'] }, "position of no earlier call"],
])("%j is bad input", async (more, words) => {
  await expect(parity(ONE, ONE, [], more)).rejects.toMatchObject({ exit: 2, message: expect.stringContaining(words) });
});
