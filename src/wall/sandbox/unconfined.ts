import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../support/paths.js";
import { entry, type Launcher } from "./launch.js";
import { INSIDE, requestedBinds } from "./layout.js";
import { pathRewriter } from "./output.js";
import type { SandboxCommand } from "./sandbox.js";
import { writeLaunchers } from "./stage.js";

/** Runs on the host and hides nothing. */
export function unconfined(): Launcher {
  return (command, stage) => {
    const [program = "", ...args] = hostEntry(command, stage).argv;
    return { program, args, cwd: command.scratch, ownsTree: false };
  };
}

/**
 * `entry` without mounts: their names in the arguments, the launchers and the environment become host paths.
 * Also returns the private folders that it makes in `stage`.
 */
export function hostEntry(command: SandboxCommand, stage: string): { argv: string[]; temporary: string[] } {
  const places = [
    ...requestedBinds(command).map(({ host, inside }): [string, string] => [inside, realPath(host)]),
    ...[INSIDE.home, INSIDE.launchers].map((inside): [string, string] => [inside, join(stage, "root", inside)]),
  ];
  const toHost = pathRewriter(places);
  const toQuotedHost = pathRewriter(places.map(([inside, host]) => [inside, host.replaceAll("'", "'\\''")]));
  const tmp = join(stage, "root/tmp");
  const temporary = [tmp, toHost(INSIDE.home)];
  for (const folder of temporary) mkdirSync(folder, { recursive: true });
  writeLaunchers(toHost(INSIDE.launchers), mapValues(command.toolchain.launchers ?? {}, toQuotedHost));
  const env = { ...mapValues(command.toolchain.env, toHost), TMPDIR: tmp };
  return { argv: entry(command.argv.map(toHost), env), temporary };
}

function mapValues(record: Record<string, string>, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}
