import { expect, test } from "vitest";
import { peekState } from "../src/engine/peek.js";
import { fitnessLines, fitnessOf } from "../src/views/shortfalls.js";
import { mappingWith, portTask } from "./support/port.js";
import { tries } from "./support/scripted.js";

const SKELETON = "out/skeleton-draft.json";
const code = {
  "pyproject.toml": `[build-system]
requires = ["setuptools>=61"]
build-backend = "setuptools.build_meta"

[project]
name = "wordtally"
version = "1.0.0"

[tool.setuptools]
py-modules = ["wordtally"]
`,
  "wordtally.py": `def count_words(text):
    if not isinstance(text, str):
        raise ValueError("not a text")
    return len(text.split())


def abbreviate(text):
    return "".join(word[0].upper() for word in text.split())
`,
  "test_words.py": `import unittest

import wordtally


class Words(unittest.TestCase):
    def test_count(self):
        self.assertEqual(wordtally.count_words("a b"), 2)
`,
};

test("a port needs a mapping, is scored by it, and is told what it lacks", async () => {
  const room = await portTask({
    language: "Python",
    entry: { module: "wordtally" },
    mapping: mappingWith({ renames: { initialsOf: "abbreviate" }, merged: [["type", "value"]], options: "keywords" }),
    command: ["python3", "-m", "unittest"],
    code,
    script: {
      plan: tries(
        (files) => delete files[SKELETON].mapping,
        (files) => Object.assign(files[SKELETON].mapping.options, { as: "functional" }),
      ),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  const refusals = room.results("plan.unit-counting.1", "submit").map(({ text }) => text);
  expect(refusals[0]).toContain("$.mapping: This is a port");
  expect(refusals[1]).toContain("In Python, choose from keywords.");
  expect(room.brief("implement.unit-counting.1")).toContain('Renamed: "initialsOf" is "abbreviate".');
  expect(room.brief("diagnose.1")).toContain("a README.md that has");

  const fitness = fitnessOf(room.task, peekState(room.task));
  const messages = fitness.shortfalls.map(({ message }) => message);
  expect(messages).toContainEqual(expect.stringContaining("The port lacks a README.md"));
  expect(fitness.shortfalls.filter(({ kind }) => kind === "failing")).toEqual([]);
  expect(fitnessLines(fitness).at(-1)).toContain("and 1 renamed; errors of the kinds type, value are equal");

  // Where ruff is installed it passes, and where it is not, that is said.
  const report = room.read(peekState(room.task).coverage.source_units[0].report_ref);
  const { status } = report.verification_results.find(({ command_id }) => command_id === "port-lint");
  expect(status).toBe(messages.some((message) => message.includes("not checked with ruff")) ? "unchecked" : "passed");
});
