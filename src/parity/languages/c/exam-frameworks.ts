import { dirname } from "node:path";
import { shellLine } from "../../../support/text.js";
import type { Finding, TestProgram, Trial } from "../examiner.js";
import { masked } from "../masked.js";
import { SANITIZER_OPTIONS } from "./compiler.js";

/** A way in which a file of C or C++ holds tests. */
export interface Framework {
  name: string;
  /** Gives the file the means to run one test alone. */
  adapt?(text: string): string;
  running(file: string): Pick<TestProgram, "list" | "trials">;
}

export const MAIN = /\bmain\s*\([^;{}]*\)\s*\{/;
const UNITY_CALL = /\bRUN_TEST\s*\(\s*(\w+)[^;]*;/g;
const UNITY_FUNCTION = /\bvoid\s+(test\w*)\s*\(\s*(?:void)?\s*\)\s*\{/g;
const GOOGLE_TEST = /^\s*(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)/m;
const START = `env ${SANITIZER_OPTIONS.replace("export ", "")}`;

/** `near` is the text of the tests' headers that the file includes. Undefined: it is no test. */
export function frameworkOf(text: string, near: string[]): Framework | undefined {
  const code = masked(text);
  const includes = (header: RegExp) => [text, ...near].some((it) => header.test(it));
  if (includes(/include.*\bg(test|mock)\.h/)) return GOOGLE_TEST.test(code) ? GOOGLE : undefined;
  if (includes(/include.*\bunity\.h/) && unityTestsIn(code).length > 0) return UNITY;
  if (/^\s*(TEST_CASE|SCENARIO)\w*\s*\(/m.test(code)) return PROGRAM;
  if (/\b(CATCH_CONFIG_RUNNER|DOCTEST_CONFIG_IMPLEMENT)/.test(code)) return undefined;
  const isShared = (it: string) => MAIN.test(masked(it)) && !/\b(CATCH|DOCTEST)_CONFIG/.test(it);
  return MAIN.test(code) || near.some(isShared) ? PROGRAM : undefined;
}

/** Its function names the test that a definition with this head is, in an adapted file. */
export function testFinder(text: string): (head: string) => string | undefined {
  return (head) => {
    const name = /(\w+)\s*\([^()]*\)$/.exec(head)?.[1];
    return text.includes(`cleanroom_wants("${name}")`) ? name : GOOGLE_TEST.exec(head)?.slice(1).join(".");
  };
}

const UNITY: Framework = {
  name: "Unity",
  adapt(text) {
    const code = masked(text);
    const calls = [...code.matchAll(UNITY_CALL)].filter(({ index }) => !/#\s*define.*$/.test(code.slice(0, index)));
    const chosen = (call: string, name = "") =>
      `{ int cleanroom_wants(const char *); if (cleanroom_wants("${name}")) ${call} }`;
    const guarded = calls.reduceRight(
      (rest, { 0: call, 1: name, index }) =>
        rest.slice(0, index) + chosen(call, name) + rest.slice(index + call.length),
      text,
    );
    // Unity's own generator would write this `main`.
    const runs = unityTestsIn(code).map((name) => chosen(`RUN_TEST(${name});`, name));
    const main = MAIN.test(code) ? "" : `int main(void) {\nUNITY_BEGIN();\n${runs.join("\n")}\nreturn UNITY_END();\n}`;
    return `${guarded}\n${main}
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int cleanroom_wants(const char *name) {
  const char *wanted = getenv("CLEANROOM_TEST");
  if (!wanted) printf("\\ncleanroom test %s\\n", name);
  return wanted && strcmp(wanted, name) == 0;
}\n`;
  },
  running: (file) => ({
    list: `cd "$tree"/${shellLine([dirname(file)])} && ${START} "$out/program" </dev/null`,
    trials: (listed) =>
      [...new Set([...listed.matchAll(/^cleanroom test (\w+)$/gm)].map(([, name = ""]) => name))].map((name) => ({
        ...trialOf(file, `CLEANROOM_TEST=${name} "$out/program"`),
        name,
        read(output, status) {
          const lines = [...output.matchAll(new RegExp(`:${name}:\\W*(?:\\d+m)?(PASS|FAIL|IGNORE).*`, "g"))];
          const line = lines.find(([, word]) => word !== "PASS");
          if (line) return [{ name, outcome: line[1] === "FAIL" ? "failed" : "skipped", message: line[0].slice(1) }];
          return lines.length > 0 && status === 0 ? [{ name, outcome: "passed" }] : undefined;
        },
      })),
  }),
};

const GOOGLE: Framework = {
  name: "GoogleTest",
  running: (file) => ({
    list: `${START} "$out/program" --gtest_list_tests </dev/null`,
    trials: (listed) =>
      [...listed.matchAll(/^(\S+\.)(?: .*)?\n((?: {2}.*\n?)+)/gm)]
        .flatMap(([, suite, tests = ""]) => [...tests.matchAll(/^ {2}(\S+)/gm)].map(([, test]) => `${suite}${test}`))
        .map((name) => ({
          ...trialOf(file, `"$out/program" --gtest_print_time=0 ${shellLine([`--gtest_filter=${name}`])}`),
          name,
          read(output, status) {
            const definedBy = name.replace(/^\w+\/(?=\D)|\/\w+/g, "");
            const [, message, word] = /\[ RUN +\].*\n([\s\S]*?)\[ +(OK|FAILED|SKIPPED) +\]/.exec(output) ?? [];
            if (word === "OK" && status === 0) return [{ name, definedBy, outcome: "passed" }];
            const isSkipped = word === "SKIPPED" || name.includes("DISABLED_");
            return [{ name, definedBy, outcome: isSkipped ? "skipped" : "failed", message: message || undefined }];
          },
        })),
  }),
};

const PROGRAM: Framework = {
  name: "test programs",
  running: (file) => ({ trials: () => [{ ...trialOf(file, '"$out/program"'), isLong: true, read: readProgram }] }),
};

/** By its TAP lines, or else by its exit code, where 77 is Automake's for a skip. */
function readProgram(output: string, status: number): Finding[] | undefined {
  const points =
    /^1\.\.\d/m.test(output) || /^(not )?ok 1\b/m.test(output) ? output.matchAll(/^(not )?ok (\d+)\b.*(\n#.*)*/gm) : [];
  const findings = [...points].map(([message, not, number]): Finding => {
    const outcome = /^.*#\s*(skip|todo)/i.test(message) ? "skipped" : not ? "failed" : "passed";
    return { name: `#${number}`, definedBy: "", outcome, message };
  });
  if (findings.length > 0 && (status === 0 || findings.some(({ outcome }) => outcome === "failed"))) return findings;
  return status === 0 || status === 77 ? [{ name: "", outcome: status === 0 ? "passed" : "skipped" }] : undefined;
}

function trialOf(file: string, command: string): Pick<Trial, "file" | "folder" | "line"> {
  return { file, folder: dirname(file), line: `${START} ${command}` };
}

function unityTestsIn(code: string): string[] {
  return [...code.matchAll(MAIN.test(code) ? UNITY_CALL : UNITY_FUNCTION)].map(([, name = ""]) => name);
}
