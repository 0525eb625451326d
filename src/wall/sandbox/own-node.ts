import { dirname, join, relative } from "node:path";
import { realPath } from "../../support/paths.js";
import type { SandboxCommand } from "./sandbox.js";
import { entries, isSystemPath } from "./system.js";

/** As a command's program, this is the Node that runs cleanroom, whatever the toolchain. */
export const OWN_NODE = "cleanroom-node";

/** Only the executable and its shared libraries are mounted: the packages beside them may hold the original. */
export function withOwnNode(command: SandboxCommand): SandboxCommand {
  const { argv, toolchain } = command;
  if (argv[0] !== OWN_NODE) return command;
  const executable = realPath(process.execPath);
  if (isSystemPath(executable)) return { ...command, argv: argv.with(0, executable) };
  const prefix = dirname(dirname(executable));
  const inside = (host: string) => join("/opt/own-node", relative(prefix, host));
  const files = [executable, ...entries(join(prefix, "lib"), /\.(so(\.\d+)*|dylib)$/)];
  const mounts = [...toolchain.mounts, ...files.map((host) => ({ host, inside: inside(host) }))];
  return { ...command, argv: argv.with(0, inside(executable)), toolchain: { ...toolchain, mounts } };
}
