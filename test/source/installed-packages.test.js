import { expect, test } from "vitest";
import { SourceIndex } from "../../src/artifacts/source-index.js";
import { buildIndex } from "../../src/source/build-index.js";
import { formerDigests } from "../../src/source/digest.js";
import { sourceChanges } from "../../src/source/files.js";
import { tempFolder, writeTree } from "../support/files.js";

const BODY = "function readHeader(line) { const cutAt = line.indexOf(':'); return line.slice(cutAt); }\n";
const CJS = `${BODY}exports.readHeader = readHeader;\n`;
const ESM = `${BODY}export { readHeader };\n`;
const TYPES =
  "export interface HeaderOptions { strict: boolean }\nexport declare function readHeader(a: string): string;\n";
const manifest = (fields) => ({ "package.json": JSON.stringify({ name: "headers", ...fields }) });
const indexOf = async (files, patterns) => SourceIndex.parse(await buildIndex([tempFolder(files)], patterns));
const code = (index) => index.files.filter(({ category }) => category === "code").map(({ path }) => path);
const twins = (index) => index.skipped_entries.filter(({ reason }) => reason === "twin").map(({ path }) => path);

const DUAL = {
  ...manifest({ exports: { ".": { import: "./dist/esm/index.js", require: "./dist/cjs/index.js" } }, bin: "bin.js" }),
  "bin.js": 'require("./dist/cjs");\n',
  "dist/cjs/index.js": 'module.exports = require("./read.js");\n',
  "dist/cjs/read.js": CJS,
  "dist/cjs/read.d.ts": TYPES,
  "dist/cjs/read.js.map": "{}",
  "dist/esm/index.js": 'export * from "./read.js";\n',
  "dist/esm/read.js": ESM,
  "dist/esm/read.d.ts": TYPES,
  "dist/headers.umd.js": `(function () { ${BODY} })();\n`,
  "dist/browser/store.js": "export function keepInTab(tabKey) { return localStorage[tabKey]; }\n",
};

test("a package that runs from its build is indexed by one format of it, with its types", async () => {
  const index = await indexOf(DUAL);
  expect(code(index)).toEqual([
    "bin.js",
    "dist/browser/store.js",
    "dist/cjs/index.js",
    "dist/cjs/read.d.ts",
    "dist/cjs/read.js",
  ]);
  expect(twins(index)).toEqual(["dist/esm/index.js", "dist/esm/read.d.ts", "dist/esm/read.js", "dist/headers.umd.js"]);
  const groupOf = (path) => {
    const { file_id } = index.files.find((file) => file.path === path);
    return index.groups.find(({ file_ids }) => file_ids.includes(file_id));
  };
  expect(groupOf("dist/cjs/read.d.ts")).toBe(groupOf("dist/cjs/read.js"));
  expect(sourceChanges(index)).toEqual([]);
  expect(code(await indexOf(DUAL, { include: ["dist/esm/read.js"] }))).toContain("dist/esm/read.js");
});

test.each([
  [
    "behind a stub",
    { "index.js": 'module.exports = require("./build/a");', "build/a.js": CJS },
    ["build/a.js", "index.js"],
  ],
  ["beside its twin", { ...manifest({ main: "lib/a.js" }), "lib/a.js": CJS, "lib/a.mjs": ESM }, ["lib/a.js"]],
  ["with its source", { ...manifest({ main: "dist/a.js" }), "dist/a.js": CJS, "src/a.ts": ESM }, ["src/a.ts"]],
  [
    "in lib, with its source",
    { ...manifest({ main: "lib/a.js" }), "lib/a.js": CJS, "lib/a.d.ts": TYPES, "src/a.ts": ESM + TYPES },
    ["src/a.ts"],
  ],
  ["marked as generated", { ...manifest({ main: "lib/a.js" }), "lib/a.js": `// @generated\n${CJS}` }, ["lib/a.js"]],
  [
    "minified, beside a readable one",
    {
      ...manifest({ main: "dist/a.js", module: "dist/a.mjs" }),
      "dist/a.js": BODY.trim().repeat(20),
      "dist/a.mjs": ESM,
    },
    ["dist/a.mjs"],
  ],
  [
    "only minified",
    { ...manifest({ main: "dist/a.js" }), "dist/a.js": CJS.replaceAll("\n", "").repeat(20) },
    ["dist/a.js"],
  ],
  [
    "with an inline map",
    { "index.js": "", "a.js": `${CJS}//# sourceMappingURL=data:application/json;base64,${"e30g".repeat(999)}` },
    ["a.js", "index.js"],
  ],
])("a build %s is specified once", async (_, files, expected) => {
  const index = await indexOf({ ...manifest({}), ...files });
  expect(code(index)).toEqual(expected);
  expect(index.files.flatMap(({ exports }) => exports)).toContain("readHeader");
  expect(sourceChanges(index)).toEqual([]);
});

test("files that are merely alike are no twins", async () => {
  const locale = (word) => `const monthNames = ["${word}"];\nexports.monthNames = monthNames;\n`;
  const files = { "dist/cjs/index.js": CJS, "dist/cjs/en.js": locale("May"), "dist/cjs/fr.js": locale("mai") };
  expect(twins(await indexOf({ ...manifest({ main: "dist/cjs/index.js" }), ...files }))).toEqual([]);
});

test.each([
  ["TypeScript", "exports.Reader = void 0;\nexports.Reader = Reader;"],
  ["a getter", 'Object.defineProperty(exports, "Reader", { enumerable: true, get: function () { return Reader; } });'],
  ["a default", "exports.default = Reader;"],
  ["Babel's default", "var _default = Reader;\nexports.default = _default;"],
  ["Babel's chained default", "var _default = exports.default = Reader;"],
  ["esbuild", "var all = {};\n__export(all, { Reader: () => Reader });\nmodule.exports = __toCommonJS(all);"],
  ["SWC", "_export(exports, { Reader: function () { return Reader; } });"],
  ["webpack", "__webpack_require__.d(__webpack_exports__, { Reader: () => (Reader) });"],
])("finds what is exported by %s", async (_, tail) => {
  const index = await indexOf({ "a.js": `class Reader { nextLine() {} }\nfunction helpOut() {}\n${tail}\n` });
  expect(index.files[0].exports.filter((name) => name !== "all")).toEqual(["Reader", "nextLine"]);
});

test("an installed Python distribution has its name, its description and its renamed exports", async () => {
  const index = await indexOf({
    "headers/__init__.py": "from ._read import _read as read_header\n",
    "headers/_read.py": "def _read(line): return line\n",
    "py_headers-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: py-headers\n\nReads headers.\n",
    "py_headers-1.0.dist-info/RECORD": "headers/_read.py,,\n",
  });
  expect(index.package_names).toEqual(["py-headers"]);
  expect(index.files.map(({ category, exports }) => [category, ...exports])).toEqual([
    ["code", "read_header"],
    ["code"],
    ["doc"],
    ["config"],
  ]);
});

test("among many namesakes, a test and an import find the nearest", async () => {
  const folders = Array.from({ length: 40 }, (_, at) => `p${at}`);
  const files = folders.flatMap((folder) => [
    [`${folder}/util.py`, ""],
    [`${folder}/tests/test_util.py`, "import util\n"],
  ]);
  const index = await indexOf(Object.fromEntries(files));
  const pathOf = (id) => index.files.find(({ file_id }) => file_id === id).path;
  const tests = index.files.filter(({ category }) => category === "test");
  expect(tests.map(({ covers }) => covers.map(pathOf))).toEqual(folders.toSorted().map((each) => [`${each}/util.py`]));
});

test("the digest that the first release gave a package is still known", async () => {
  expect(formerDigests(await indexOf(DUAL))).toContain(
    "dedf9d2752c5705584420d4d85f06dfa10487a7f419f1dea1e86e4eb745c9854",
  );
});

test("an index that passed over a build does not take its files for additions", async () => {
  const root = tempFolder({ "a.js": "", "dist/a.js": CJS });
  const index = await buildIndex([root]);
  writeTree(root, manifest({ main: "dist/a.js" }));
  expect(sourceChanges(index)).toEqual(["package.json"]);
});
