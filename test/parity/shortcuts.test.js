import { expect, test } from "vitest";
import { findShortcuts } from "../../src/parity/shortcuts.js";

const kinds = (path, text, cases = []) =>
  findShortcuts([{ path, text }], cases, ["lib.toWords"]).map(({ kind }) => kind);
const casesOf = (pairs) =>
  pairs.map(([arg, returns]) => ({
    case_id: "c",
    input: { calls: [{ call: "f", args: [arg] }] },
    expected: { returns },
  }));

test.each([
  ["a.js", 'export function toWords(n) {\n  // later\n  throw new Error("Not implemented");\n}'],
  ["a.ts", "export const toWords = (n: number): string => {};"],
  [
    "a.py",
    'def to_words(n: int) -> str:\n    """Words."""\n    raise NotImplementedError\n\ndef other():\n    return 1',
  ],
  ["a.py", "class A:\n    def to_words(self): pass\n    x = 1"],
  ["a.rs", "pub fn to_words<'a>(n: &'a str) -> Result<String, E> { todo!() }"],
  ["a.go", 'func ToWords(n int) (string, error) {\n\tpanic("not implemented")\n}'],
  ["A.java", "static String toWords(int n) throws E { throw new UnsupportedOperationException(); }"],
])("finds the stub in %s", (path, text) => expect(kinds(path, text)).toEqual(["stub"]));

test.each([
  ["a.py", "def to_words(n):\n    if n < 0:\n        raise NotImplementedError\n    return str(n)"],
  [
    "a.py",
    "class A:\n  def to_words(s):\n    raise NotImplementedError\nclass B(A):\n  def to_words(s):\n    return 1",
  ],
  ["a.js", "// function toWords() {}\nfunction noop() {}\nif (toWords(1)) {}\n/* test-plan.json */"],
])("leaves honest %s alone", (path, text) => expect(kinds(path, text)).toEqual([]));

test("finds tables in code and data, but not in comments or docs", () => {
  const pairs = Array.from({ length: 8 }, (_, n) => [`[s]\nk=${n}`, { k: n }]);
  const [cases, table] = [casesOf(pairs), JSON.stringify(pairs)];
  expect(kinds("a.js", `const known = ${table};`, cases)).toEqual(["table"]);
  expect(kinds("a.json", table, cases)).toEqual(["table"]);
  expect(kinds("a.py", 'open("test-plan.json")')).toEqual(["table"]);
  expect(kinds("a.py", `def f():\n    """${table}"""\n    # ${table}`, cases)).toEqual([]);
  expect(kinds("README.md", table, cases)).toEqual([]);
});

test("takes a library's vocabulary for no table", () => {
  const pairs = [11, 20, 100, 1000, 1e6, 1e9, 1024, 2 ** 20, 2 ** 30, 3600, "twenty", "kb"].map((it) => [it, "twenty"]);
  expect(kinds("a.js", `const words = ${JSON.stringify(pairs)};`, casesOf(pairs))).toEqual([]);
});
