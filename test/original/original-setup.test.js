import { join } from "node:path";
import { expect, test } from "vitest";
import { setupOf } from "../../src/original/setup.js";
import { tempFolder, writeTree } from "../support/files.js";
import { blocks, call, FOUNDATION, scriptedTask } from "../support/scripted.js";

const setupIn = (root, original) =>
  setupOf({ config: { original: { evidence: "source", dependencies: [], ...original } }, roots: { sources: [root] } });

test("a Python package that is the root is mounted under its own name, and imported from above", () => {
  const home = writeTree(tempFolder(), { "tally/__init__.py": "", "tally/core.py": "" });
  const root = join(home, "tally");
  expect(setupIn(root)).toEqual({
    language: "Python",
    root,
    mounts: { "original/tally": root },
    library: { adapter: "python", module: "tally", paths: [home] },
  });
});

test("a Python package below the root wins over tests and loose modules, unless the config names one", () => {
  const root = writeTree(tempFolder(), {
    "setup.py": "",
    "aid.py": "",
    "tests/__init__.py": "",
    "src/tally/__init__.py": "",
    ".venv/lib/python3.12/site-packages/six.py": "",
  });
  const { mounts, library } = setupIn(root);
  expect(mounts).toEqual({ original: root });
  expect(library).toEqual({
    adapter: "python",
    module: "tally",
    paths: [root, join(root, "src"), join(root, ".venv/lib/python3.12/site-packages")],
  });
  expect(setupIn(root, { module: "aid" }).library.module).toBe("aid");
});

test("screenshots, and a source in another language with no command, cannot be run", () => {
  const root = writeTree(tempFolder(), { "main.c": "" });
  expect([setupIn(root), setupIn(root, { evidence: "screenshots", command: ["./a"] })]).toEqual([undefined, undefined]);
});

test("a Node original finds its dependency in a node_modules above it", async () => {
  const probe = call("probe", { inputs: [{ call: "twice", args: [21] }] });
  const room = await scriptedTask({
    original: { "package.json": '{ "name": "wordtally" }', "index.js": 'exports.twice = require("doubler");\n' },
    script: { analyse: () => [[probe], ...blocks("unit-blocked")()] },
  });
  writeTree(room.home, { "node_modules/doubler/index.js": "module.exports = (n) => 2 * n;\n" });
  await room.run();
  expect(room.results(`analyse.${FOUNDATION}.1`, "probe")).toEqual([{ outcome: "ok", text: '1: {"returns":42}' }]);
});

const project = (name) => ({ "pyproject.toml": `[project]\nname = "${name}"\n` });

test.each([
  ["docs and examples beside it", { "docs/__init__.py": "", "examples/__init__.py": "", "tally/__init__.py": "" }, ""],
  ["another package before it", { ...project("Tally"), "aid/__init__.py": "", "tally/__init__.py": "" }, ""],
  ["a package beside its one module", { ...project("tally"), "aid/__init__.py": "", "tally.py": "" }, ""],
  ["a longer project name", { ...project("python-tally"), "aid/__init__.py": "", "tally/__init__.py": "" }, ""],
  ["a package.json for its tools", { ...project("tally"), "package.json": "{}", "tally/__init__.py": "" }, ""],
  ["its code in lib", { "PKG-INFO": "Name: PyTally\n", "noxfile.py": "", "lib/tally/__init__.py": "" }, "lib"],
])("a Python project with %s is found", (_, files, folder) => {
  const root = writeTree(tempFolder(), files);
  const { module, paths } = setupIn(root).library;
  expect(module).toBe("tally");
  expect(paths).toContain(join(root, folder));
});
