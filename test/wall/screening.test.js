import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { readOriginal } from "../../src/source/original.js";
import { corpusOf, Gate } from "../../src/wall/gate.js";
import { screenCode } from "../../src/wall/screening.js";
import { tempFolder } from "../support/files.js";

const TEXT = { "a.js": "export const answer = 42;\n" };
const BINARY = Buffer.alloc(64);

test.each([
  ["text on both sides", TEXT, { "b.js": "run();" }, "clear"],
  ["an original without text", { program: BINARY, LICENSE: "MIT" }, { "b.js": "run();" }, "nothing-read"],
  ["no new text", TEXT, { "b.js": "\n", "logo.png": BINARY }, "nothing-read"],
  ["new code that is not text", TEXT, { "b.js": BINARY }, "block"],
])("the verdict on %s", async (_, source, code, verdict) => {
  const index = await buildIndex([tempFolder(source)]);
  const files = Object.entries(code).map(([path, content]) => ({ path, bytes: Buffer.from(content) }));
  expect(screenCode(new Gate(corpusOf(index, [], []), []), readOriginal(index), files).verdict).toBe(verdict);
});
