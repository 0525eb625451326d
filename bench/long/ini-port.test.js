import { expect, test } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { cleanroom } from "../../test/support/cli.js";
import { tempFolder } from "../../test/support/files.js";

test("the port of ini to Python replays, and scores its holdout again", async () => {
  const [recording, source] = [packagePath("fixtures", "recordings", "ini"), packagePath("node_modules", "ini")];
  const { json } = await cleanroom([
    "recording",
    "replay",
    recording,
    "--source",
    source,
    "--base",
    tempFolder(),
    "--json",
  ]);
  expect(json.stop.id).toBe("coverage-complete");
  expect(json.parity).toMatchObject({ confirmed: true, holdout: { passed: 146, total: 146 } });
});
