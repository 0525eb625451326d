import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { EXIT, messageOf, UserError } from "../../support/errors.js";
import { headAndTail, shellLine } from "../../support/text.js";
import { findProgram } from "../sandbox/system.js";
import { environmentFolder } from "./environment.js";
import type { Arrival, Installer } from "./installers/installer.js";
import { INSTALLERS } from "./installers/installers.js";
import { ecosystemOf, type Wanted } from "./names.js";

const TIMEOUT_MS = 15 * 60_000;
const NATIVE_FILE = /\.(node|so(\.\d+)*|dylib|dll|pyd|exe)$|(^|\/)binding\.gyp$/;

/** All that a package manager gets of this process's environment: its own settings, and the way to its registry. */
const PASSED_ON =
  /^(PATH|HOME|USER|LANG|TMPDIR|XDG_\w+|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_\w+|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|NPM_CONFIG_.+|NPM_TOKEN|NODE_AUTH_TOKEN|(PIP|PYENV|CARGO|RUSTUP|MAVEN)_\w+|JAVA_HOME|GO(ROOT|ENV|PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB))$/i;

export interface Installation {
  installer: Installer;
  commands: string[][];
  offline: boolean;
}

/** Undefined for a stack whose packages cleanroom cannot install. */
export function planInstallation(
  stack: { language: string; runtime?: string | null },
  wanted: Wanted[],
  offline: boolean,
): Installation | undefined {
  const ecosystem = ecosystemOf(stack);
  const installer = ecosystem && ecosystem !== "maven" ? INSTALLERS[ecosystem] : undefined;
  const versioned = `python${/3\.\d+/.exec(`${stack.language} ${stack.runtime}`)?.[0] ?? 3}`;
  const python = findProgram(versioned, (process.env.PATH ?? "").split(delimiter)) ? versioned : "python3";
  return installer && { installer, offline, commands: installer.commands(wanted, { offline, python }) };
}

/** Installs beside the task's environment, and replaces it only if `objections` has none to what arrived. */
export async function install(
  { installer, commands, offline }: Installation,
  taskDir: string,
  objections: (packages: Arrival[], nativeFiles: string[]) => string[],
  signal?: AbortSignal,
): Promise<Arrival[]> {
  const folder = environmentFolder(taskDir);
  const stage = `${folder}.new`;
  const remove = (path: string) => rmSync(path, { recursive: true, force: true });
  remove(stage);
  try {
    mkdirSync(stage);
    for (const [path, text] of Object.entries(installer.files)) {
      mkdirSync(dirname(join(stage, path)), { recursive: true });
      writeFileSync(join(stage, path), text);
    }
    for (const command of commands) await runIn(stage, command, installer.env?.(stage, offline), signal);
    const packages = arrivedIn(installer, stage);
    const files = readdirSync(stage, { recursive: true, encoding: "utf8" });
    const refusals = objections(
      packages,
      files.filter((file) => NATIVE_FILE.test(file)),
    );
    if (refusals.length > 0) throw refused(refusals);
    remove(folder);
    renameSync(stage, folder);
    return packages;
  } finally {
    remove(stage);
  }
}

export async function runIn(cwd: string, command: string[], own?: Record<string, string>, signal?: AbortSignal) {
  const [program = "", ...args] = command;
  const env = { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))), ...own };
  const limits = { timeout: TIMEOUT_MS, cancelSignal: signal };
  const result = await execa(program, args, { cwd, env, extendEnv: false, stdin: "ignore", reject: false, ...limits });
  signal?.throwIfAborted();
  if (!result.failed) return;
  const why =
    result.code === "ENOENT" ? `${program} is not on PATH.` : result.stderr || result.stdout || result.shortMessage;
  throw new UserError("INSTALL_FAILED", `${shellLine(command)} failed:\n${headAndTail(why ?? "", 2000)}`, {
    remedy: "Nothing was changed. Mend the cause and approve again, or reject to have the work planned another way.",
    exit: EXIT.stopped,
  });
}

function arrivedIn(installer: Installer, folder: string): Arrival[] {
  try {
    const packages = installer.arrived(folder);
    if (packages.length > 0) return packages;
  } catch (error) {
    throw refused([`A package's name and licence cannot be read: ${messageOf(error)}`]);
  }
  throw refused(["The package manager installed nothing."]);
}

function refused(reasons: string[]): UserError {
  return new UserError("INSTALL_REFUSED", ["What arrived was refused.", ...reasons].join("\n- "), {
    remedy:
      "Nothing was changed. Reject to have the work planned another way, or change the goal with `cleanroom amend`.",
    exit: EXIT.refused,
  });
}
