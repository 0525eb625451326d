import { posix } from "node:path";
import { z } from "zod";
import { messageOf } from "../../../support/errors.js";
import { readCargoToml, readGoMod, readPom } from "./compiled.js";
import type { PackageManifest, Reader } from "./manifest.js";
import { readPackageJson } from "./npm.js";
import { REQUIREMENTS_FILE, readPyproject, readRequirements, readSetupCfg } from "./python.js";

const READERS: [RegExp, Reader][] = [
  [/(^|\/)package\.json$/, readPackageJson],
  [/(^|\/)pyproject\.toml$/, readPyproject],
  [/(^|\/)setup\.cfg$/, readSetupCfg],
  [REQUIREMENTS_FILE, readRequirements],
  [/(^|\/)Cargo\.toml$/, readCargoToml],
  [/(^|\/)go\.mod$/, readGoMod],
  [/(^|\/)pom\.xml$/, readPom],
];

export function isManifest(path: string): boolean {
  return READERS.some(([name]) => name.test(path));
}

/** The manifest at `path`, relative to the code, or why it cannot be read. */
export async function readManifest(path: string, text: string): Promise<PackageManifest | { unreadable: string }> {
  const reader = READERS.find(([name]) => name.test(path))?.[1];
  try {
    return (await reader?.(text, posix.dirname(path))) ?? { unreadable: "It is no manifest." };
  } catch (error) {
    return { unreadable: error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error) };
  }
}
