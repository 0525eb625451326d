import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCases } from "../dist/src/parity/run-cases.js";
import { ship } from "../dist/src/parity/shipping/ship.js";
import { missingFrom } from "../dist/src/parity/surface/missing.js";
import { readSurface } from "../dist/src/parity/surface/read.js";
import { hasSetuptools, nodeTree, pythonTree } from "./support/trees.js";

const call = async (subject, name) => (await runCases(subject, [{ calls: [{ call: name }] }]))[0];
const manifest = (fields) => JSON.stringify({ name: "fresh", version: "1.0.0", ...fields });

describe("a Node package", () => {
  test("is scored by the file that its exports send users to, under the original's name", async () => {
    const tree = nodeTree({
      "package.json": manifest({ main: "right.js", exports: "./wrong.js" }),
      "right.js": "exports.answer = () => 42;",
      "wrong.js": "exports.answer = () => 41;",
    });
    const { subject, unchecked } = await ship(tree, "@old/lib");
    const [script] = await runCases(subject, [{ script: 'console.log(require("@old/lib").answer())' }]);
    expect([await call(subject, "answer"), script.stdout, unchecked]).toEqual([{ returns: 41 }, "41\n", []]);
  });

  test("answers to the original's import paths, and is not blamed for requiring its own folder", async () => {
    const tree = nodeTree({
      "package.json": manifest({ main: "index.js" }),
      "index.js": 'exports.answer = () => 42; require("./lib/extra");',
      "lib/extra.js": 'exports.again = require("../").answer;',
    });
    const { subject, leftOut } = await ship({ ...tree, library: { ...tree.library, strict: true } }, "old");
    expect([(await call(subject, "old/lib/extra:again")).returns, leftOut]).toEqual([42, []]);
  });

  test("ships the files that npm packs, and no other", async () => {
    const tree = nodeTree({
      "package.json": manifest({ main: "index.js", bin: "cli.js", files: ["lib", "!lib/draft.js"] }),
      "index.js": 'module.exports = require("./helper");',
      "helper.js": "exports.answer = () => 42;",
      "cli.js": "",
      "lib/extra.js": "",
      "lib/draft.js": "",
      "README.md": "",
    });
    const listed = execFileSync("npm", ["pack", "--dry-run", "--json"], { cwd: tree.scratch, stdio: "pipe" });
    const { subject, leftOut } = await ship({ ...tree, command: ["node", "./cli.js"] });
    const installed = readdirSync(join(tree.scratch, subject.root), { recursive: true }).filter(
      (file) => file !== "lib",
    );
    expect(installed.sort()).toEqual(
      Object.values(JSON.parse(listed))[0]
        .files.map(({ path }) => path)
        .sort(),
    );
    expect([leftOut, subject.command]).toEqual([["helper.js"], ["node", `./${subject.root}/cli.js`]]);
    expect((await call(subject, "answer")).no_answer).toContain("Cannot find module './helper'");
  });

  test("keeps its own dependencies, from a folder outside the scratch", async () => {
    const { scratch: root } = nodeTree({
      "package.json": manifest({ type: "module", exports: "./index.js", dependencies: { part: "1" } }),
      "index.js": 'export { default as answer } from "part";',
      "node_modules/part/index.js": "module.exports = () => 42;",
    });
    const empty = nodeTree({});
    const { subject } = await ship({ ...empty, root, library: { ...empty.library, module: root } });
    expect(await call(subject, "answer")).toEqual({ returns: 42 });
  });

  test("is built if it must be, and fails with the end of the log", async () => {
    const withScript = (prepack) => nodeTree({ "package.json": manifest({ main: "out.js", scripts: { prepack } }) });
    const { subject } = await ship(withScript("echo 'exports.answer = () => 42' > out.js"));
    expect(await call(subject, "answer")).toEqual({ returns: 42 });
    expect((await ship(withScript("echo no compiler; false"))).failure).toMatch(/does not pack:\nno compiler/);
    expect((await ship(nodeTree({ "package.json": "{" }))).failure).toContain("package.json is no JSON");
  });

  test("without a manifest is loaded whole, and said to be unchecked", async () => {
    const { subject, unchecked } = await ship(nodeTree({ "index.js": "exports.answer = () => 42;" }), "old");
    expect(await call(subject, "answer")).toEqual({ returns: 42 });
    expect(unchecked).toEqual([expect.stringMatching(/^It has no package.json, so/)]);
  });
});

describe("a Python package", () => {
  const code = { "src/lib/__init__.py": "def answer(): return 42", "src/lib/extra/__init__.py": "" };
  const project = '[project]\nname = "fresh"\nversion = "1"\nlicense = "MIT"\n[project.scripts]\nask = "lib:answer"\n';

  test.skipIf(!hasSetuptools)("lacks the submodule that its manifest leaves out", async () => {
    const setuptools = '[tool.setuptools]\npackages = ["lib"]\npackage-dir = {"" = "src"}';
    const tree = pythonTree({ ...code, "pyproject.toml": project + setuptools });
    const { subject, unchecked, leftOut } = await ship(tree);
    const missing = missingFrom(await readSurface(tree), await readSurface(subject)).map(({ text }) => text);
    expect([missing, leftOut, unchecked]).toEqual([["module lib.extra is missing"], ["src/lib/extra/__init__.py"], []]);
    const [script] = await runCases(subject, [{ script: "import lib.extra" }]);
    expect(script.stderr).toContain("No module named 'lib.extra'");
  });

  test("that lacks a submodule is told so once", async () => {
    const original = pythonTree({ "lib/__init__.py": "from . import extra", "lib/extra.py": "" });
    const missing = missingFrom(await readSurface(original), await readSurface(pythonTree({ "lib.py": "" })));
    expect(missing.map(({ text }) => text)).toEqual(["module lib.extra is missing"]);
  });

  test("is built by the backend that it names", async () => {
    const backend = `import zipfile
def build_wheel(out):
    with zipfile.ZipFile(out + "/fresh.whl", "w") as wheel:
        wheel.writestr("lib.py", "def answer(): return 41")`;
    const system = '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]';
    const { subject } = await ship(pythonTree({ ...code, "own.py": backend, "pyproject.toml": system }));
    expect(await call(subject, "answer")).toEqual({ returns: 41 });
    const broken = await ship(pythonTree({ "own.py": "raise OSError('no way')", "pyproject.toml": system }));
    expect(broken.failure).toMatch(/does not pack:.*OSError: no way$/s);
  });

  test.each([
    [{}, /^It has no pyproject.toml/],
    [
      { "pyproject.toml": '[build-system]\nrequires = ["absent>=2"]\nbuild-backend = "absent"' },
      /not installed \(absent>=2/,
    ],
  ])("is loaded from its folder where it cannot be packed: %j", async (files, reason) => {
    const { subject, unchecked } = await ship(pythonTree({ ...code, ...files }));
    expect([await call(subject, "answer"), unchecked]).toEqual([{ returns: 42 }, [expect.stringMatching(reason)]]);
  });

  test("that is installed already is taken as it is", async () => {
    const tree = pythonTree({ "lib/__init__.py": "", "lib-1.dist-info/RECORD": "lib/__init__.py,," });
    expect(await ship({ ...tree, root: "lib" })).toMatchObject({ subject: { library: tree.library }, unchecked: [] });
  });
});
