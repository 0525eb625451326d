import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { exportedNames } from "../../src/wall/exported/exported.js";
import { tempFolder } from "../support/files.js";

const manifest = (fields) => ({ "package.json": JSON.stringify({ name: "kit", ...fields }) });
const CLASSES = "class TokenList { addToken() {} }\nclass RawCursor { stepBack() {} }\n";
const ESM = CLASSES.replaceAll("class", "export class");
const COMMON = `${CLASSES}exports.TokenList = TokenList;\nexports.RawCursor = RawCursor;\n`;
const PYTHON = "class TokenList:\n    def addToken(self): pass\nclass RawCursor:\n    def stepBack(self): pass\n";

test.each(
  Object.entries({
    "an exports map": {
      ...manifest({ exports: { ".": { import: "./dist/main.js" } } }),
      "dist/main.js": 'import { RawCursor } from "./a.js";\nexport * from "./b.js";\n',
      "dist/b.js": 'export { TokenList } from "./a.js";\nexport * from "./main.js";\n',
      "dist/a.js": ESM,
    },
    "the TypeScript compiler's CommonJS": {
      ...manifest({ main: "dist/index.js" }),
      "dist/index.js":
        'var a_1 = require("./a");\nObject.defineProperty(exports, "TokenList", { get: function () { return a_1.TokenList; } });\nnew a_1.RawCursor();\n',
      "dist/a.js": COMMON,
    },
    "members that the declarations call private": {
      ...manifest({ main: "dist/index.js" }),
      "dist/index.js": "export class TokenList { addToken() {} stepBack() {} }\n",
      "dist/index.d.ts": "export declare class TokenList {\n  addToken(): void;\n  private stepBack;\n}\n",
    },
    "an esbuild bundle": {
      ...manifest({ main: "dist/index.cjs" }),
      "dist/index.cjs": `__export(index_exports, { TokenList: () => TokenList });\nmodule.exports = __toCommonJS(index_exports);\n${CLASSES}`,
    },
    "CommonJS by hand": {
      ...manifest(),
      "index.js": 'const { TokenList, RawCursor } = require("./lib/a");\nmodule.exports = { TokenList };\n',
      "lib/a.js": COMMON,
    },
    "a checkout that was never built": {
      ...manifest({ main: "dist/index.js" }),
      "src/index.ts": 'export { TokenList } from "./a.js";\n',
      "src/a.ts": ESM,
    },
    "a Python package": {
      "kit/__init__.py": "from .core import TokenList\n",
      "kit/core.py": PYTHON,
    },
    "a Python package with a list": {
      "src/kit/__init__.py": 'from kit._core import TokenList, RawCursor\n__all__ = ["TokenList"]\n',
      "src/kit/_core.py": PYTHON,
    },
    Rust: {
      "src/lib.rs": "mod raw;\npub mod list;\npub use raw::{addToken};\n",
      "src/list.rs": "pub struct TokenList;\n",
      "src/raw.rs": "pub struct RawCursor;\npub fn addToken() {}\npub fn stepBack() {}\n",
    },
    C: {
      "include/kit.h": "struct TokenList { int n; };\nvoid addToken(void);\n",
      "src/raw.h": "struct RawCursor { int n; };\nvoid stepBack(void);\n",
    },
    Java: {
      "kit/TokenList.java": "public class TokenList { public void addToken() {} }\n",
      "kit/internal/RawCursor.java": "public class RawCursor { public void stepBack() {} }\n",
    },
  }),
)("users reach a class and its member, and not what is for siblings: %s", async (_, files) => {
  const names = await exportedNames(await buildIndex([tempFolder(files)]));
  const asked = ["RawCursor", "TokenList", "addToken", "stepBack"];
  expect(asked.filter((name) => names.includes(name))).toEqual(["TokenList", "addToken"]);
});

test("a Python function's keywords count, and so does the package's name", async () => {
  const files = {
    "kit/__init__.py": "from ._a import split_up\n",
    "kit/_a.py": "def split_up(*, keep_blank=1): pass\n",
  };
  expect(await exportedNames(await buildIndex([tempFolder(files)]))).toEqual(["keep_blank", "kit", "split_up"]);
});
