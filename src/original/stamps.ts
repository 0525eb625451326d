import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Language } from "../parity/languages/language.js";
import { digestOf } from "../support/hash.js";
import { packagePath } from "../support/paths.js";
import { packageVersion } from "../support/version.js";
import { hashOfFile } from "../wall/safe-files.js";
import type { Toolchain } from "../wall/sandbox/sandbox.js";
import { findProgram, SYSTEM_PATH } from "../wall/sandbox/system.js";

const NOT_SOURCE = [".git", "__pycache__"];

/** Changes with any file, link or executable bit below `path`. */
export function treeStamp(path: string): string {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
    if (!stats.isDirectory()) return `${stats.mode & 0o100} ${hashOfFile(path)}`;
    const names = readdirSync(path).filter((name) => !NOT_SOURCE.includes(name));
    return digestOf(names.sort().map((name) => [name, treeStamp(join(path, name))]));
  } catch {
    return "unreadable";
  }
}

/** Changes when one of its programs is replaced. To ask each for its version would take seconds. */
export function toolchainStamp(toolchain: Toolchain): string {
  const { mounts, programs, launchers = {} } = toolchain;
  const paths = [
    ...mounts.map(({ host }) => host),
    ...programs.flatMap((name) => findProgram(name, SYSTEM_PATH) ?? []),
    ...Object.values(launchers).flatMap((script) => /exec '(.+?)'/.exec(script)?.[1] ?? []),
  ];
  return digestOf([toolchain, paths.filter(existsSync).map((path) => statSync(path).mtimeMs)]);
}

/** Changes with the version of cleanroom, and between releases with the language's code and adapters. */
export function productStamp({ name }: Language): string {
  const folder = name.toLowerCase().replace("++", "");
  const code = fileURLToPath(new URL(`../parity/languages/${folder}`, import.meta.url));
  return digestOf([packageVersion(), name, treeStamp(code), treeStamp(packagePath("adapters", folder))]);
}
