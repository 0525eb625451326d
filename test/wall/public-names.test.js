import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { NameJudge } from "../../src/wall/public-names.js";
import { tempFolder } from "../support/files.js";

const LONG = "a long sentence ".repeat(13).trim();
const FILES = {
  "package.json": '{"name": "@post/parcel-kit"}',
  "index.js": `
    export function weigh(box) { return readHeader(box); }
    export class Scale { reset() {} }
    function readHeader(box) { throw new Error("Only in the code"); }
    function onOverflow() {}
    function sealCrate() {}
    function stampLabel() {}
    function approvedHelper() {}
    const dryRun = false;`,
  "README.md": `Set \`onOverflow\`, or pass --dry-run. It will read header lines, and may fail with "Box too heavy: 5 kg".
    const box = make(); weigh(box);
    if (box) {
      weigh(box)
    }
    ${LONG}`,
  "CONTRIBUTING.md": "Start at sealCrate.",
  "test/index.test.js": "export function testHelper() { stampLabel(); }",
};

async function standings(names, allowed_exactness = ["public API names", "serialized outputs"]) {
  const goal = { public_names: ["approvedHelper"], compatibility_policy: { allowed_exactness } };
  const judge = new NameJudge(await buildIndex([tempFolder(FILES)]), goal, ["The Tare-Weight field, and grossMass."]);
  return Object.fromEntries(names.map((name) => [name, judge.standingOf(name)]));
}

test.each([
  ["exported", ["weigh", "weigh()", "Scale.reset", "Scale#reset", "@post/parcel-kit"]],
  ["documented", ["onOverflow", "Scale.onOverflow", "--dry-run", "Box too heavy: 5 kg"]],
  ["in-reference", ["grossMass", "Tare-Weight"]],
  ["approved-by-user", ["approvedHelper", "Scale.approvedHelper"]],
  [
    "private",
    ["readHeader", "readHeader()", "Scale.readHeader", "readHeader.weigh", "dryRun", "sealCrate", "stampLabel"],
  ],
  [
    "unlisted",
    ["invented", "Scale.invented", "testHelper", "--pass-lines", "Only in the code", "constructor", "__proto__"],
  ],
])("names that are %s", async (standing, names) => {
  expect(await standings(names)).toEqual(Object.fromEntries(names.map((name) => [name, standing])));
});

test.each([
  ["a statement", "const box = make(); weigh(box);"],
  ["a block of code", "if (box) {\n      weigh(box)\n    }"],
  ["a literal over 200 characters", LONG],
  ["a phrase that spells a private name", "read header"],
  ["a dotted name that spells a private name", "read.header"],
  ["a flag that spells a private name", "--read-header"],
])("%s earns nothing, though the docs have its words", async (_, name) => {
  expect(await standings([name])).toEqual({ [name]: "unlisted" });
});

test("a literal is earned only if the goal allows more than names", async () => {
  expect(await standings(["Box too heavy: 5 kg", "weigh"], ["public API names"])).toEqual({
    "Box too heavy: 5 kg": "unlisted",
    weigh: "exported",
  });
});

test.each(["kit-1.0.egg-info/PKG-INFO", "kit-1.0.dist-info/METADATA"])(
  "the README in %s is user documentation",
  async (path) => {
    const files = {
      "kit/__init__.py": "def _run():\n    short_form = 1\n\nclass _A:\n    def long_form(self): pass\n",
      [path]: "Name: kit\n\nPass ``long_form``.\n",
    };
    const goal = { public_names: [], compatibility_policy: { allowed_exactness: [] } };
    const judge = new NameJudge(await buildIndex([tempFolder(files)]), goal, []);
    expect(judge.standingOf("long_form")).toBe("documented");
  },
);

test("in Python, a public class's fields are public with it, and so are those that it inherits", async () => {
  const source = `__all__ = ["Track"]
class _Base:
    def load(self):
        self.peak_level, self._raw_level = 1, 2
class Track(_Base):
    def read(self):
        self.title_gain = local_sum = 0
class Cursor:
    def move(self):
        self.bit_offset = 0
def helper(self):
    self.stray_field = 0
`;
  const goal = { public_names: [], compatibility_policy: { allowed_exactness: [] } };
  const judge = new NameJudge(await buildIndex([tempFolder({ "sound/__init__.py": source })]), goal, []);
  const names = ["title_gain", "peak_level", "_raw_level", "local_sum", "bit_offset", "stray_field"];
  expect(names.filter((name) => judge.standingOf(name) === "exported")).toEqual(["title_gain", "peak_level"]);
});
