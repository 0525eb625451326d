import { expect, test } from "vitest";
import { caseProblem, expectationOf, inputOf, keyOf, namesIn } from "../../src/parity/drafts.js";
import { mutants } from "../../src/parity/mutate.js";
import { literalsOf } from "../../src/parity/script-text.js";
import { shrink } from "../../src/parity/shrink.js";

const PYTHON = `import lib.tree
from lib import tokens as T  # it's "no string"
text = """one "two"
three"""
for part in lib.tree.parse(text, case='upper').parts:
    print("part: ", f"{part!r} here", getattr(part, "is_word"), part.meta["a b"], 7 // 2)
    if part.text == "x y": lib.say(r"\\d+ a", 'it\\'s\\n', "--width=2")
`;
const JAVASCRIPT = `import lib from "lib"; // it's "no string"
const stream = lib.open(/["']/, { mode: "strict", "a b": 1 });
stream.on("data", (row) => console.log("row: ", \`\${row} x\`));
stream.write(\`a,b\`);
stream.end('c');
`;

test.each([
  [PYTHON, ['one "two"\nthree', "case=upper", "it's\n", "--width=2"]],
  [JAVASCRIPT, ["mode=strict", "a,b", "c"]],
])("only a script's data and settings may vary", (script, expected) => {
  expect(literalsOf(script).map(({ value, setting }) => (setting ? `${setting}=${value}` : value))).toEqual(expected);
});

test("a script spells its names, options and flags, and a comment or a text spells none", () => {
  const names = namesIn({ script: PYTHON });
  expect(names).toEqual(expect.arrayContaining(["lib.tree.parse", "parse", "parts", "case", "upper", "--width"]));
  expect(names.filter((name) => ["string", "three", "here"].includes(name))).toEqual([]);
});

test("variants change only strings, and scripts keep to their share", () => {
  const script = 'const lib = require("lib");\nreturn lib.parse("a=1; \'b\' \\\\ \\"c\\"\\n", { mode: "x" });';
  const parents = [{ script }, { calls: [{ call: "parse", args: ["some text"] }] }];
  const made = mutants(parents, { seed: "s", count: 200, mostScripts: 40 }).map(({ input }) => input);
  const texts = made.flatMap((input) =>
    input.script ? new Function("require", input.script)((name) => name === "lib" && { parse: (text) => text }) : [],
  );
  expect([made.length, new Set(texts).size]).toEqual([200, 40]);
});

test("a failing script shrinks in its strings and its input", async () => {
  const input = { script: 'import lib\nlib.f("some long; text")\nlib.g("more text")', stdin: "a\nb!\nc\n" };
  const fails = ({ script, stdin }) => script.includes(";") && stdin.includes("!");
  expect(await shrink([input], async (all) => all.map(fails))).toEqual([
    { script: 'import lib\nlib.f(";")\nlib.g("")', stdin: "!" },
  ]);
});

test("a draft with a script expects what a program does", () => {
  const draft = { script: "f()", stdin: "a", stdout: "", died_of: "KeyError" };
  expect([caseProblem(draft), inputOf(draft), expectationOf(draft)]).toEqual([
    undefined,
    { script: "f()", stdin: "a" },
    { exit_code: 1, stdout: "", died_of: "KeyError" },
  ]);
  expect(caseProblem({ script: "f()", returns: 1 })).toBe("A script's case expects `stdout`.");
  expect(caseProblem({ ...draft, call: "f" })).toContain("stands alone");
  expect(keyOf({ script: "f()", env: { A: "1" } })).not.toBe(keyOf({ script: "f()" }));
});
