import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { SandboxSettings } from "../../artifacts/config.js";
import { realPath } from "../../support/paths.js";
import { INSIDE } from "./layout.js";
import type { Toolchain } from "./sandbox.js";
import { extraMounts, withCaches } from "./stacks/extras.js";
import { combine } from "./stacks/host.js";
import { STACKS, stackOf, type TargetStack } from "./stacks.js";
import { findProgram, isSystemPath, SYSTEM_PATH } from "./system.js";

const ENV = {
  HOME: INSIDE.home,
  TMPDIR: "/tmp",
  LANG: "C.UTF-8",
  TZ: "UTC",
  TERM: "dumb",
  NO_COLOR: "1",
  CI: "1",
};

/** The programs for a target stack, named as people type it. A language with no entry gets every usual build tool. */
export async function findToolchain(
  stack: TargetStack,
  settings: Pick<SandboxSettings, "mounts" | "caches"> = { mounts: [], caches: {} },
): Promise<Toolchain> {
  const known = stackOf(stack);
  const extras = extraMounts(settings.mounts);
  const located = await known?.locate?.(`${stack.language} ${stack.runtime ?? ""}`);
  const { mounts, env, launchers } = withCaches(combine(located ?? {}, { mounts: extras }), settings.caches);
  const usual = known?.programs ?? STACKS.flatMap(({ programs }) => programs);
  const named = known ? [] : [stack.language, stack.runtime, stack.test_framework].flatMap(programName);
  const withPrograms = extras.filter(({ host }) => existsSync(join(host, "bin")));
  const added = withPrograms.flatMap(({ host }) => readdirSync(join(host, "bin")));
  const PATH = [INSIDE.launchers, ...withPrograms.map(({ inside }) => `${inside}/bin`), ...SYSTEM_PATH].join(":");
  return {
    mounts,
    env: { PATH, ...ENV, ...env },
    programs: [...new Set([...Object.keys(launchers), ...added, ...[...named, ...usual].filter(isInstalled)])],
    launchers,
  };
}

/** Many languages and test tools are started by their own name: lua, zig, busted. */
function programName(text: string | null | undefined): string[] {
  return text?.toLowerCase().match(/[a-z]+/) ?? [];
}

/** A link that leads out of the system's folders would dangle inside. */
function isInstalled(name: string): boolean {
  const path = findProgram(name, SYSTEM_PATH);
  return path !== undefined && isSystemPath(realPath(path));
}
