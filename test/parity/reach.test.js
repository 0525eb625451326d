import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { meterOf } from "../../src/parity/reach/measure.js";
import { overallReach, withSharedLines } from "../../src/parity/reach/overall.js";
import { bareSubject } from "../support/bare-subject.js";

const measureReach = async (subject, inputs, files) => (await meterOf(subject, files))(inputs);
const table = (row) => Array.from({ length: 50 }, (_, at) => row(at)).join("\n");

// Both have the same statements on the same lines.
const JAVASCRIPT = {
  library: { adapter: "node", module: "lib/index.js" },
  command: ["node", "./lib/tool.js"],
  main: "lib/index.js",
  files: {
    "lib/index.js": `\ufeffexports.sign = function (n) {
  "😀 No statement.";
  if (n < 0)
    return "minus";
  return "plus"; };
exports.twice = (n) => n * 2;
exports.die = function (n) {
  process.kill(process.pid, "SIGKILL"); };
function prepare() {
  return 1; }
prepare();
${table((at) => `exports.row${at} = ${at};`)}`,
    "lib/data.js": table((at) => `exports.row${at} = ${at};`),
    "lib/tool.js": `const { sign } = require("./index.js");
if (process.argv[2])
  console.log(sign(-1));`,
    "lib/index.d.ts": table((at) => `export const row${at}: number;`),
    "package.json": '{ "name": "lib", "main": "lib/index.js" }',
  },
  script: 'console.log(require("lib").sign(-1))',
};
const PYTHON = {
  library: { adapter: "python", module: "lib", paths: ["."] },
  command: ["python3", "./tool.py"],
  main: "lib/__init__.py",
  files: {
    "lib/__init__.py": `def sign(n):
    "😀 No statement."
    if n < 0:
        return "minus"
    return "plus"
def twice(n): return n * 2
def die(n):
    __import__("os").kill(__import__("os").getpid(), 9)
def prepare():
    return 1
prepare()
${table((at) => `row${at} = ${at}`)}`,
    "lib/data.py": table((at) => `row${at} = ${at}`),
    "tool.py": `import sys, lib
if sys.argv[1:]:
    print(lib.sign(-1))`,
  },
  script: "import lib\nprint(lib.sign(-1))",
};

const calling = (call, ...args) => ({ calls: [{ call, args }] });

async function measure({ files, library, command }, inputs, spans) {
  const subject = { ...bareSubject(files, library), command };
  const before = readdirSync(subject.scratch);
  const code = Object.keys(files).filter((path) => path !== "package.json");
  const listed = code.map((path) => ({ path, host: join(subject.scratch, path), spans }));
  const reach = await measureReach(subject, inputs, listed);
  expect(readdirSync(subject.scratch)).toEqual(before);
  return reach;
}

const unreachedIn = ({ files }) => files.map(({ unreached }) => unreached);

describe.for([JAVASCRIPT, PYTHON])("$library.adapter", (side) => {
  test("a trivial case reaches little, whatever loading runs, and a crash counts for nothing", async () => {
    const reach = await measure(side, [calling("sign", 1), calling("die", 1)]);
    expect(reach.lines).toEqual({ reached: 2, total: 7 });
    expect(unreachedIn(reach)).toEqual([[4, 6, 8], [1], [3]]);
  });

  test("a script reaches lines, and only those in the spans count", async () => {
    const library = { ...side.library, ...(side === JAVASCRIPT && { module: "." }) };
    const reach = await measure(
      { ...side, library },
      [{ script: side.script }, calling("twice", 1)],
      [{ from: 4, to: 6 }],
    );
    expect(reach.files).toEqual([
      { path: side.main, reached: 2, total: 3, unreached: [5], spans: [{ from: 4, to: 6 }] },
    ]);
  });

  test("a program reaches lines, those under its top-level branches too", async () => {
    const reach = await measure({ ...side, library: undefined }, [{ argv: ["x"] }]);
    expect(unreachedIn(reach)).toEqual([[5, 6, 8], [1], []]);
  });
});

test("Python is still traced after a case has overflowed the stack", async () => {
  const files = { "lib.py": "def dive():\n    if dive():\n        return 1\ndef rise():\n    return 2\n" };
  const reach = await measure({ files, library: PYTHON.library }, [calling("dive"), calling("rise")]);
  expect(unreachedIn(reach)).toEqual([[3]]);
});

test("an ES module is measured, apart from a file of the same name", async () => {
  const files = { "a/m.mjs": "export const f = (n) => {\n  if (n) return 1;\n  return 2;\n};", "b/m.mjs": "" };
  files["b/m.mjs"] = files["a/m.mjs"];
  const reach = await measure({ files, library: { adapter: "node", module: "b/m.mjs" } }, [calling("f", 0)]);
  expect(unreachedIn(reach)).toEqual([[2, 3], [2]]);
});

test.for([
  ["another language", { files: { "a.rs": "fn main() {}" }, command: ["true"] }, "not a.rs"],
  ["a library that does not load", { files: { "lib.py": "1 / 0" }, library: PYTHON.library }, "ZeroDivisionError"],
  ["a program that is neither Node nor Python", { files: { "a.py": "x = 1" }, command: ["true"] }, "coverage tool"],
])("%s is not measured, and says why", async ([, side, why]) => {
  expect(await measure(side, [{ argv: [] }])).toMatchObject({ lines: null, obstacle: expect.stringContaining(why) });
});

test("a file that units share counts once, and its parts count apart", () => {
  const unit = (unreached, from) => ({
    files: [
      { path: "shared.js", total: 10, unreached },
      { path: "large.js", total: 5, unreached: [from], spans: [{ from, to: from + 9 }] },
    ],
  });
  expect(overallReach([unit([1, 2], 1), unit([2, 3], 11)])).toEqual({ reached: 17, total: 20 });
});

test("a unit is not short of the lines of a shared file that another unit reaches", () => {
  const file = (path, unreached) => ({ path, total: 10, reached: 10 - unreached.length, unreached });
  const own = { lines: { reached: 16, total: 20 }, files: [file("shared.c", [1, 2, 3]), file("own.c", [1])] };
  expect(withSharedLines(own, [{ files: [file("shared.c", [3, 4]), file("other.c", [])] }])).toEqual({
    lines: { reached: 18, total: 20 },
    files: [file("shared.c", [3]), file("own.c", [1])],
  });
});
