import { expect, test } from "vitest";
import { describeEntry } from "../../dist/src/parity/surface/describe.js";
import { missingFrom } from "../../dist/src/parity/surface/missing.js";
import { readSurface } from "../../dist/src/parity/surface/read.js";
import { nodeTree, pythonTree } from "../support/trees.js";

const lacking = (original, candidate) => missingFrom(original, candidate).map(({ text }) => text);

test("a Python surface has what users can reach, and tells what other code lacks", async () => {
  const original = await readSurface(
    pythonTree({
      "lib/__init__.py": `import os
class Fault(ValueError):
    def __len__(self): return 0
def parse(text, depth=2): pass
def _helper(): pass`,
      "lib/_inner.py": "def hidden(): pass",
      "lib/fatal.py": "import os; os._exit(1)",
    }),
  );
  expect(original.entries.map(describeEntry)).toEqual([
    "module lib",
    "class lib:Fault; a subclass of ValueError, Exception, BaseException",
    "method lib:Fault.__len__",
    "function lib:parse(text, depth=2)",
  ]);
  const other = await readSurface(
    pythonTree({ "lib.py": "class Fault(Exception): pass\ndef parse(text, depth=3): pass" }),
  );
  expect(lacking(original, original)).toEqual([]);
  expect(lacking(original, other)).toEqual([
    "lib:Fault is no subclass of ValueError",
    "method lib:Fault.__len__ is missing",
    "lib:parse lacks the default depth=2",
  ]);
});

test("a Node surface follows the manifest, under either name", async () => {
  const files = { "index.js": "exports.parse = () => 1;", "extra.js": "exports.more = 1;", "cli.js": "" };
  const read = (manifest) => readSurface(nodeTree({ ...files, "package.json": JSON.stringify(manifest) }));
  const original = await read({ name: "old", bin: "cli.js", exports: { ".": "./index.js", "./extra": "./extra.js" } });
  const other = await read({ name: "fresh", exports: "./index.js" });
  expect(lacking(original, other)).toEqual(["command old is missing", "module old/extra is missing"]);
});

test("a library that does not load has no surface, and says why", async () => {
  expect(await readSurface(pythonTree({ "lib.py": "raise OSError('no way')" }))).toEqual({
    not_loaded: "OSError: no way",
  });
});

test("without exports, a module that the package loads for itself is public only where the README shows it", async () => {
  const read = (files) => readSurface(nodeTree({ "package.json": '{ "name": "old" }', ...files }));
  const original = await read({
    "README.md": 'Or take one: `require("old/parts/one")`.',
    "index.js": 'require("./lib/help"); require("./parts/one.js"); require("./parts/two"); exports.parse = () => 1;',
    ...Object.fromEntries(["lib/help", "lib/plugin", "parts/one", "parts/two"].map((path) => [`${path}.js`, ""])),
  });
  expect(lacking(original, await read({ "index.js": "exports.parse = () => 1;" }))).toEqual(
    ["lib/plugin", "parts/one", "parts/two"].map((path) => `module old/${path}.js is missing`),
  );
});
