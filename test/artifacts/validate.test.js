import { join } from "node:path";
import { expect, test } from "vitest";
import { FRESH_PROGRESS } from "../../src/artifacts/progress.js";
import { validateFiles } from "../../src/artifacts/validate.js";
import { packagePath } from "../../src/support/paths.js";
import { tempFolder } from "../support/files.js";

const check = (name, value, options) =>
  validateFiles([join(tempFolder({ [name]: JSON.stringify(value) }), name)], options)[0];

test("the kind comes from the option, else the name, else the fields", () => {
  expect(check("mine.json", FRESH_PROGRESS)).toMatchObject({ status: "valid", kind: "controller-progress" });
  expect(check("cost-ledger.json", FRESH_PROGRESS)).toMatchObject({ status: "invalid", kind: "cost-ledger" });
  expect(check("cost-ledger.json", FRESH_PROGRESS, { kind: "controller-progress" }).status).toBe("valid");
  expect(check("mine.json", { colour: "red" }).error.remedy).toContain("--kind");
  expect(() => check("mine.json", {}, { kind: "goal" })).toThrow(
    expect.objectContaining({ remedy: "Did you mean preflight-goal?" }),
  );
});

test("a missing field is placed at its parent", () => {
  expect(
    check("public-names.json", { names: [{ name: "a", kind: "b", spec_id: "c", basis: "exported" }] }),
  ).toMatchObject({
    problems: [{ path: "$.names[0].compatibility_reason", message: "is required", line: 1, column: 11 }],
  });
});

test("the sample goal and config are valid as partial files only", () => {
  const files = ["python-port.goal.yaml", "local-analyst.config.json"].map((name) =>
    packagePath("fixtures/goals", name),
  );
  expect(validateFiles(files, { partial: true })).toMatchObject([
    { status: "valid", kind: "preflight-goal" },
    { status: "valid", kind: "init-config" },
  ]);
  expect(validateFiles(files)).toMatchObject(files.map(() => ({ status: "invalid", valid_as_partial: true })));
});
