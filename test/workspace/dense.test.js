import { expect, test } from "vitest";
import { serialize } from "../../src/task/store.js";
import { denseJson } from "../../src/workspace/dense.js";

test("an artifact is shown one entry to a line, without what a reader cannot use, and a case's values stay whole", () => {
  const expected = { returns: { list: [], evidence_refs: 1 } };
  const stored = {
    summary: "s",
    inputs: [],
    claims: [
      { id: 1, evidence_refs: ["evidence-ledger:unit.e1"] },
      { id: 2, expected },
    ],
  };
  expect(denseJson("spec.json", serialize(stored)).split("\n")).toEqual([
    "{",
    '"summary": "s",',
    '"claims": [',
    '{"id":1},',
    '{"id":2,"expected":{"returns":{"list":[],"evidence_refs":1}}}',
    "]",
    "}",
    "",
  ]);
  expect(denseJson("cases.txt", "as it is")).toBe("as it is");
});
