import { execa } from "execa";
import { expect, test } from "vitest";
import { withEnding } from "../../../src/parity/languages/endings.js";
import { lcovMarks } from "../../../src/parity/languages/rust/reach.js";
import { runCompiledScripts } from "../../../src/parity/languages/scripts.js";
import { tempFolder } from "../../support/files.js";

const ended = (exit_code, stderr = "") => withEnding({ exit_code, stdout: "", stderr });
const thrown = (name) => `terminate called after throwing an instance of '${name}'\n  what():  no\n`;

test.each([
  [134, "binary: lib.c:6: at: Assertion `n > 0' failed.\n", "SIGABRT"],
  [134, thrown("std::out_of_range"), "std::out_of_range"],
  [134, thrown("lib::detail::Oops"), "exception"],
  [2, "panic: runtime error: index out of range [5]\n\ngoroutine 1", "panic"],
  [101, "panicked\n", "panic"],
])("exit code %i with %j is a result", (code, stderr, died_of) => {
  expect(ended(code, stderr)).toMatchObject({ exit_code: 1, died_of });
});

test("a program that exits by itself died of nothing, whatever it says", () => {
  expect(ended(2, "a.ini:1: runtime error: bad key")).toMatchObject({ exit_code: 2, died_of: null });
});

test.each([
  [
    139,
    "====\n==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x55\nREAD of size 1",
    "Undefined behaviour: AddressSanitizer: heap-use-after-free",
  ],
  [134, "free(): invalid pointer\n", "Undefined behaviour: free(): invalid pointer"],
  [136, "", "Undefined behaviour: the program was ended by SIGFPE"],
  [
    2,
    "runtime: 1 GB\nfatal error: stack overflow\n",
    "the program was ended by its runtime: fatal error: stack overflow",
  ],
])("exit code %i with %j is no answer", (code, stderr, no_answer) => {
  expect(ended(code, stderr)).toEqual({ no_answer });
});

test("a script that comes after too many hangs is still run, and a repeated one is compiled once", async () => {
  const scratch = tempFolder({});
  const compiled = [];
  const kit = {
    file: "program",
    compile(folder, numbers) {
      compiled.push(numbers);
      return `chmod +x ${folder}/*/program`;
    },
  };
  const execute = ([file, ...args]) => execa(file, args, { cwd: scratch, reject: false });
  const inputs = ["sleep 60", "echo fine", "echo fine"].map((line) => ({ script: `#!/bin/sh\n${line}` }));
  expect(await runCompiledScripts({ scratch, execute }, kit, inputs, { seconds: 1, mostTimeOuts: 1 })).toMatchObject([
    { no_answer: "the program did not end within 1 s" },
    { stdout: "fine\n" },
    { stdout: "fine\n" },
  ]);
  expect(compiled).toEqual([[0, 1], [0]]);
});

test("llvm-cov's report gives the crate's own lines", () => {
  const report = "SF:/w/c/crate/src/lib.rs\nDA:1,20\nDA:2,0\nend_of_record\nSF:/w/main.rs\nDA:1,1\nend_of_record\n";
  expect(lcovMarks(report, "/c/crate/")).toEqual([
    { file: "src/lib.rs", line: 1, hasRun: true },
    { file: "src/lib.rs", line: 2, hasRun: false },
  ]);
});
