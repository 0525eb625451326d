import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Toolchain } from "../sandbox/sandbox.js";
import { entries } from "../sandbox/system.js";

/** Where the installed packages are inside a sandbox. Node and Cargo look in the folders above the code by themselves. */
const INSIDE = {
  npm: "/work/node_modules",
  pip: "/opt/environment/python",
  cargo: "/work/.cargo",
  go: "/opt/environment/go",
} as const;

/** `toolchain` with the packages that were installed for a task, read-only. With none, it is returned as it is. */
export function withEnvironment(toolchain: Toolchain, taskDir: string): Toolchain {
  const parts = [npm, pip, cargo, go]
    .map((part) => part(environmentFolder(taskDir), toolchain))
    .filter(({ mount }) => existsSync(mount.host));
  if (parts.length === 0) return toolchain;
  const launchers: Record<string, string> = Object.assign({}, ...parts.map((part) => part.launchers));
  const path = [toolchain.env.PATH, ...parts.flatMap((part) => part.path ?? [])].join(":");
  return {
    mounts: [...toolchain.mounts, ...parts.map(({ mount }) => mount)],
    env: Object.assign({}, toolchain.env, ...parts.map(({ env }) => env), { PATH: path }),
    programs: [...new Set([...toolchain.programs, ...parts.flatMap(({ programs = [] }) => programs)])],
    launchers: { ...launchers, ...toolchain.launchers },
  };
}

export function environmentFolder(taskDir: string): string {
  return join(taskDir, "environment");
}

interface Part {
  mount: Toolchain["mounts"][number];
  env?: Record<string, string>;
  /** Goes last on `PATH`, so that no package replaces a program of the toolchain. */
  path?: string;
  programs?: string[];
  launchers?: Record<string, string>;
}

function npm(folder: string): Part {
  const host = join(folder, "node_modules");
  return { mount: { host, inside: INSIDE.npm }, path: `${INSIDE.npm}/.bin`, programs: programsIn(join(host, ".bin")) };
}

/** pip's scripts name their interpreter by its host path, so each gets a launcher. */
function pip(folder: string, { env }: Toolchain): Part {
  const host = join(folder, "python");
  const programs = programsIn(join(host, "bin")).filter((name) => !/^python/.test(name));
  return {
    mount: { host, inside: INSIDE.pip },
    env: { PYTHONPATH: [env.PYTHONPATH ?? [], INSIDE.pip].flat().join(":") },
    programs,
    launchers: Object.fromEntries(programs.map((name) => [name, pipLauncher(`'${INSIDE.pip}/bin/${name}'`)])),
  };
}

function pipLauncher(file: string): string {
  return `[ "$(head -c 2 ${file} | tr -dc '#!')" = '#!' ] && exec python3 ${file} "$@"\nexec ${file} "$@"`;
}

function cargo(folder: string): Part {
  return { mount: { host: join(folder, "cargo"), inside: INSIDE.cargo }, env: { CARGO_NET_OFFLINE: "true" } };
}

function go(folder: string): Part {
  return {
    mount: { host: join(folder, "go"), inside: INSIDE.go },
    // Builders cannot compute go.sum, so the go command fills it in, in the scratch copy.
    env: { GOMODCACHE: INSIDE.go, GOPROXY: "off", GOSUMDB: "off", GOFLAGS: "-mod=mod" },
  };
}

function programsIn(folder: string): string[] {
  return entries(folder, /^\w[\w.+-]*$/).map((path) => path.slice(folder.length + 1));
}
