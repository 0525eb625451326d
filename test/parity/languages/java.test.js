import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { compareTrees } from "../../../src/comparison/compare-trees.js";
import { findingsIn } from "../../../src/parity/languages/java/exam-report.js";
import { layoutOf } from "../../../src/parity/languages/java/layout.js";
import { showParity } from "../../../src/ui/parity.js";
import { tempFolder } from "../../support/files.js";
import { machine } from "../../support/scripted.js";

const hasJava = spawnSync("javac", ["-version"]).status === 0;
const FILE = "src/main/java/com/example/Text.java";
const TEXT = `package com.example;
public class Text {
  public static final int WIDTH = 80;
  private final String own;
  public Text(String text) { own = text; }
  public int size() { return own.length(); }
  public static String shout(String text) { return text.toUpperCase(); }
  public static String shout(long number) { return number + "!"; }
  public static void refuse() { throw new NumberFormatException(); }
  public static void quit() { Runtime.getRuntime().halt(3); }
  public static void spare(int count) {}
}`;
const CALLS = [
  { call: "com.example.Text.shout", args: ["é"] },
  { call: "com.example.Text.shout", args: [1] },
  {
    calls: [
      { call: "com.example.Text", args: ["abc"] },
      { call: "size", on: 0 },
    ],
  },
  { call: "com.example.Text.refuse" },
];
const script = (body) => ({ script: `public class Any { public static void main(String[] args) { ${body} } }` });

async function parity(code, cases, more = {}) {
  const trees = { source: tempFolder({ [FILE]: TEXT }), code: tempFolder(code) };
  const report = await compareTrees({ ...trees, cases: cases.map((it) => JSON.stringify(it)), machine, ...more });
  return { ...report, exit: showParity(report).exit };
}

test.skipIf(!hasJava)(
  "a library matches itself under other private names, and a broken case is dropped alone",
  async () => {
    const code = { "Text.java": Buffer.from(`${TEXT.replaceAll("own", "mine")} class Helper {} // é`, "latin1") };
    const scripts = [script("nonsense"), script('System.out.println(com.example.Text.shout("a"));')];
    const report = await parity(code, [{ call: "com.example.Text.quit" }, ...CALLS, ...scripts]);
    expect(report).toMatchObject({ exit: 0, total: 5, matched: 5, missing: [], constants: { total: 1, matched: 1 } });
    expect(report.dropped.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("exit code 3"),
      expect.stringContaining("The script does not compile: "),
    ]);
    // Only the case that was dropped runs `quit`.
    expect(report.reach.files).toEqual([{ path: FILE, reached: 5, total: 6, unreached: [10] }]);
  },
);

test.skipIf(!hasJava)("a wrong result, exception and constant, and a missing overload, are each found", async () => {
  const faulty = TEXT.replace('"!"', '"?"')
    .replace("NumberFormat", "IllegalArgument")
    .replace("80", "72")
    .replace("int count", "long count");
  const report = await parity({ [FILE]: faulty }, CALLS, { unsafeNoSandbox: true });
  expect(report).toMatchObject({ exit: 1, total: 4, matched: 2, constants: { total: 1, matched: 0 } });
  expect(report.missing).toEqual(["function com.example:Text.spare(int): void is missing"]);
});

test("a folder is Java's by its sources or its one jar, and not by a binding", () => {
  const layout = (...files) => layoutOf(tempFolder(Object.fromEntries(files.map((file) => [file, ""]))));
  expect(layout("src/a/A.java", "src/test/B.java", "examples/C.java")).toEqual({ sources: ["src/a/A.java"] });
  expect(layout("a.jar", "a-sources.jar")).toEqual({ jar: "a.jar" });
  expect(layout("a.jar", "b.jar")).toBeUndefined();
  expect(layout("a.c", "a.h", "java/A.java")).toBeUndefined();
});

test("JUnit's report gives each test's outcome, and tells a refused private name from a failure", () => {
  const testCase = (name, body = "", owner = "a.T") =>
    `<testcase name="${name}" classname="${owner}" time="0">${body}</testcase>`;
  const report = [
    '<testsuite name="JUnit Jupiter">',
    testCase("each(int)[1]", "<system-out><![CDATA[said]]></system-out>", "a.T$Inner"),
    testCase("wrong()", '<failure message="no"><![CDATA[no\n\tat org.junit.Assert.fail(Assert.java:1)\n]]></failure>'),
    testCase("pries", '<error type="E"><![CDATA[java.lang.IllegalAccessError]]></error>'),
    testCase("off()", "<skipped/>"),
  ];
  expect(findingsIn(report.join("\n"))).toMatchObject([
    { name: "Inner.each(int)[1]", definedBy: "each", outcome: "passed" },
    { name: "wrong", outcome: "failed", message: "no\n" },
    { name: "pries", outcome: "private" },
    { name: "off", outcome: "skipped" },
  ]);
  expect(findingsIn("The JVM has ended.")).toBeUndefined();
});
