import { expect, test } from "vitest";
import { peekState } from "../../src/engine/peek.js";
import { fitnessOf } from "../../src/views/shortfalls.js";
import { findProgram } from "../../src/wall/sandbox/system.js";
import { mappingWith, portTask, README } from "../../test/support/port.js";

const hasJava = findProgram("javac", process.env.PATH.split(":")) !== undefined;

const code = {
  "pom.xml": "<project><artifactId>wordtally</artifactId></project>\n",
  "src/main/java/tally/Words.java": `package tally;

import java.util.regex.Pattern;
import java.util.stream.Collectors;

public final class Words {
  private static final Pattern WORD = Pattern.compile("(\\\\S)\\\\S*");

  private Words() {}

  public static long countWords(String text) {
    return WORD.matcher(text).results().count();
  }

  public static String initials(String text) {
    return WORD.matcher(text).results().map(it -> it.group(1).toUpperCase()).collect(Collectors.joining());
  }
}
`,
  "src/test/java/Check.java": `class Check {
  public static void main(String[] args) throws Exception {
    String[] build = {"-d", "/tmp/classes", "src/main/java/tally/Words.java"};
    javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, build);
    var loader = new java.net.URLClassLoader(new java.net.URL[] {new java.net.URL("file:/tmp/classes/")});
    var count = loader.loadClass("tally.Words").getMethod("countWords", String.class);
    if (!count.invoke(null, "a b").equals(2L)) throw new AssertionError();
    System.out.println("1 passed, 0 failed");
  }
}
`,
};

test.skipIf(!hasJava)("a Java port needs no adapter of its own", { timeout: 900_000 }, async () => {
  const room = await portTask({
    language: "Java",
    entry: { module: "tally.Words" },
    mapping: mappingWith({ renames: { initialsOf: "initials" }, merged: [], absent: ["optional"] }),
    command: ["java", "src/test/java/Check.java"],
    code,
    script: {
      implement: (files) => void Object.assign(files, { "code/README.md": README.replace("Initials", "initials") }),
    },
  });
  expect(await room.run()).toMatchObject({ id: "coverage-complete" });
  const { shortfalls } = fitnessOf(room.task, peekState(room.task));
  expect(shortfalls.filter(({ kind }) => kind !== "unreached")).toEqual([
    { kind: "unchecked", message: expect.stringContaining("compiled by javac alone") },
  ]);
});
