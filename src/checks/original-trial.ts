import { commandFor } from "../engine/commands.js";
import type { Snapshot } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import { fetchedFolder } from "../original/fetching.js";
import type { Setup } from "../original/setup.js";
import { shellLine } from "../support/text.js";
import { stackOf } from "../wall/sandbox/stacks.js";

const MISSING = /Cannot find (?:module|package) '([^'./][^']*)'|No module named '([^']+)'/;
const NO_ENTRY = /Cannot find module '[./]|"exports"|"main"/;
const NEW_SYNTAX = /SyntaxError|Unexpected (token|identifier)|Invalid regular expression|Unknown file extension/;

/** Whether the task needs the original to run, and knows a way that should work. */
export function mustLoad({ config, original }: Snapshot): boolean {
  return original.setup !== undefined && (config.pipeline.cases || config.original.evidence === "black-box");
}

/** The stop for an original that the task needs and cannot run, with each way on. */
export async function checkLoads(view: Snapshot): Promise<Halt | undefined> {
  const { setup } = view.original;
  const obstacle = mustLoad(view) && (await view.original.obstacle());
  if (!setup || !obstacle) return undefined;
  const amend = (...flags: string[]) => `\`${commandFor(view.task, "amend", ...flags)}\``;
  const { compiler, fetching } = view.original;
  const flags = fetching && !fetchedFolder(fetching) ? ["--fetch"] : [];
  const isExplained = compiler || flags.length > 0 || obstacle.startsWith("It cannot be built.");
  const message = [
    "The original cannot be run in the sandbox, so no case could be confirmed on it.",
    obstacle,
    ...(isExplained ? [] : [`To mend it: ${remedyFor(obstacle, setup)}`]),
    `A setting goes in a config file, for ${amend("--config", "<file>")}.`,
    ...(view.config.original.evidence === "black-box"
      ? []
      : [`To go on without cases, and so without a measure of parity: ${amend("--no-cases")}.`]),
  ];
  return { id: "preflight-invalid", message: message.join("\n"), command: ["resume", ...flags], wide: true };
}

function remedyFor(obstacle: string, { language, root, command }: Setup): string {
  const [, fromNpm, fromPyPi] = MISSING.exec(obstacle) ?? [];
  if (fromNpm) {
    const install = shellLine([
      "npm",
      "install",
      "--omit=dev",
      "--ignore-scripts",
      "--no-package-lock",
      "--prefix",
      root,
    ]);
    return `install its dependencies with \`${install}\`, or set original.dependencies to a node_modules that has them.`;
  }
  if (fromPyPi)
    return "install its dependencies with `pip install --target <folder> <packages>`, and set original.dependencies to that folder. If the import name is wrong, set original.module.";
  if (NEW_SYNTAX.test(obstacle))
    return `start cleanroom with a ${stackOf({ language })?.name ?? language} that is new enough for it. If it must be compiled, build it and set original.module to the result.`;
  if (!command && obstacle.startsWith("The service"))
    return "see that the service is up, and correct original.service.address.";
  if (obstacle.startsWith("The service"))
    return "correct original.command. It must stay in the foreground, and listen on 127.0.0.1 at the port in PORT, or at {port} in its arguments.";
  if (command) return "correct original.command, and see that what it starts is built, executable and installed.";
  if (NO_ENTRY.test(obstacle))
    return "build it if its entry is missing, or set original.module to its entry file. For a program, set original.command.";
  return "set original.module to what its users import, or original.command if it is a program.";
}
