import { describe, expect, test } from "vitest";
import { compareTrees } from "../../../src/comparison/compare-trees.js";
import { showParity } from "../../../src/ui/parity.js";
import { findProgram, SYSTEM_PATH } from "../../../src/wall/sandbox/system.js";
import { C_TESTS } from "../../support/compiled-exams.js";
import { tempFolder } from "../../support/files.js";
import { machine } from "../../support/scripted.js";

const lacks = (...programs) => programs.some((name) => !findProgram(name, SYSTEM_PATH));
const script = (body) => `#include <stdio.h>\n#include "lib.h"\nint main(void) { ${body}; return 0; }`;
const printing = (value) => script(`printf("%d", ${value})`);

async function parity(source, code, scripts = [], more = {}) {
  const cases = scripts.map((text) => JSON.stringify({ script: text }));
  const report = await compareTrees({ source: tempFolder(source), code: tempFolder(code), cases, machine, ...more });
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
    expect(report.reach).toEqual({
      lines: { reached: 1, total: 2 },
      files: [{ path: "lib.c", reached: 1, total: 2, unreached: [4] }],
    });
  });

  test("undefined behaviour drops a case or is a mismatch, and a failed assert is a result", async ({ skip }) => {
    const library = (body) => ({
      "lib.h": "int at(int);\nstatic inline int spare(void) {\n  return 1;\n}\n",
      "lib.c": `#include <assert.h>\n#include <stdlib.h>\nint at(int n) {\n  int row[2] = {1, 2};\n${body}\n}\n`,
    });
    const source = library("  if (n < 0)\n    assert(n > 0);\n  if (n == 9)\n    n = 2;\n  return row[n];");
    const code = library("if (n == -1) abort(); return n < 0 ? 0 : row[n * 2] - n;");
    const scripts = [0, -1, -2, 1, 9].map((n) => printing(`at(${n})`));
    const report = await parity(source, code, [...scripts, `#include <signal.h>\n${script("raise(SIGSEGV)")}`]);
    if (report.notes.some((note) => note.includes("sanitizers do not work"))) skip();
    expect(report).toMatchObject({ exit: 1, total: 4, matched: 2, undefined_behaviour: 2 });
    const outOfBounds = expect.stringMatching(
      /^Undefined behaviour: lib.c:[\d:]+ runtime error: index 2 out of bounds/,
    );
    expect(report.dropped.map(({ reason }) => reason)).toEqual([
      outOfBounds,
      "Undefined behaviour: the program was ended by SIGSEGV",
    ]);
    expect(report.mismatches).toMatchObject([
      { differences: ["it exits 0, where the original dies of SIGABRT", expect.anything()] },
      { candidate: { no_answer: outOfBounds } },
    ]);
    // Only a dropped case runs line 8, and only cases that abort run line 6.
    expect(report.reach.files).toMatchObject([
      { path: "lib.c", total: 7, unreached: [8] },
      { path: "lib.h", total: 1, unreached: [3] },
    ]);
  });

  test("a fault and missing names exit 1", async () => {
    const faulty = { "lib.h": header.replace("LIMIT", "MOST").replace(", new", ""), "lib.c": twice.replace("2", "3") };
    const source = { ...original, ...C_TESTS, "lib.h": `#define LIB_CDECL\n${header}` };
    source["lib.c"] += "#include <string.h>\nstatic int hidden(void) { return 1; }\n";
    const report = await parity(source, faulty, [printing("twice(2)")], { exam: ["tests"] });
    expect(report.exam).toMatchObject({ passed: 2, total: 6, set_apart: 1, runner: "test programs and Unity" });
    expect(report.exam.failures).toEqual([
      { id: "tests/tap.c::#2", message: "not ok 2" },
      { id: "tests/unit.c::aborts", message: "It was ended by signal 6." },
      { id: "tests/unit.c::doubles", message: "doubles:FAIL" },
      { id: "tests/unit.c::reads", message: expect.stringMatching(/^It does not compile: .*\bat'/) },
    ]);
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
    expect(report.reach.lines).toEqual({ reached: 2, total: 2 });
  });

  test("a library against itself exits 0", async () => {
    const library = { "lib.h": '#include "lib/box.h"', "lib/box.h": box("public: int size() { return 2; }") };
    const report = await parity(library, library, [printing("lib::Box().size()")]);
    expect(report).toMatchObject({ exit: 0, matched: 1, reach: { lines: { reached: 1, total: 1 } } });
  });
});
