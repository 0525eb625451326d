import type { SandboxSettings } from "../../artifacts/config.js";
import { realPath } from "../../support/paths.js";
import { INSIDE } from "./layout.js";
import type { Toolchain } from "./sandbox.js";
import { STACKS, stackOf, type TargetStack } from "./stacks.js";
import { findProgram, isSystemPath, SYSTEM_PATH } from "./system.js";

const ENV = {
  PATH: [INSIDE.launchers, ...SYSTEM_PATH].join(":"),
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
  _settings?: Pick<SandboxSettings, "mounts" | "caches">,
): Promise<Toolchain> {
  const wanted = `${stack.language} ${stack.runtime ?? ""}`.toLowerCase();
  const known = stackOf(stack);
  const runtime = await known?.locate?.(wanted);
  const usual = known?.programs ?? STACKS.flatMap((entry) => (entry.locate ? [] : entry.programs));
  const named = known ? [] : [stack.language, stack.runtime, stack.test_framework].flatMap(programName);
  return {
    mounts: runtime?.mounts ?? [],
    env: { ...ENV, ...runtime?.env },
    programs: [...new Set([...Object.keys(runtime?.launchers ?? {}), ...[...named, ...usual].filter(isInstalled)])],
    launchers: runtime?.launchers ?? {},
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
