// Runs the tests in bench/long/, which are too slow for `npm test`. Flags go on to Vitest.
import { spawnSync } from "node:child_process";
import { packagePath } from "../dist/src/support/paths.js";

const vitest = [packagePath("node_modules", "vitest", "vitest.mjs"), "run", "--dir", "bench/long"];
const { status } = spawnSync(process.execPath, [...vitest, ...process.argv.slice(2)], {
  cwd: packagePath(),
  stdio: "inherit",
});
process.exitCode = status ?? 1;
