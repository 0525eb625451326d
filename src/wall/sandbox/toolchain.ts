import { realPath } from "../../support/paths.js";
import { INSIDE } from "./layout.js";
import type { Toolchain } from "./sandbox.js";
import { STACKS } from "./stacks.js";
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
export async function findToolchain(stack: {
  language: string;
  runtime?: string | null;
  test_framework?: string | null;
}): Promise<Toolchain> {
  const wanted = `${stack.language} ${stack.runtime ?? ""}`.toLowerCase();
  const known = (wanted.match(/[a-z#+]+/g) ?? [])
    .map((word) => STACKS.find(({ names }) => names.test(word)))
    .find((entry) => entry !== undefined);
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
