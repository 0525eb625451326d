import { describe, expect, test } from "vitest";
import { compareTrees } from "../../../src/comparison/compare-trees.js";
import { showParity } from "../../../src/ui/parity.js";
import { findProgram, SYSTEM_PATH } from "../../../src/wall/sandbox/system.js";
import { tempFolder } from "../../support/files.js";
import { machine } from "../../support/scripted.js";

const lacks = (...programs) => programs.some((name) => !findProgram(name, SYSTEM_PATH));
const script = (body) => `#include <stdio.h>\n#include "lib.h"\nint main(void) { ${body}; return 0; }`;
const printing = (value) => script(`printf("%d", ${value})`);

async function parity(source, code, scripts = []) {
  const cases = scripts.map((text) => JSON.stringify({ script: text }));
  const report = await compareTrees({ source: tempFolder(source), code: tempFolder(code), cases, machine });
  return { ...report, exit: showParity(report).exit };
}

describe.skipIf(lacks("cc", "ar", "nm", "make"))("C", () => {
  const header = "#define LIMIT 3\ntypedef struct { int x, new; } point;\nint twice(int);\nint at(int);\n";
  const twice = '#include "lib.h"\nint twice(int n) { return 2 * n; }\n';
  const at = "int at(int n) { int row[2] = {1, 2}; return row[n]; }\n";
  const original = {
    "lib.h": header,
    "lib.c": `#include "util.h"\n${twice}${at}`,
    "util.h": "#define HELPER 1\n",
    "cli.c": "int main(void) { return 1; }",
    "tests/broken.c": "no C",
  };

  test("a rewrite in another layout exits 0, and bad scripts are dropped", async () => {
    const rewrite = {
      "include/lib.h": header.replace(/typedef struct (.*) point;/, "typedef struct own point; struct own $1;"),
      "src/all.c": twice + at,
      Makefile: "CPPFLAGS = -Iinclude\nlib.a: src/all.o\n\tar rcs $@ $^\n",
    };
    const report = await parity(original, rewrite, [printing("twice(2)"), printing("absent()")]);
    expect(report).toMatchObject({ exit: 0, total: 1, matched: 1, missing: [] });
    expect(report.dropped[0].reason).toMatch(/^The script does not compile: .*absent/);
  });

  test("undefined behaviour on the original drops the case", async ({ skip }) => {
    const report = await parity(original, original, [printing("at(1)"), printing("at(2)"), printing("twice(1 << 30)")]);
    if (report.notes.some((note) => note.includes("sanitizers do not work"))) skip();
    expect(report).toMatchObject({ exit: 0, total: 1, matched: 1 });
    expect(report.dropped.map(({ reason }) => reason)).toEqual(Array(2).fill("the program was ended by SIGABRT"));
  });

  test("a fault and missing names exit 1", async () => {
    const faulty = { "lib.h": header.replace("LIMIT", "MOST").replace(", new", ""), "lib.c": twice.replace("2", "3") };
    const report = await parity(original, faulty, [printing("twice(2)")]);
    expect(report).toMatchObject({ exit: 1, total: 1, matched: 0 });
    expect(report.missing.map((text) => /:(\S+)/.exec(text)[1])).toEqual(["point.new", "at", "LIMIT"]);
  });

  test("an original that does not build is refused with its log", async () => {
    await expect(parity({ "lib.h": "", "lib.c": "#error torn" }, { "lib.h": "" })).rejects.toThrow(/torn/);
  });
});

describe.skipIf(lacks("c++", "ar", "nm", "cmake"))("C++", () => {
  const box = (members) => `namespace lib { class Box { ${members} }; template <class T> T same(T t) { return t; } }`;
  const original = {
    "CMakeLists.txt": "project(lib CXX)\nadd_library(lib SHARED lib.cpp)\ntarget_compile_definitions(lib PRIVATE N=2)",
    "lib.h": box("int secret; public: int size(); void shut() {}"),
    "lib.cpp": '#include "lib.h"\nint lib::Box::size() { return N; }',
  };

  test("a header-only rewrite with a fault and a private method exits 1", async () => {
    const faulty = { "lib.h": box("void shut() {} public: int size() { return 3; }") };
    const report = await parity(original, faulty, [printing("lib::same(lib::Box().size())")]);
    expect(report).toMatchObject({ exit: 1, total: 1, matched: 0, missing: ["method lib.h:lib.Box.shut is missing"] });
  });

  test("a library against itself exits 0", async () => {
    const library = { "lib.h": '#include "lib/box.h"', "lib/box.h": box("public: int size() { return 2; }") };
    expect(await parity(library, library, [printing("lib::Box().size()")])).toMatchObject({ exit: 0, matched: 1 });
  });
});
