import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { realPath } from "../../../support/paths.js";
import { type Runtime, relocate } from "./host.js";

export function locateNode(): Runtime {
  const executable = realPath(process.execPath);
  const npm = join(dirname(dirname(executable)), "lib/node_modules/npm");
  const { mounts, quoted } = relocate(executable, "/opt/node", { essentials: [npm] });
  const node = quoted(executable);
  const launchers: Record<string, string> = {
    // The default reporter depends on Node's version. NODE_OPTIONS cannot set it: a second one is an error.
    node: `case "$* $NODE_OPTIONS" in *--test-reporter*) exec ${node} "$@";; esac\nexec ${node} --test-reporter=spec "$@"`,
  };
  for (const name of ["npm", "npx"]) {
    const script = join(npm, `bin/${name}-cli.js`);
    if (existsSync(script)) launchers[name] = `exec ${node} ${quoted(script)} "$@"`;
  }
  return { mounts, launchers, env: { npm_config_offline: "true", npm_config_update_notifier: "false" } };
}
