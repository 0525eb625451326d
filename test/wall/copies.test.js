import { relative } from "node:path";
import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { CopyFinder } from "../../src/wall/copies.js";
import { tempFolder } from "../support/files.js";

const lines = (word, count) =>
  Array.from({ length: count }, (_, at) => `result_${at} = combine_${word}(first_value, ${at})\n`).join("");
const CODE = lines("parts", 12);

async function finderFor(files, blocklist = []) {
  return new CopyFinder(await buildIndex([tempFolder(files)]), blocklist);
}

test("copies are found by package name and by content, whatever their version", async () => {
  const finder = await finderFor(
    { "pyproject.toml": '[project]\nname = "Py.Gadget"\n', "gadget/__init__.py": "", "gadget/engine.py": CODE },
    ["@acme/gizmo", "example.org/acme/widget"],
  );
  const copies = {
    "site-packages/gadget/anything.py": "",
    "site-packages/py_gadget-9.1.dist-info/METADATA": "",
    "site-packages/pip/_vendor/gadget.py": "",
    "wheels/py_gadget-2.0-py3-none-any.whl": "",
    "node_modules/@acme/gizmo/index.js": "",
    "mod/example.org/acme/widget@v1.2.0/widget.go": "",
    "tool/renamed.py": CODE,
    "tool/engine.py": `${lines("parts", 7)}${lines("others", 9)}`,
    "tool/__pycache__/engine.cpython-311.pyc": "",
  };
  const strangers = {
    "site-packages/gadgets/engine.py": lines("others", 12),
    "node_modules/@other/gizmo/index.js": "",
    "docs/gadget/index.html": "",
    "tool/__pycache__/other.cpython-311.pyc": "",
  };
  const place = tempFolder({ ...copies, ...strangers });
  const found = finder.findIn(place).map((path) => relative(place, path));
  const isHidden = (path) => found.some((hidden) => `${path}/`.startsWith(`${hidden}/`));
  expect([...Object.keys(copies), ...Object.keys(strangers)].filter(isHidden)).toEqual(Object.keys(copies));
});

test("a drop-in's own package is no vendored copy", async () => {
  const finder = await finderFor({ "gadget/__init__.py": CODE });
  const paths = ["gadget/core.py", "src/gadget/core.py", "third_party/gadget/core.py", "deps/gadget-1.0.tar.gz"];
  expect(paths.map((path) => finder.isVendored(path))).toEqual([false, false, true, true]);
});
