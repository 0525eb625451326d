import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { recheckTask } from "../src/report/recheck.js";
import { REFS } from "../src/task/layout.js";
import { compiledTask } from "./support/compiled-task.js";
import { call, handIn, tries } from "./support/scripted.js";

const hasTools = ["cc", "cargo"].every((program) => spawnSync(program, ["--version"]).status === 0);

const original = {
  "tally.h": `#include <stddef.h>
/* A stray tab never yields a phantom empty word. */
#define TALLY_MOST (1 << 6)
typedef struct { int words; size_t bytes; } tally;
tally *tally_of(const char *whole_text);
#define tally_is_empty(it) ((it)->words + 0 * 31337 == 0)
`,
  "tally.c": `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "tally.h"
tally *tally_of(const char *whole_text) {
  tally *made = calloc(1, sizeof *made);
  for (const char *at = whole_text; *at; at++) made->words += *at != ' ' && (at == whole_text || at[-1] == ' ');
  made->bytes = strlen(whole_text);
  return made;
}
static int hidden;
`,
  "tests/marmot.c": '#include "../tally.c"\nint main(void) { return tally_of("marmot burrow")->words != 2; }\n',
  "tests/empty.c": '#include "../tally.h"\nint main(void) { return !tally_is_empty(tally_of("")); }\n',
  "tests/prying.c": '#include "../tally.c"\nint main(void) { return hidden; }\n',
};

const scriptOf = (shown) => `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "tally.h"
int main(void) {
  static char line[999];
  fread(line, 1, 998, stdin);
  tally *t = tally_of(line);
  printf("%d", ${shown});
  free(t);
}
`;

const code = {
  "Cargo.toml": '[package]\nname = "tally"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ncrate-type = ["cdylib"]\n',
  "include/tally.h": `#include <stddef.h>
#define TALLY_MOST 64
typedef struct { int words; size_t bytes; } tally;
tally *tally_of(const char *whole_text);
#define tally_is_empty(it) (!(it)->words)
`,
  "src/lib.rs": `#[repr(C)]
pub struct Tally(i32, usize);

/// # Safety
/// The text ends in a zero.
#[no_mangle]
pub unsafe extern "C" fn tally_of(text: *const std::ffi::c_char) -> *mut Tally {
    let text = std::ffi::CStr::from_ptr(text).to_bytes().to_vec();
    let words = text.split(|b| *b == b' ').filter(|w| !w.is_empty());
    Box::into_raw(Box::new(Tally(words.count() as i32, text.len())))
}

#[test]
fn counts() {
    assert_eq!(unsafe { (*tally_of([97, 32, 98, 0].as_ptr())).0 }, 2);
}
`,
};

test.skipIf(!hasTools)("a C library is rebuilt in Rust with the same ABI", { timeout: 600_000 }, async () => {
  const room = await compiledTask({
    original,
    code,
    language: "Rust",
    sameAbi: true,
    config: { pipeline: { polish: false }, original: { exam: ["tests"] } },
    names: ["tally_of", "tally", "words", "bytes", "TALLY_MOST", "tally_is_empty"],
    evidence: "source/tally.c:5-10",
    command: ["cargo", "test", "--lib"],
    caseOf: (stdin, count, at) =>
      at % 3 === 0
        ? { script: scriptOf("tally_is_empty(t)"), stdin, stdout: "0" }
        : { script: scriptOf("t->words"), stdin, stdout: `${count}` },
    script: {
      cases: tries((files) => {
        const [first] = files["out/cases.json"].cases;
        first.script = first.script.replace("tally.h", "tally.c");
      }),
      implement(files) {
        const faulty = {
          "code/Cargo.toml": code["Cargo.toml"],
          "code/include/tally.h": code["include/tally.h"].replace("64", "63").replace("size_t bytes", "int bytes"),
          "code/src/lib.rs": code["src/lib.rs"].replace("to_vec()", "to_vec().leak()"),
        };
        return [[...handIn(faulty).slice(0, -1), call("run_check", { id: "visible-cases" })], handIn(files)];
      },
    },
  });
  const stop = await room.run();
  expect(stop.id, stop.message).toBe("coverage-complete");

  expect(room.read(REFS.context).declarations).toEqual({
    headers: ["tally.h"],
    lines: [
      "#include <stddef.h>",
      "#define TALLY_MOST 64",
      "typedef struct { int words; size_t bytes; } tally;",
      "tally *tally_of(const char *whole_text);",
    ],
    in_header: { tally_is_empty: "#define tally_is_empty(it)" },
  });
  expect(room.brief("plan.unit-counting.1")).toMatch(/Formatter and linter.*clippy/s);
  expect(room.brief("plan.unit-counting.1")).not.toContain("A port");
  expect(room.sentToDenied()).not.toMatch(/marmot|phantom|31337|1 << 6/);
  expect(room.results("cases.unit-counting.1", "submit")[0].text).toContain('Do without #include "tally.c"');

  const [{ text }] = room.results("implement.unit-counting.1", "run_check");
  expect(text).toContain("yours:    leaks memory and exits 0");
  expect(text).toContain("tally.h:tally.bytes is 4 bytes at offset 4, not 8 bytes at offset 8");
  expect(text).toContain("tally.h:TALLY_MOST is 63, not 64");

  const [{ visible, sealed, fuzz }] = room.events("code.scored");
  for (const { passed, total } of [visible, sealed, fuzz]) expect([passed, total > 0]).toEqual([total, true]);
  expect(room.read(REFS.examination)).toMatchObject({
    missing: [],
    unchecked: [],
    exam: { repair: { passed: 1, total: 1 }, held_out: { passed: 1, total: 1 }, set_apart: 1 },
    speed: { ratio: expect.any(Number) },
  });
  expect((await recheckTask(room.task, { sources: [room.source], references: [] })).findings).toEqual([]);
});
