import { expect, test } from "vitest";
import { buildIndex } from "../src/source/build-index.js";
import { corpusOf, Gate } from "../src/wall/gate.js";
import { tempFolder } from "./support/files.js";

test("a comment of a source in Windows-1252 does not cross the gate as UTF-8", async () => {
  const sentence = "Müde Händler würden größere Päckchen früh über nördliche Sümpfe befördern müssen";
  const index = await buildIndex([tempFolder({ "index.js": Buffer.from(`// ${sentence}\nlet a;\n`, "latin1") })]);
  const gate = new Gate(corpusOf(index, [], []), []);
  expect(gate.problems({ summary: sentence }, "source-denied")).toMatchObject([{ cause: "leak" }]);
});
