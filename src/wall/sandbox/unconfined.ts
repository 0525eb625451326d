import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { entry, type Launcher } from "./launch.js";
import { INSIDE, requestedBinds } from "./layout.js";
import { pathRewriter } from "./output.js";
import { writeLaunchers } from "./stage.js";

/** Runs on the host and hides nothing. Mount names in the arguments and the environment become host paths. */
export function unconfined(): Launcher {
  return (command, stage) => {
    const places = [
      ...requestedBinds(command).map(({ host, inside }): [string, string] => [inside, resolve(host)]),
      ...[INSIDE.home, INSIDE.launchers].map((inside): [string, string] => [inside, join(stage, "root", inside)]),
    ];
    const toHost = pathRewriter(places);
    const toQuotedHost = pathRewriter(places.map(([inside, host]) => [inside, host.replaceAll("'", "'\\''")]));
    const tmp = join(stage, "root/tmp");
    for (const folder of [tmp, toHost(INSIDE.home)]) mkdirSync(folder, { recursive: true });
    writeLaunchers(toHost(INSIDE.launchers), mapValues(command.toolchain.launchers ?? {}, toQuotedHost));
    const env = { ...mapValues(command.toolchain.env, toHost), TMPDIR: tmp };
    const [program = "", ...args] = entry(command.argv.map(toHost), env);
    return { program, args, cwd: command.scratch, ownsTree: false };
  };
}

function mapValues(record: Record<string, string>, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}
