import { join } from "node:path";
import { expect, test } from "vitest";
import { PartialGoal } from "../../src/artifacts/partial.js";
import { problemLines, problemsIn, readUserFile } from "../../src/artifacts/user-file.js";
import { tempFolder } from "../support/files.js";

const read = (name, content) => readUserFile(join(tempFolder({ [name]: content }), name));
const VALUE = { note: "café // http://x", list: [1, true] };
const JSON_TEXT = JSON.stringify(VALUE, null, "\t");
const YAML_TEXT = "note: café // http://x\nlist:\n  - 1\n  - true\n";

test.each([
  ["a.json", "with a byte-order mark", `\ufeff${JSON_TEXT}`],
  ["a.json", "in UTF-16", Buffer.from(`\ufeff${JSON_TEXT}`, "utf16le")],
  ["a.json", "in Windows-1252", Buffer.from(JSON_TEXT, "latin1")],
  ["a.json", "with comments and a last comma", `// it's mine\n${JSON_TEXT.replace("]", "], /* end */")}`],
  ["a.json", "padded past a megabyte", JSON_TEXT + " ".repeat(1_100_000)],
  ["a.yaml", "with CRLF", YAML_TEXT.replaceAll("\n", "\r\n")],
  ["a.yaml", "between document marks", `---\n${YAML_TEXT}---\n`],
  ["a.json", "in a code fence", `\`\`\`json\n${JSON_TEXT}\n\`\`\`\n`],
  ["a.yaml", "with no-break spaces", YAML_TEXT.replace(": ", ":\u00a0").replaceAll("  - ", "\u00a0\u00a0-\u00a0")],
  ["a.txt", "under another name", YAML_TEXT],
])("reads %s %s", (name, _how, content) => {
  expect(read(name, content).value).toEqual(VALUE);
});

const laughs = Array.from({ length: 9 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at},`.repeat(9)}]`).join("\n");

test.each([
  ["a.json", /is empty/, " \n"],
  ["a.json", /holds no fields/, "[1]"],
  ["a.json", /is not text/, Buffer.from([0, 0, 1, 2, 0, 0])],
  ["a.json", /a\.json:2:8: a comma/, '{\n  "a": 1\n  "b": 2\n}'],
  ["a.json", /a\.json:1:7: /, '{"a": None}'],
  ["a.json", /a\.json:1:10: \$\.a is given twice/, '{"a": 1, "a": 2}'],
  ["a.yaml", /a\.yaml:2:1: .*second document/, "a: 1\n---\nb: 2\n"],
  ["a.yaml", /alias/, `k0: &k0 x\n${laughs}`],
  ["a.json", /limit of 64 levels/, '{"a":'.repeat(100_000)],
  ["a.yaml", /too many entries/, Array.from({ length: 30_000 }, (_, at) => `k${at}: 1\n`).join("")],
  ["a.json", /limit of 10 MB/, Buffer.alloc(10_000_001, " ")],
])("refuses %s with %s", (name, message, content) => {
  expect(() => read(name, content)).toThrow(
    expect.objectContaining({ exit: 2, message: expect.stringMatching(message) }),
  );
});

test("plain JSON may have more entries than YAML", () => {
  expect(read("a.json", JSON.stringify({ list: Array(100_000).fill(1) })).value.list).toHaveLength(100_000);
});

test("a problem has its line, column and JSON path, and a misspelt key a suggestion", () => {
  const file = read("goal.yaml", "target_stack:\n  langauge: go\nblocklist:\n  - left\n  - 7\n");
  expect(problemLines("goal.yaml", problemsIn(file, PartialGoal))).toEqual([
    'goal.yaml:2:3: $.target_stack.langauge: unknown key; did you mean "language"?',
    expect.stringMatching(/^goal\.yaml:5:5: \$\.blocklist\[1\]: .*expected string/),
  ]);
});
