import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { corpusInputs } from "../../src/parity/corpus.js";
import { runCases } from "../../src/parity/run-cases.js";
import { readSurface } from "../../src/parity/surface/read.js";
import { bareSubject } from "../support/bare-subject.js";
import { tempFolder } from "../support/files.js";

const FILES = { "a.txt": "one two", "deep/er/b.txt": "three", "copy.txt": "one two" };
const PYTHON = `import random
def words(text): return text.split(" ")
def size(data): return len(data.hex())
def load(path): return open(path, "rb").read()
def constant(text): return 1
def chance(text): return random.random()
def pair(a, b): return a + b
`;
const python = () => bareSubject({ "lib.py": PYTHON }, { adapter: "python", module: "lib", paths: ["."] });
const program = (script) => ({ ...bareSubject({}), command: ["sh", "-c", script, "sh"] });

function corpusWithOddFiles() {
  const folder = tempFolder({ ...FILES, "large.txt": "x".repeat(250_001), ".git/HEAD": "x" });
  writeFileSync(join(folder, "c.bin"), Buffer.from([0, 255]));
  symlinkSync("a.txt", join(folder, "link"));
  return folder;
}

test("each public function gets the files in the form that it takes", async () => {
  const subject = python();
  const corpus = await corpusInputs(subject, { folder: corpusWithOddFiles(), surface: await readSurface(subject) });
  expect(corpus.ways).toEqual(["load(path)", "size(bytes)", "words(text)"]);
  expect(corpus.skipped.map(({ file }) => file)).toEqual(["large.txt", "link"]);
  const binary = corpus.inputs.filter(({ file }) => file === "c.bin").map(({ input }) => input);
  expect(await runCases(subject, binary)).toMatchObject([{ stdout: "b'\\x00\\xff'\n" }, { returns: 4 }]);
  expect(corpus.inputs).toHaveLength(8);
});

test("a Node function that reads a path gets a script", async () => {
  const files = {
    "package.json": '{ "name": "lib" }',
    "index.js": 'exports.load = async (path) => require("fs").readFileSync(path, "utf8").split(" ");',
  };
  const subject = bareSubject(files, { adapter: "node", module: "." });
  const request = { folder: tempFolder({ "a.txt": "one two" }), surface: await readSurface(subject) };
  const [{ input }] = (await corpusInputs(subject, request)).inputs;
  expect(await runCases(subject, [input])).toMatchObject([{ stdout: "[ 'one', 'two' ]\n" }]);
});

test("examples show the way, and the cases are bounded", async () => {
  const examples = [{ calls: [{ call: "pair", args: ["a", "!"] }] }, { calls: [{ call: "words", args: ["a"] }] }];
  const room = { cases: 3, bytes: 1000 };
  const { inputs, skipped } = await corpusInputs(python(), { folder: corpusWithOddFiles(), examples, room });
  expect(inputs.map(({ input }) => input.calls[0])).toEqual([
    { call: "words", args: ["one two"] },
    { call: "pair", args: ["three", "!"] },
  ]);
  expect(skipped).toContainEqual({ file: "c.bin", reason: "It is binary, and the original takes only text." });
});

test.for([
  ['test -n "$1" && test "$1" != - && wc -c <"$1"', ["a named file"]],
  ["wc -c", ["standard input"]],
  ['echo "$@"', []],
])("the program `%s` takes files as %j", async ([script, ways]) => {
  const corpus = await corpusInputs(program(script), { folder: tempFolder({ "a.txt": "one" }) });
  expect([corpus.ways, corpus.obstacle === undefined]).toEqual([ways, ways.length > 0]);
});

test("a folder without a file to use is refused", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, "inner"));
  await expect(corpusInputs(python(), { folder })).rejects.toThrow("holds no files");
  await expect(corpusInputs(python(), { folder: join(folder, "absent") })).rejects.toThrow("cannot be read");
  symlinkSync("inner", join(folder, "link"));
  await expect(corpusInputs(python(), { folder })).rejects.toThrow("link: It is no regular file");
});
