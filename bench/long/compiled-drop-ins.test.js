import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { REFS } from "../../src/task/layout.js";
import { compiledTask } from "../../test/support/compiled-task.js";

const has = (program) => spawnSync(program, ["-version"]).error === undefined;
const quoted = JSON.stringify;

const GO = {
  language: "Go",
  original: {
    "go.mod": "module example.com/tally\n\ngo 1.21\n",
    "tally.go": `package tally

import "strings"

func Count(text string) int { return len(strings.Fields(text)) }

func Spare(limit int) bool { return false }
`,
  },
  names: ["Count", "Spare"],
  evidence: "source/tally.go:5-5",
  caseOf: (text, count, at) =>
    at % 4 > 0
      ? { call: "Count", args: [text], returns: count }
      : {
          script: `package main\nimport ("fmt"; "example.com/tally")\nfunc main() { fmt.Print(tally.Count(${quoted(text)})) }`,
          stdout: `${count}`,
        },
  code: {
    "go.mod": "module example.com/tally\n\ngo 1.21\n",
    "words.go": `package tally

import "bytes"

func Count(s string) int {
	words := bytes.Fields([]byte(s))
	return len(words)
}

func Spare(int64) bool { return false }
`,
    "words_test.go": 'package tally\n\nimport "testing"\n\nfunc TestCount(t *testing.T) { Count("") }\n',
  },
  command: ["go", "test", "-v", "-vet=off", "."],
};

const C = {
  language: "C",
  original: {
    "tally.h": "int tally_count(const char *text);\nint tally_spare(void);\n",
    "tally.c": `#include "tally.h"
int tally_count(const char *text) { int gaps = 1; while (*text) gaps += *text++ == ' '; return gaps; }
int tally_spare(void) { return 0; }
`,
  },
  names: ["tally_count", "tally_spare"],
  evidence: "source/tally.c:2-2",
  caseOf: (text, count) => ({
    script: `#include <stdio.h>\n#include "tally.h"\nint main(void) { printf("%d", tally_count(${quoted(text)})); }`,
    stdout: `${count}`,
  }),
  code: {
    "include/tally.h": "int tally_count(const char *);\n",
    "src/count.c":
      "#include <string.h>\nint tally_count(const char *s) { s = strchr(s, 32); return s ? 1 + tally_count(s + 1) : 1; }\n",
    Makefile: "all:\n\t$(CC) -c src/count.c\ncheck: all\n\t@echo 1 passed, 0 failed\n",
  },
  command: ["make", "check"],
};

const JAVA = {
  language: "Java",
  original: {
    "src/main/java/org/tally/Words.java": `package org.tally;
public class Words {
  public static int count(String text) { return text.split(" ", -1).length; }
  public static void spare() {}
}
`,
  },
  names: ["count", "Words", "spare"],
  evidence: "source/src/main/java/org/tally/Words.java:3-3",
  caseOf: (text, count, at) =>
    at % 4 > 0
      ? { call: "org.tally.Words.count", args: [text], returns: count }
      : {
          script: `class A { public static void main(String[] a) { System.out.print(org.tally.Words.count(${quoted(text)})); } }`,
          stdout: `${count}`,
        },
  code: {
    "src/main/java/org/tally/Words.java": `package org.tally;
public class Words {
  public static int count(String s) { return 1 + s.length() - s.replace(" ", "").length(); }
}
`,
    "Check.java": 'class Check { public static void main(String[] a) { System.out.println("1 passed, 0 failed"); } }\n',
  },
  command: ["java", "Check.java"],
};

test.for([
  ["go", GO, "example.com/tally:Spare is func(int64) (bool), not func(int) (bool)"],
  ["make", C, "function tally.h:tally_spare is missing"],
  ["javac", JAVA, "function org.tally:Words.spare(): void is missing"],
])("with %s, a rebuild in the same language is scored and examined", { timeout: 900_000 }, async (row, { skip }) => {
  const [program, task, missing] = row;
  if (!has(program)) skip();
  const room = await compiledTask(task);
  const stop = await room.run();
  expect(stop.id, stop.message).toBe("coverage-complete");
  const [{ visible, sealed, fuzz }] = room.events("code.scored");
  for (const { passed, total } of [visible, sealed, fuzz]) expect([passed, total > 0]).toEqual([total, true]);
  expect(room.read(REFS.examination).missing).toEqual([missing]);
});
