import { readdirSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { NOT_LOADED, runLibraryCases } from "../../src/parity/library.js";
import { tempFolder } from "../support/files.js";

const NODE = `
console.log('{"id":0,"returns":"forged"}');
module.exports = Object.assign(() => "itself", {
  echo: (value) => (require("fs").writeSync(1, '\\n{"id":0,"returns":0}\\n'), value),
  padLeft: (text, { fillChar }) => fillChar + text,
  MAX_SIZE: 3,
  Counter: class { constructor(n) { this.n = n; this._own = 1; } async addOne() { this.n++; return this; } },
  apply: (f) => f("a", "b"),
  fail() { throw new RangeError("no"); },
  cycle() { const list = []; list.push(list); return list; },
  *endless() { for (;;) yield "x".repeat(1000); },
  die: () => process.exit(3),
  async hang() { await 0; for (;;); },
});`;
const PYTHON = `
import os
print('{"id":0,"returns":"forged"}')
def decimal(): return "itself"
def echo(value): os.write(1, b'\\n{"id":0,"returns":0}\\n'); return value
def pad_left(text, fill_char): return fill_char + text
MAX_SIZE = 3
class Counter:
    def __init__(self, n): self.n = n; self._own = 1
    async def add_one(self): self.n += 1; return self
def apply(f): return f("a", "b")
def fail(): raise ValueError("no")
def cycle(): items = []; items.append(items); return items
def endless():
    while True: yield "x" * 1000
def die(): os._exit(3)
def hang():
    while True: pass
`;
const SHARED = [
  [null, true, 1.5, "\ud800", JSON.parse('{"__proto__":{"a":1}}'), { $literal: { $ref: 1 } }],
  [{ $bytes: "AP8=" }, { $number: "NaN" }, { $number: "-0" }, { $integer: "9007199254740993" }, { $regex: "a+" }],
  [{ $set: [1] }, { $map: [[1, 2]] }, { $iterator: [1] }],
].flat();
const SIDES = [
  { adapter: "node", module: "lib.cjs", files: { "lib.cjs": NODE }, own: [{ $undefined: true }] },
  // Named like a module that the adapter itself imports.
  {
    adapter: "python",
    module: "decimal",
    files: { "decimal.py": PYTHON },
    own: [{ $tuple: [{ $float: 1 }] }, { $decimal: "1.50" }],
  },
];

async function run({ files = {}, adapter, module = "", paths = ["."], spelling = "native" }, cases) {
  const scratch = tempFolder(files);
  const before = readdirSync(scratch);
  const execute = async ([file, ...args]) => {
    const { exitCode = null, all } = await execa(file, args, { cwd: scratch, all: true, reject: false });
    return { exitCode, output: all, timedOut: false };
  };
  const inputs = cases.map((calls) => ({ calls: [calls].flat() }));
  const outcomes = await runLibraryCases({ scratch, execute }, { adapter, module, paths, spelling }, inputs);
  expect(readdirSync(scratch)).toEqual(before);
  return outcomes;
}

describe.for(SIDES)("$adapter", (side) => {
  test("calls, values and errors, past a crash and a hang", async () => {
    const values = [...SHARED, ...side.own];
    const none = (text) => ({ no_answer: expect.stringContaining(text) });
    const counter = { call: "Counter", args: [1] };
    const table = [
      [{ call: "echo", args: [values] }, { returns: values }],
      [{ call: "" }, { returns: "itself" }],
      [{ call: "padLeft", args: ["a"], options: { fillChar: "-" } }, { returns: "-a" }],
      [{ call: "pad_left", args: ["a"], options: { fill_char: "-" } }, { returns: "-a" }],
      [{ call: "MAX_SIZE", read: true }, { returns: 3 }],
      [{ call: "die" }, none("exit code 3")],
      [
        [counter, { call: "addOne", on: 0 }, { call: "echo", args: [{ $result: 1 }] }],
        { returns: { $object: { n: 2 } } },
      ],
      [{ call: "hang" }, none("timed out")],
      [{ call: "apply", args: [{ $function: "upper" }] }, { returns: "A" }],
      [{ call: "apply", args: [{ $function: { returns: [7] } }] }, { returns: [7] }],
      [[{ call: "fail" }, counter], { raises: "value", message: "no" }],
      [{ call: "absent.name" }, none("not there")],
      [{ call: "echo", args: [{ $result: 0 }] }, none("No earlier call")],
      [{ call: "cycle" }, none("holds itself")],
      [{ call: "endless" }, none("too large")],
    ];
    const outcomes = await run(
      side,
      table.map(([calls]) => calls),
    );
    expect(outcomes).toEqual(table.map(([, outcome]) => outcome));
  });

  test("a library that is not there answers nothing, even if a namesake is installed", async () => {
    const none = { no_answer: expect.stringContaining(`${NOT_LOADED}: `) };
    expect(await run({ ...side, files: {} }, [{ call: "a" }, { call: "b" }])).toEqual([none, none]);
  });
});

test("an ES package loads by its exports and finds its dependencies on the paths", async () => {
  const files = {
    "lib/package.json": JSON.stringify({ exports: { ".": { types: "./x.d.ts", import: "./x.mjs" } } }),
    "lib/x.mjs": 'import n from "dep"; export default () => n; export const twoWords = 2;',
    "deps/dep/index.js": "module.exports = 1;",
  };
  const side = { files, adapter: "node", module: "lib", paths: ["deps"], spelling: "same" };
  const outcomes = await run(side, [{ call: "" }, { call: "twoWords", read: true }, { call: "two_words", read: true }]);
  expect(outcomes).toEqual([{ returns: 1 }, { returns: 2 }, { no_answer: expect.any(String) }]);
});

test("missing, repeated and malformed replies are no answers", async () => {
  const replies = [
    { loaded: true },
    { id: 1, returns: 1 },
    { id: 1, returns: 1 },
    { id: 2 },
    { id: 3, returns: { $set: 1 } },
    { id: 4, returns: null },
  ];
  const files = { replies: replies.map((reply) => JSON.stringify(reply)).join("\n{\n") };
  const outcomes = await run({ files, adapter: ["cat", "replies"] }, Array(5).fill({ call: "a" }));
  expect(outcomes.map((outcome) => Object.keys(outcome)[0])).toEqual([...Array(4).fill("no_answer"), "returns"]);
});

test("restarts are bounded, and a link in place of the replies' folder is not followed", async () => {
  const outcomes = await run({ adapter: ["echo", '{"loaded":true}'] }, Array(30).fill({ call: "a" }));
  expect(outcomes.at(-1).no_answer).toContain("Not run");
  const files = { "other/replies": '{"loaded":true}\n{"id":0,"returns":1}' };
  const adapter = ["sh", "-c", 'f=$(echo .cleanroom-cases-*); rm -r "$f"; ln -s other "$f"'];
  expect((await run({ files, adapter }, [{ call: "a" }]))[0].no_answer).toContain(NOT_LOADED);
});
