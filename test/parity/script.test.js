import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { agrees, describeInput } from "../../src/parity/outcomes.js";
import { runCases } from "../../src/parity/run-cases.js";
import { tempFolder } from "../support/files.js";

function subjectWith(files, library) {
  const scratch = `${tempFolder(Object.fromEntries(Object.entries(files).map(([path, text]) => [`it's é/${path}`, text])))}/it's é`;
  const execute = async ([program, ...args]) => {
    const { exitCode, all } = await execa(program, args, { cwd: scratch, stdin: "ignore", all: true, reject: false });
    return { exitCode, output: all, timedOut: false };
  };
  return { scratch, execute, library: { spelling: "same", paths: [], ...library } };
}
const ran = (stdout, more) => ({ exit_code: 0, stdout, stderr: "", files: {}, entries: {}, died_of: null, ...more });
const scripts = (...inputs) => inputs.map((input) => (typeof input === "string" ? { script: input } : input));

const PYTHON = {
  "site/lib/__init__.py": "seen = []\nclass _Own(KeyError): pass\ndef fail(): raise _Own('no')\n",
  "site/lib/__main__.py": "print('command')\n",
};
const python = () => subjectWith(PYTHON, { adapter: "python", module: "lib", paths: ["site"] });

test("each Python script is a fresh program that finds the library, at neutral paths", async () => {
  const subject = python();
  const state = "import lib\nlib.seen.append(1)\nprint(lib.seen, __name__)";
  const outcomes = await runCases(
    subject,
    scripts(
      state,
      state,
      "import atexit, lib, os, sys\natexit.register(print, os.getcwd(), lib.__file__, *sys.argv)\nsys.exit(3)",
      "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'lib'])",
      {
        script: "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())\nopen('b', 'w').write(open('a').read())",
        stdin: { $bytes: "w6n/" },
        files: { a: "1" },
      },
      {
        script: "import lib, os, time\nprint(time.tzname[0], os.environ.get('HOME'))",
        env: { TZ: "XYZ3", HOME: null },
      },
    ),
  );
  expect(outcomes).toEqual([
    ran("[1] __main__\n"),
    ran("[1] __main__\n"),
    ran("/work/case /work/library/__init__.py /work/script.py\n", { exit_code: 3 }),
    ran("command\n"),
    ran("é\udcff", { files: { a: "1", b: "1" } }),
    ran("XYZ None\n"),
  ]);
  expect(readdirSync(subject.scratch, { recursive: true }).filter((path) => !path.startsWith("site"))).toEqual([]);
  expect(readdirSync(`${subject.scratch}/site/lib`)).toHaveLength(2);
});

test("what a Python script leaves for its end is still done", async () => {
  const outcomes = await runCases(
    python(),
    scripts(
      "import os\nos.kept = open('a', 'w')\nos.kept.write('1')",
      "class A:\n    def __del__(self): print('freed')\na = A()",
      "def g():\n    try: yield\n    finally: print('closed')\nit = g()\nnext(it)",
      "import weakref\nclass A: pass\na = A()\nweakref.finalize(a, print, 'gone')",
      "import threading\nthreading.Timer(0.05, print, ['late']).start()",
      "import sys\nsys.stdout.reconfigure(write_through=False)\nprint('held')\nsys.exit('why')",
      "import sys\nsys.exit(259)",
    ),
  );
  expect(outcomes).toEqual([
    ran("", { files: { a: "1" } }),
    ran("freed\n"),
    ran("closed\n"),
    ran("gone\n"),
    ran("late\n"),
    ran("held\n", { exit_code: 1, stderr: "why\n" }),
    ran("", { exit_code: 3 }),
  ]);
});

test("the class of a script's error counts, and its text does not", async () => {
  const [own, key, value, exit] = await runCases(
    python(),
    scripts(
      "import lib\nprint(1)\nlib.fail()",
      "print(1)\n{}[2]",
      "print(1)\nint('x')",
      "print(1)\nraise SystemExit(1)",
    ),
  );
  expect(own).toEqual(ran("1\n", { exit_code: 1, died_of: "KeyError", stderr: "Line 3: KeyError: 'no'\n" }));
  expect([key, value, exit].map((other) => agrees(own, other, "same-language"))).toEqual([true, false, false]);
  expect(agrees({ ...exit, stderr: undefined }, own, "same-language")).toBe(false);
});

test("a broken, flooding or crashing script costs one case, and hashes are the same in every run", async () => {
  const hash = "print(hash('a'))";
  const [first] = await runCases(python(), scripts(hash));
  const others = ["print(", "while True: print('y' * 9999)", "import os\nos.kill(os.getpid(), 9)", hash];
  expect(await runCases(python(), scripts(...others))).toEqual([
    { no_answer: expect.stringContaining("syntax error") },
    { no_answer: "the program wrote more than 1 MB" },
    { no_answer: "the program was ended by SIGKILL" },
    first,
  ]);
});

test("a library that is not in its paths gives no answer, though Python has one of that name", async () => {
  const subject = subjectWith(PYTHON, { adapter: "python", module: "json", paths: ["site"] });
  expect(await runCases(subject, scripts("import json"))).toEqual([
    { no_answer: "The library does not load: No module named 'json'" },
  ]);
});

test.each(["tree", "node_modules/@a/lib"])("JavaScript scripts find the package in %s by name", async (module) => {
  const manifest = { name: "@a/lib", exports: { import: "./i.mjs", require: "./r.js" }, bin: { tool: "cli.js" } };
  const files = {
    "package.json": '{"type": "module"}',
    [`${module}/package.json`]: JSON.stringify(manifest),
    [`${module}/i.mjs`]: "export default 'imported';",
    [`${module}/r.js`]: "module.exports = 'required';",
    [`${module}/cli.js`]: "console.log(process.argv[2]);",
  };
  const outcomes = await runCases(
    subjectWith(files, { adapter: "node", module }),
    scripts(
      { script: 'console.log(require("@a/lib"), process.env.A, __filename)', env: { A: "it's" } },
      'import lib from "@a/lib";\nconsole.log(await lib);',
      'require("node:child_process").execSync("tool hello", { stdio: "inherit" })',
      'class Own extends Error {}\nPromise.reject(new Own("no"))',
      'import { absent } from "@a/lib";',
      "console.log(",
    ),
  );
  expect(outcomes).toEqual([
    ran("required it's /work/script.cjs\n"),
    ran("imported\n"),
    ran("hello\n"),
    ran("", { exit_code: 1, died_of: "Own", stderr: "Line 2: Own: no\n" }),
    ran("", { exit_code: 1, died_of: "SyntaxError", stderr: expect.stringContaining("absent") }),
    { no_answer: expect.stringContaining("syntax error") },
  ]);
});

test("a script is described whole, on one line", () => {
  const script = `import lib\n${"print(lib.f('some text'))\n".repeat(100)}`;
  expect(describeInput({ script, stdin: "a" })).toBe(`script ${JSON.stringify(script)}, stdin "a"`);
});
