import { join } from "node:path";
import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { tempFolder } from "../support/files.js";

/** Per language: the importing file and its text, the files that it must reach, and files that it must not. */
const CASES = {
  javascript: [
    "test/t.js",
    'require(".."); import("../lib"); import "pkg/lib/c"; export * from "../d.js"; require("fs")',
    { "main.js": "", "lib/index.js": "", "lib/c.js": "", "d.ts": "" },
    { "package.json": '{"name": "pkg", "main": "main.js"}', "fs.js": "" },
  ],
  python: [
    "src/pkg/sub/m.py",
    "import json, pkg.a as x\nfrom .. import b\nfrom .c import *\n",
    { "src/pkg/a.py": "", "src/pkg/__init__.py": "", "src/pkg/b.py": "", "src/pkg/sub/c.py": "" },
    { "src/pkg/json.py": "" },
  ],
  go: [
    "main.go",
    'package main\nimport ("fmt"; "example.com/m/util")\n',
    { "util/a.go": "", "util/b.go": "" },
    { "go.mod": "module example.com/m\n", "util/a_test.go": "" },
  ],
  rust: [
    "src/x/y.rs",
    "mod z; use crate::{a::Thing, b}; use super::w::*; use std::fmt;",
    { "src/x/y/z.rs": "", "src/a.rs": "", "src/b/mod.rs": "", "src/x/w.rs": "" },
    { "Cargo.toml": '[package]\nname = "k"\n', "src/lib.rs": "", "src/fmt.rs": "" },
  ],
  java: [
    "Main.java",
    "import a.A; import static b.B.run; import c.*; import java.util.List;",
    { "a/A.java": "package a;", "b/B.java": "package b;", "c/C.java": "package c;" },
    { "a/Other.java": "package a;" },
  ],
  csharp: ["Main.cs", "using App.Util;", { "u/A.cs": "namespace App.Util;" }, { "B.cs": "namespace App {}" }],
  c: ["main.c", "#include <lib/a.h>\n#include <stdio.h>\n", { "include/lib/a.h": "", "src/a.c": "" }, { "b.c": "" }],
  ruby: ["bin/m.rb", 'require "gem/a"\nrequire_relative "../b"', { "lib/gem/a.rb": "", "b.rb": "" }, { "a.rb": "" }],
  php: [
    "m.php",
    "<?php use App\\{A}; require __DIR__ . '/b.php';",
    { "src/A.php": "<?php namespace App;", "b.php": "" },
    { "src/C.php": "<?php namespace App;" },
  ],
  shell: ["m.sh", 'source ./a.sh\n. "$(dirname "$0")/lib/b.sh"\n', { "a.sh": "", "lib/b.sh": "" }, {}],
  powershell: ["m.ps1", '. .\\a.ps1\nImport-Module "$PSScriptRoot/b.psm1"\n', { "a.ps1": "", "b.psm1": "" }, {}],
  css: ["m.css", '@import "a.css"; @import url("b.css");', { "a.css": "", "b.css": "" }, {}],
};

test.each(Object.keys(CASES))("resolves imports in %s", async (language) => {
  const [path, text, reached, others] = CASES[language];
  const { files } = await buildIndex([tempFolder({ [path]: text, ...reached, ...others })]);
  const ids = files.find((file) => file.path === path).imports.flatMap((entry) => entry.file_ids);
  const found = files.filter((file) => ids.includes(file.file_id));
  expect(found.map((file) => file.path)).toEqual(Object.keys(reached).sort());
});

test("an import may lead into another root, or name the root as its package", async () => {
  const home = tempFolder({
    "pkg/__init__.py": "",
    "pkg/a.js": "",
    "t/t.js": "require('../pkg/a')",
    "t/t.py": "import pkg",
  });
  const { files } = await buildIndex([join(home, "pkg"), join(home, "t")]);
  expect(files.slice(2).flatMap((file) => file.imports)).toEqual([
    { specifier: "../pkg/a", file_ids: ["file-000002"] },
    { specifier: "pkg", file_ids: ["file-000001"] },
  ]);
});
