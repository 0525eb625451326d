import { expect, test } from "vitest";
import { markerOf } from "../src/checks/candidate.js";
import { bareSubject } from "./support/bare-subject.js";
import { blocks, COUNTING, call, FOUNDATION, handIn, scriptedTask } from "./support/scripted.js";
import { hasSetuptools } from "./support/trees.js";

const original = {
  "README.md": "# wordtally\n\n`countWords(text)` tells how many words a text has.\n",
  "setup.py": 'from setuptools import setup\nsetup(name="wordtally", packages=["wordtally"])\n',
  "wordtally/__init__.py": "def countWords(text):\n    return len(text.split())\n",
};
const manifest = (packages) =>
  `[project]\nname = "wordtally"\nversion = "1"\n[tool.setuptools]\npackages = ${packages}\n`;
const CHECK = 'import os\nassert not os.path.exists(".cleanroom-shipped")\nprint("1 passed, 0 failed")\n';

function analyse(files) {
  files["out/analysis.json"].evidence[0].evidence_location_ref = "source/wordtally/__init__.py:1-2";
}

function plan(files) {
  const [skeleton, draft] = [files["out/skeleton-draft.json"], files["out/plan-draft.json"]];
  skeleton.entry = { module: "wordtally" };
  skeleton.areas[0].owned_path_prefixes = ["pyproject.toml", "wordtally/", "checks/"];
  draft.work_items[0].target_paths = ["pyproject.toml", "wordtally/__init__.py"];
  draft.work_items[0].test_paths = ["checks/all.py"];
  draft.verification_strategy[0].command = ["python3", "checks/all.py"];
}

/** The calls that write this code, and the scripted reports. */
function writes(files, code) {
  const reports = Object.entries(files).filter(([path]) => path.startsWith("out/"));
  return handIn({ ...Object.fromEntries(reports), ...code }).slice(0, -1);
}

test.skipIf(!hasSetuptools)("a builder's cases run on the package as it ships, and say what to mend", async () => {
  const id = "implement.unit-counting.1";
  const check = (name) => call("run_check", { id: name });
  const base = { "code/pyproject.toml": manifest('["wordtally"]'), "code/checks/all.py": CHECK };
  const code = {
    "code/wordtally/__init__.py": "from .inner import countWords\n",
    "code/wordtally/inner/__init__.py": 'import re\ncountWords = lambda text: len(re.findall(r"\\S+", text))\n',
  };
  const listing = (packages) => [...writes({}, { "code/pyproject.toml": manifest(packages) }), check("visible-cases")];
  const script = {
    analyse,
    plan,
    "implement.unit-foundation": (files) => [
      [...writes(files, { ...base, "code/wordtally/__init__.py": "" }), call("submit")],
    ],
    [id]: (files) => [
      [...writes(files, code), check("visible-cases")],
      listing('["wordtally", "absent"]'),
      [...listing('["wordtally", "wordtally.inner"]'), check("tests")],
      ...blocks("unit-blocked")(),
    ],
  };
  const units = [FOUNDATION, COUNTING];
  const room = await scriptedTask({ script, original, units, language: "Python", withCases: true, workflow: 3 });
  const stop = await room.run();
  expect(room.sessions(), stop?.message).toContain(id);
  const [leftOut, unpacked, whole, tests] = room.results(id, "run_check").map(({ text }) => text);
  expect(room.brief("plan.unit-foundation.1")).toContain("setuptools.build_meta");
  expect(leftOut).toMatch(/No module named 'wordtally.inner'.*leaves out wordtally\/inner\/__init__.py\. Mend/s);
  expect(unpacked).toMatch(/does not pack:.*'absent' does not exist\n0 passed/s);
  expect(whole).toMatch(/[1-9]\d* passed, 0 failed/);
  expect(tests).toContain("1 passed, 0 failed");
});

test("a call passes only if it does so by `require` and by `import`", async () => {
  const dual = { import: "./right.mjs", require: "./wrong.cjs" };
  const subject = bareSubject(
    {
      "package.json": JSON.stringify({ name: "lib", exports: { ".": dual, "./sub": dual } }),
      "right.mjs": "export const one = () => 1, same = () => 1;",
      "wrong.cjs": "exports.one = () => 2; exports.same = () => 1;",
    },
    { adapter: "node", module: ".", strict: true },
  );
  const view = {
    state: { manifest: { controller_policy: { workflow: 3 } } },
    original: { strictness: "same-language" },
  };
  const cases = ["same", "one", "./sub:one"].map((call) => ({
    input: { calls: [{ call }] },
    expected: { returns: 1 },
  }));
  const failed = { passed: false, actual: { no_answer: expect.stringMatching(/by `require`.*returns 2/) } };
  expect(await markerOf(view, { subject })(cases)).toMatchObject([{ passed: true }, failed, failed]);
});
