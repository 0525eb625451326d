import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { EXIT, UserError } from "../../../support/errors.js";
import { isInside, realPath } from "../../../support/paths.js";
import type { Toolchain } from "../sandbox.js";
import { entries, findProgram, isSystemPath } from "../system.js";

/** A language's programs, and what they need in order to run in a sandbox. */
export type Runtime = Required<Omit<Toolchain, "programs">>;

interface Layout {
  /** The entries of the prefix that its programs need. */
  parts?: RegExp;
  /** What is mounted instead, with the executable, when the prefix holds a person's own files too. */
  essentials?: string[];
}

/** Asked for a version that is not installed, these tools would download it. */
const NO_DOWNLOADS = { RUSTUP_AUTO_INSTALL: "0", GOTOOLCHAIN: "local", MISE_OFFLINE: "1" };

/** A host program's answer, if it has one. It runs outside any project, whose files could choose the version. */
export async function ask(program: string, args: string[]): Promise<{ stdout: string; stderr: string } | undefined> {
  const { execa } = await import("execa");
  const answer = await execa(program, args, {
    cwd: "/",
    env: NO_DOWNLOADS,
    stdin: "ignore",
    reject: false,
    timeout: 20_000,
  });
  return answer.failed ? undefined : answer;
}

/** The real file of a program that cannot be asked for its prefix. Behind a shim, its version manager is asked. */
export async function whereIs(name: string, path = process.env.PATH ?? ""): Promise<string | undefined> {
  const found = findProgram(name, path.split(delimiter).filter(isAbsolute));
  if (!found || basename(dirname(found)) !== "shims") return found && realPath(found);
  const answer = (await ask("mise", ["which", name])) ?? (await ask("asdf", ["which", name]));
  return answer && realPath(answer.stdout);
}

export function notInstalled(program: string, product: string): UserError {
  return new UserError("TOOLCHAIN_MISSING", `This needs ${program}, and no working one is on PATH.`, {
    remedy: `Install ${product}, or put it on PATH, and try again.`,
    exit: EXIT.stopped,
  });
}

/** Moves the installation that holds `executable` to `target`, unless the system's folders show it already. */
export function relocate(executable: string, target: string, layout: Layout) {
  const { parts = /^(bin|lib|lib64|include)$/, essentials = [] } = layout;
  const prefix = dirname(dirname(executable));
  const stays = isSystemPath(executable);
  const inside = (host: string) => (stays ? host : join(target, relative(prefix, host)));
  const quoted = (host: string) => `'${inside(host).replaceAll("'", "'\\''")}'`;
  const personal = isPersonal(prefix) || basename(dirname(executable)) !== "bin";
  const shown = personal ? [...new Set([executable, ...essentials])].filter(existsSync) : entries(prefix, parts);
  return {
    mounts: stays ? [] : shown.map((host) => ({ host, inside: inside(host) })),
    inside,
    quoted,
    /** A launcher for each of `programs`, by its name. */
    launch: (programs: string[]) =>
      Object.fromEntries(programs.map((path) => [basename(path), `exec ${quoted(path)} "$@"`])),
  };
}

export function combine(...runtimes: Partial<Runtime>[]): Runtime {
  return {
    mounts: runtimes.flatMap(({ mounts }) => mounts ?? []),
    env: Object.fromEntries(runtimes.flatMap(({ env }) => Object.entries(env ?? {}))),
    launchers: Object.fromEntries(runtimes.flatMap(({ launchers }) => Object.entries(launchers ?? {}))),
  };
}

function isPersonal(prefix: string): boolean {
  const home = realPath(homedir());
  return isInside(prefix, home) || prefix === join(home, ".local");
}
