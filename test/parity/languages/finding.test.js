import { expect, test } from "vitest";
import { compiledSetupOf } from "../../../src/original/build.js";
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
