import { execa } from "execa";
import { packagePath } from "../../src/support/paths.js";
import { tempFolder } from "./files.js";

/** OpenSpec's own verdict on each change and spec below `cwd`: true, or its complaints. It is kept off the network. */
export async function validateOpenSpec(cwd) {
  const home = tempFolder();
  const env = { HOME: home, XDG_CONFIG_HOME: home, OPENSPEC_TELEMETRY: "0", DO_NOT_TRACK: "1", CI: "1" };
  const args = ["validate", "--all", "--strict", "--no-interactive", "--json"];
  const { stdout } = await execa(packagePath("node_modules/.bin/openspec"), args, { cwd, env, reject: false });
  return Object.fromEntries(JSON.parse(stdout).items.map(({ id, valid, issues }) => [id, valid || issues]));
}
