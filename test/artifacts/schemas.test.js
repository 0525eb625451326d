import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ARTIFACTS, jsonSchemaOf } from "../../src/artifacts/registry.js";
import { packagePath } from "../../src/support/paths.js";

const STALE = "schemas/ is out of date: run `npm run schemas`";
const KINDS = Object.keys(ARTIFACTS);

test("schemas/ has one file for each kind, and no other", () => {
  expect(readdirSync(packagePath("schemas")).sort(), STALE).toEqual(KINDS.map((kind) => `${kind}.schema.json`).sort());
});

test.each(KINDS)("the stored schema of %s is current", (kind) => {
  expect(JSON.parse(readFileSync(packagePath("schemas", `${kind}.schema.json`), "utf8")), STALE).toEqual(
    jsonSchemaOf(kind),
  );
});
