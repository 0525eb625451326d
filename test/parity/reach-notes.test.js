import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { tempFolder } from "../support/files.js";

test("the rows of a Python table are not noted, so that many scripts' notes stay readable", () => {
  const rows = Array.from({ length: 500 }, (_, at) => `    ${at}: ${at % 7},\n`).join("");
  const code = `ODDS = {\n${rows}}\ndef odds(key):\n    return ODDS[key]\n`;
  const folder = tempFolder({
    "sitecustomize.py": readFileSync(packagePath("adapters/reach.py"), "utf8"),
    "table.py": code,
    wanted: `${code.length} table.py`,
    "notes/python": "",
  });
  execFileSync("python3", ["-B", "-c", "import table; table.odds(1)"], { env: { ...process.env, PYTHONPATH: folder } });
  const noted = readFileSync(join(folder, "notes/python"), "utf8").match(/(outside|function) \d+/g);
  expect(noted).toEqual(expect.arrayContaining(["outside 1", "outside 503", "function 504"]));
  expect(noted.length).toBeLessThan(50);
});
