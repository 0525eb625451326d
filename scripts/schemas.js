// Writes schemas/ from the zod schemas. A test fails when the two differ.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { ARTIFACTS, jsonSchemaOf } from "../dist/src/artifacts/registry.js";

const folder = new URL("../schemas/", import.meta.url);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
for (const kind of Object.keys(ARTIFACTS)) {
  writeFileSync(new URL(`${kind}.schema.json`, folder), `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`);
}
