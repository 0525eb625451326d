import { expect, test } from "vitest";
import { countTests } from "../../src/wall/sandbox/test-count.js";

const nodeSummary = (mark, pass) => `${mark} pass ${pass}\n${mark} fail 0\n${mark} cancelled 0\n${mark} skipped 1\n`;
const cargo = (passed) => `test result: ok. ${passed} passed; 0 failed; 4 ignored; 0 measured; 0 filtered out\n`;

test.each([
  ["node, TAP", `ok 1 - adds\nok 2 - /work/code/a b.js\n1..2\n${nodeSummary("#", 2)}`, 1],
  ["node, spec", `✔ test/a.test.js (31.2ms)\n${nodeSummary("ℹ", 1)}`, 0],
  ["node, twice", nodeSummary("ℹ", 2) + nodeSummary("ℹ", 3), 5],
  ["vitest", " Test Files  1 failed | 1 passed (2)\n      Tests  1 failed | 4 passed | 2 skipped (7)\n", 5],
  ["vitest, in colour", "\u001b[2m      Tests \u001b[22m \u001b[32m3 passed\u001b[39m (3)\r\n", 3],
  ["vitest, none", "      Tests  no tests\n", 0],
  ["jest", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 2 skipped, 6 passed, 9 total\n", 7],
  ["mocha", "\n  4 passing (12ms)\n  2 pending\n  1 failing\n\n  1) adds:\n", 5],
  ["pytest", "===== 1 failed, 3 passed, 2 skipped, 1 xfailed, 1 warning in 61.12s (0:01:01) =====\n", 5],
  ["pytest, quiet", "2 skipped in 0.01s\n", 0],
  ["pytest, none", "==== no tests ran in 0.00s ====\n", 0],
  ["unittest", "Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=2)\n", 3],
  ["cargo", cargo(3) + cargo(2), 5],
  [
    "go, verbose",
    "=== RUN   A\n--- PASS: A (0.00s)\n    --- PASS: A/x (0.00s)\n--- SKIP: B (0.00s)\nok  \tm\t0.1s\n",
    1,
  ],
  ["go, quiet", "ok  \tm/a\t0.1s\nok  \tm/b\t0.1s [no tests to run]\n?   \tm/c\t[no test files]\n", 1],
  ["go, none", "?   \tm\t[no test files]\n", 0],
  [
    "Maven",
    "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s\n[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1\n",
    3,
  ],
  ["JUnit 4", "OK (3 tests)\n", 3],
  [
    "JUnit 5",
    "[         2 tests skipped         ]\n[         3 tests successful      ]\n[         1 tests failed          ]\n",
    4,
  ],
  ["ctest", "67% tests passed, 1 tests failed out of 3\n\nThe following tests did not run:\n\t  2 - b (Skipped)\n", 2],
  ["TAP", "1..3\nok 1 a\nnot ok 2 b\nok 3 c # SKIP later\n", 2],
  ["prove", "Files=2, Tests=9,  0 wallclock secs\n", 9],
  ["a plain line", "a.sh: 2 passed, 0 failed\nTotal: 8 passed, 1 failed\n", 9],
  ["no summary", "ok\nAll tests passed!\nbuilt 3 files in 0.2s\n", undefined],
  ["no output", "", undefined],
])("%s", (_name, output, count) => {
  expect(countTests(output)).toBe(count);
});
