import { expect, test } from "vitest";
import { compiledSetupOf } from "../../../src/original/build.js";
import { layoutOf, publicHeaders } from "../../../src/parity/languages/c/layout.js";
import { tempFolder } from "../../support/files.js";

const C = { "lib.h": "int f(void);", "lib.c": "int f(void) { return 1; }" };

test.for([
  ["a header and its source", C, "C"],
  ["a C library with tools in Python", { ...C, "amalgamate.py": "", "tools/__init__.py": "" }, "C"],
  ["a CMake project with a Python package", { ...C, "CMakeLists.txt": "", "helpers/__init__.py": "" }, "C"],
  ["a crate", { "Cargo.toml": '[package]\nname = "lib"', "src/lib.rs": "" }, "Rust"],
  ["a Python package with a part in C", { "pkg/__init__.py": "", "pkg/lib.h": "", "pkg/lib.c": "" }, undefined],
  ["a Node package with a part in C", { ...C, "package.json": "{}" }, undefined],
])("the compiled language of %s", ([, files, language]) => {
  expect(compiledSetupOf(tempFolder(files))?.language).toBe(language);
});

test("a header that only its own source includes is public beside the library's, and a helper's is not", () => {
  const add = { "lib_extra.h": '#include "lib.h"', "lib_extra.c": '#include "lib_extra.h"' };
  const helper = { "pool.h": "", "pool.c": '#include "pool.h"', "lib.c": '#include "pool.h"' };
  const folder = tempFolder({ ...C, ...add, ...helper, "README.md": '#include "lib.h"' });
  expect(publicHeaders(layoutOf(folder), [])).toEqual(["lib.h", "lib_extra.h"]);
});
