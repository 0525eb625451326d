import { expect, test } from "vitest";
import { withPreludes } from "../../src/pipeline/specify/preludes.js";

test("a prelude goes before a script, or is the script", () => {
  const drafts = [{ prelude: "p", script: "b()" }, { prelude: "p", stdin: "x" }, { call: "f" }];
  expect(withPreludes(drafts, { p: "a()\n\n" }, "$.cases")).toEqual({
    drafts: [{ script: "a()\nb()" }, { script: "a()\n", stdin: "x" }, { call: "f" }],
    problems: [],
  });
});

test("a prelude that is not given is a problem of its case", () => {
  const { problems } = withPreludes([{ call: "f" }, { prelude: "toString" }], undefined, "$.cases");
  expect(problems).toMatchObject([{ path: "$.cases[1].prelude" }]);
});
