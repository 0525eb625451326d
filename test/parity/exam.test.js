import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { examOf } from "../../src/original/exam.js";
import { setupOf } from "../../src/original/setup.js";
import { subjectOf } from "../../src/original/subject.js";
import { excerptsOf, withoutHeldOut } from "../../src/parity/exam/excerpt.js";
import { setExam } from "../../src/parity/exam/set.js";
import { sitExam } from "../../src/parity/exam/sit.js";
import { splitPaper } from "../../src/parity/exam/split.js";
import { bareSubject } from "../support/bare-subject.js";
import { tempFolder } from "../support/files.js";

/** A node_modules folder with mocha, tape and jest in it. */
const RUNNERS = process.env.EXAM_RUNNERS;
const has = (runner) =>
  runner === "pytest"
    ? spawnSync("python3", ["-c", "import importlib.util as u; exit(not u.find_spec('pytest'))"]).status === 0
    : ["unittest", "node:test"].includes(runner) || existsSync(join(RUNNERS ?? "/absent", runner));

function originalOf(files, paths, command) {
  const root = tempFolder(files);
  const dependencies = RUNNERS && files["package.json"] ? [RUNNERS] : [];
  const setup = setupOf({ config: { original: { dependencies } }, roots: { sources: [root] }, task: { dir: root } });
  const exam = examOf(setup, paths, command);
  const subject = subjectOf(setup, "none", bareSubject({}));
  return { exam, root, set: () => setExam(exam, subject) };
}

const newCode = (files) =>
  bareSubject(
    files,
    files["package.json"] ? { adapter: "node", module: "." } : { adapter: "python", module: "lib", paths: ["."] },
  );
const shortName = (id) => id.replace(/.*::(test_)?/, "");
const partsOf = ({ tests }) => Object.fromEntries(tests.map(({ id, part, reason }) => [shortName(id), reason ?? part]));
const marksOf = (marks) =>
  Object.fromEntries(marks.map(({ id, passed, message }) => [shortName(id), passed || message]));

function javascript(head, it, same) {
  const check = (name, body, mark = "") =>
    `${it}${mark}("${name}", (t) => {\n  ${body};\n${it === "tape" ? "t.end(); " : ""}});\n`.replace(
      "(t)",
      it === "tape" ? "(t)" : "()",
    );
  return {
    tests: ["test"],
    original: {
      "package.json": '{"name": "lib", "main": "main.js"}',
      "main.js": "exports.twice = (n) => n * 2; exports.half = (n) => n / 2; exports._inner = 1;",
      "more.js": "exports.one = 1;",
      "test/data/four.json": "4",
      "test/a.js": `${head}\nconst more = require("../more");\n${check("more", same("more.one", 1))}`,
      "test/b.js": [
        `${head}\nconst lib = require("../");\n`,
        check("twice", same("lib.twice(2)", 'require("./data/four.json")')),
        check("half", same('require("lib").half(8)', 4)),
        check("wrong", same("lib.twice(1)", 3)),
        check("inner", same("lib._inner", 1)),
        check("later", same(1, 1), ".skip"),
      ].join(""),
    },
    // Its entry is another file than the original's, and a decoy lies at the original's path.
    candidate: {
      "package.json": '{"name": "other", "main": "new/entry.js"}',
      "new/entry.js": "exports.twice = (n) => n + n; exports.half = () => 77;",
      "main.js": "exports.twice = () => 0; exports.half = (n) => n / 2;",
    },
  };
}

function python(head, check, skip) {
  return {
    tests: ["tests"],
    original: {
      "lib/__init__.py": "def twice(n): return n * 2\ndef half(n): return n // 2\n_inner = 1\n",
      "lib/more.py": "one = 1\n",
      "tests/data/four.txt": "4",
      "tests/test_a.py": `from lib import more\n${head}${check("more", "more.one", 1)}`,
      "tests/test_b.py": [
        `import lib\n${head}`,
        check("twice", "lib.twice(2)", 'int(open("tests/data/four.txt").read())'),
        check("half", "lib.half(8)", 4),
        check("wrong", "lib.twice(1)", 3),
        check("inner", "lib._inner", 1),
        skip + check("later", 1, 1),
      ].join(""),
    },
    candidate: {
      "lib/__init__.py": "def twice(n): return n + n\ndef half(n): return 77\n",
      "conftest.py": "raise SystemExit",
    },
  };
}

const asserting = (a, b) => `require("node:assert").strictEqual(${a}, ${b})`;
const SUITES = {
  pytest: python(
    "import pytest\n",
    (name, a, b) => `def test_${name}():\n    assert ${a} == ${b}\n`,
    "@pytest.mark.skip\n",
  ),
  unittest: python(
    "import unittest\nclass Checks(unittest.TestCase):\n",
    (name, a, b) => `    def test_${name}(self):\n        self.assertEqual(${a}, ${b})\n`,
    '    @unittest.skip("later")\n',
  ),
  "node:test": javascript('const { test } = require("node:test");', "test", asserting),
  mocha: javascript("", "it", asserting),
  tape: javascript('const tape = require("tape");', "tape", (a, b) => `t.equal(${a}, ${b})`),
  jest: javascript("", "test", (a, b) => `expect(${a}).toBe(${b})`),
};
const COMMANDS = {
  unittest: "python3 -m unittest discover -s tests",
  "node:test": "node --test test/a.js test/b.js",
  mocha: "mocha -R dot --bail test",
  tape: "tape test/*.js",
  jest: "jest --testMatch '**/test/*.js'",
};

describe.each(Object.entries(SUITES))("%s", (runner, { original, candidate, tests }) => {
  const [found, started] = [["found by itself"], ["started by a command", COMMANDS[runner]]];
  // The tests further down find unittest and node:test by themselves.
  const ways = { pytest: [found], unittest: [started], "node:test": [started] }[runner] ?? [found, started];
  test.skipIf(!has(runner)).each(ways)("%s", async (_, command) => {
    const { exam, set } = originalOf(original, tests, command);
    const paper = await set();
    expect(paper.runner).toBe(runner);
    expect(partsOf(paper)).toEqual({
      more: "repair",
      twice: "repair",
      half: "repair",
      wrong: "fails-on-original",
      inner: "private-names",
      later: "skipped",
    });
    expect(marksOf(await sitExam(exam, paper, newCode(candidate)))).toEqual({
      more: expect.stringMatching(/did not report.*more/),
      twice: true,
      half: expect.stringContaining("77"),
    });
    const [excerpt] = excerptsOf(exam, paper, [paper.tests.find(({ id }) => id.endsWith("twice")).id]);
    expect(excerpt).toContain("lib.twice(2)");
    expect(excerpt).not.toContain("half");
  });
});

const NODE_TEST = 'const { test } = require("node:test"), { equal } = require("node:assert");\n';
const unittestOf = (head, bodies) =>
  `import unittest\n${head}\nclass Checks(unittest.TestCase):\n${Object.entries(bodies)
    .map(([name, body]) => `    def test_${name}(self):\n        ${body}\n`)
    .join("")}`;

test("no way that a Node test takes leads to the original's code, and nothing that it writes stays", async () => {
  const code = "// only-in-the-original\nmodule.exports = 1;";
  const ways = {
    folder: 'require("..")',
    file: 'require("../index.js")',
    name: 'require("lib")',
    computed: 'require(require("node:path").join(__dirname, "..", "index"))',
    imported: '(await import("../index.js")).default',
    installed: 'require("helper")',
    program: 'Number(require("node:child_process").execSync("node cli.js"))',
  };
  const { exam, root, set } = originalOf(
    {
      "package.json": '{"name": "lib", "bin": "cli.js", "exports": "./index.js"}',
      "index.js": code,
      "cli.js": "console.log(require('./index.js'))",
      "node_modules/helper/package.json": '{"name": "helper", "dependencies": {"lib": "1"}}',
      "node_modules/helper/index.js": 'module.exports = require("lib");',
      "node_modules/helper/node_modules/lib/index.js": code,
      "test/all.js": `${NODE_TEST}require("node:fs").writeFileSync("test/left", "");\n${Object.entries(ways)
        .map(([name, way]) => `test("${name}", async () => equal(${way}, 1));\n`)
        .join("")}`,
    },
    ["test"],
  );
  const paper = await set();
  const subject = newCode({
    "package.json": '{"bin": {"lib": "run.js"}, "exports": "./new.js"}',
    "new.js": "module.exports = 2;",
    "run.js": "console.log(2)",
  });
  const searches = [];
  const execute = (argv) => {
    searches.push(spawnSync("grep", ["-Rl", "only-in-the-original", subject.scratch], { encoding: "utf8" }).stdout);
    return subject.execute(argv);
  };
  const marks = marksOf(await sitExam(exam, paper, { ...subject, execute }));
  expect(marks).toEqual(Object.fromEntries(Object.keys(ways).map((name) => [name, expect.stringContaining("2 == 1")])));
  expect(new Set(searches)).toEqual(new Set([""]));
  expect(readdirSync(subject.scratch).sort()).toEqual(["new.js", "package.json", "run.js"]);
  expect(readdirSync(join(root, "test"))).toEqual(["all.js"]);
});

test("Python tests inside the package, and the programs that they start, reach only the new code", async () => {
  const { exam, set } = originalOf(
    {
      "src/lib/__init__.py": "value = 1\n",
      "src/lib/__main__.py": "from lib import value\nprint(value)\n",
      "src/lib/test.py": "value = 1\n",
      "src/lib/tests/__init__.py": "",
      "src/lib/tests/test_all.py": unittestOf("import subprocess, sys\nfrom .. import value", {
        relative: "self.assertEqual(value, 1)",
        offered: "import lib.test",
        program: 'self.assertEqual(int(subprocess.check_output([sys.executable, "-m", "lib"])), 1)',
      }),
    },
    ["src/lib/tests"],
  );
  const paper = await set();
  const subject = newCode({ "lib/__init__.py": "value = 2\n", "lib/__main__.py": "print(2)\n" });
  expect(marksOf(await sitExam(exam, paper, subject))).toEqual({
    relative: "AssertionError: 2 != 1",
    offered: "ModuleNotFoundError: No module named 'lib.test'",
    program: "AssertionError: 2 != 1",
  });
  expect((await sitExam(exam, paper, newCode({}))).map(({ passed }) => passed)).toEqual([false, false, false]);
});

test("a test that ends the process or is skipped on the new code fails, and those behind it still run", async () => {
  const calls = Object.fromEntries(["a", "b", "c"].map((name) => [name, `lib.${name}()`]));
  const { exam, set } = originalOf({ "lib.py": "a = b = c = int\n", "test_lib.py": unittestOf("import lib", calls) }, [
    "test_lib.py",
  ]);
  const subject = newCode({
    "lib.py": "import os, unittest\ndef a(): os._exit(0)\ndef b(): raise unittest.SkipTest('no')\nc = int\n",
  });
  expect(marksOf(await sitExam(exam, await set(), subject))).toEqual({
    a: "It ended the process.",
    b: "It was skipped. no",
    c: true,
  });
});

test("a test that never ends has failed", async () => {
  const files = { "lib.py": "wait = int\n", "test_lib.py": unittestOf("import lib", { wait: "lib.wait()" }) };
  const { exam, set } = originalOf(files, ["test_lib.py"]);
  const subject = newCode({ "lib.py": "import time\ndef wait(): time.sleep(100)\n" });
  expect(marksOf(await sitExam({ ...exam, patienceSeconds: 1 }, await set(), subject))).toEqual({
    wait: expect.stringContaining("It did not end in time."),
  });
});

test("private names count through helpers, patches and a file's imports, but not where they are the tests' own", async () => {
  const { set } = originalOf(
    {
      "lib/__init__.py": "_cache = 1\nvalue = 1\n",
      "lib/_parts.py": "",
      "tests/test_one.py": unittestOf(
        "import lib\nfrom unittest import mock\ndef peek(): return lib._cache\ndef _own(): pass",
        {
          helper: "peek()",
          patch: 'mock.patch("lib._cache").start()',
          own: "_own()",
        },
      ),
      "tests/test_two.py": unittestOf("from lib import _parts\nprint(_parts)", { imports: "pass" }),
    },
    ["tests"],
  );
  expect(partsOf(await set())).toEqual({
    helper: "private-names",
    patch: "private-names",
    own: "repair",
    imports: "private-names",
  });
});

const nodeTests = (head, bodies) =>
  [head, ...Object.entries(bodies).map(([name, body]) => `test("${name}", () => { ${body} });`)].join("\n");
const USES = { name: "_cache", path: "parts", plain: "value", wrong: "1 / value" };
const NODE_USES = { ...USES, wrong: "if (!value) throw new Error('zero')" };

test.each([
  [
    "Python",
    {
      "lib/__init__.py": "_cache = 1\nvalue = 1\n",
      "lib/_parts.py": "",
      "tests/test_one.py": unittestOf("# é😀\nfrom lib import value, _cache\nimport lib._parts as parts", USES),
      "tests/test_two.py": `import unittest
from lib import _cache
class Checks(unittest.TestCase):
    @unittest.skipUnless(_cache, "")
    def test_loading(self): pass
    def test_beside(self): pass
`,
    },
    { "lib/__init__.py": "value = 0\n" },
    { loading: "private-names", beside: "private-names" },
  ],
  [
    "CommonJS",
    {
      "package.json": '{"name": "lib", "exports": "./index.js"}',
      "index.js": "exports._cache = 1; exports.value = 1;",
      "parts.js": "",
      "tests/one.js": nodeTests(
        'const test = require("node:test"), parts = require("../parts");\nconst { _cache, value } = require("lib");',
        NODE_USES,
      ),
    },
    { "package.json": "{}", "index.js": "exports.value = 0;" },
  ],
  [
    "ES modules",
    {
      "package.json": '{"name": "lib", "type": "module", "exports": "./index.js"}',
      "index.js": "export const _cache = 1, value = 1;",
      "parts.js": "",
      "tests/one.js": nodeTests(
        'import test from "node:test";\nimport * as parts from "../parts.js";\nimport { _cache, value } from "lib";',
        NODE_USES,
      ),
    },
    { "package.json": '{"type": "module"}', "index.js": "export const value = 0;" },
  ],
])("in %s, a private import sets apart only the tests that need it", async (_, original, code, more = {}) => {
  const { exam, set } = originalOf(original, ["tests"]);
  const paper = await set();
  const apart = { name: "private-names", path: "private-names", ...more };
  expect(partsOf(paper)).toEqual({ ...apart, plain: "repair", wrong: "repair" });
  expect(marksOf(await sitExam(exam, paper, newCode(code)))).toEqual({
    plain: true,
    wrong: expect.stringMatching(/zero/),
  });
});

test.each([
  ["holds the original's code", { "lib/test_a.py": unittestOf("", { a: "pass" }) }, ["lib"], /original's own code/],
  ["holds no tests", { "tests/notes.py": "" }, ["tests"], /holds no tests for pytest or unittest/],
  [
    "does not load",
    { "tests/test_a.py": unittestOf("import absent_one", { a: "pass" }) },
    ["tests"],
    /ran no test.*\n.*absent_one/,
  ],
  [
    "has no test that counts",
    { "tests/test_a.py": unittestOf("", { a: "1 / 0" }) },
    ["tests"],
    /set apart \(1 fails-on-original/,
  ],
])("an exam that %s is refused", async (_, files, paths, message) => {
  await expect(originalOf({ "lib/__init__.py": "", ...files }, paths).set()).rejects.toThrow(message);
});

test("the split follows the seed, holds out two fifths, and keeps the forms of one test together", () => {
  const tests = Array.from({ length: 200 }, (_, at) => {
    const [file, line] = [`test_${Math.floor(at / 50)}.py`, Math.floor(at / 2) + 1];
    return { id: `${file}::test_${line}[${at % 2}]`, file, source: { file, first: line, last: line }, part: "repair" };
  });
  const split = (seed, earlier) => splitPaper({ runner: "pytest", tests }, seed, earlier);
  const parts = split("one").tests.map(({ part }) => part);
  expect(parts.filter((part) => part === "held-out")).toHaveLength(80);
  expect(parts.filter((_, at) => at % 2 === 0)).toEqual(parts.filter((_, at) => at % 2 === 1));
  expect(split("one")).toEqual(split("one"));
  expect(split("two")).not.toEqual(split("one"));
  const again = split("two", split("one")).tests;
  expect(again.filter(({ part }, at) => part === "held-out" && parts[at] === "repair")).toEqual([]);
});

test("neither an excerpt nor a message holds text of a held-out test", async () => {
  const file = "test_lib.py";
  const text = unittestOf("import lib", { shown: 'lib.f("an open input")', unseen: 'lib.f("a kept input")' });
  const { exam } = originalOf({ "lib.py": "", [file]: text }, [file]);
  const tests = [
    { id: `${file}::test_shown`, part: "repair", source: { file, first: 4, last: 5 } },
    { id: `${file}::test_unseen`, part: "held-out", source: { file, first: 6, last: 7 } },
  ];
  expect(
    excerptsOf(
      exam,
      { tests },
      tests.map(({ id }) => id),
    ),
  ).toEqual(['import unittest\nimport lib\n\n    def test_shown(self):\n        lib.f("an open input")', ""]);
  const shown = await withoutHeldOut(exam, { tests });
  expect(shown("'a kept input' of test_unseen is not 'an open input'")).toBe("'[…]' of […] is not 'an open input'");
});

test("a file in which no test counts is spared, unless another leans on it", async () => {
  const check = (head, name, body) =>
    `import unittest, lib\n${head}\nclass ${name}(unittest.TestCase):\n    def test_${name}(self):\n        ${body}\n`;
  const paperWith = (body) => {
    const { exam, set } = originalOf(
      {
        "lib/__init__.py": "seen = []\n_own = 1\n",
        "tests/test_a.py": check("from lib import _own\nlib.seen.append(1)", "inner", "assert _own"),
        "tests/test_b.py": check("", "outer", body),
      },
      ["tests"],
    );
    return set().then((paper) => ({ exam, paper }));
  };
  const [alone, leaning] = [await paperWith("assert lib.seen is not None"), await paperWith("assert lib.seen")];
  expect([alone.paper.spared, leaning.paper.spared]).toEqual([["tests/test_a.py"], undefined]);
  for (const { exam, paper } of [alone, leaning]) {
    expect(partsOf(paper)).toEqual({ inner: "private-names", outer: "repair" });
    expect(marksOf(await sitExam(exam, paper, newCode({ "lib/__init__.py": "seen = []\n" })))).toEqual({ outer: true });
  }
});
