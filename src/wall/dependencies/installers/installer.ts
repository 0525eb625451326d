import { readFileSync } from "node:fs";
import { entries } from "../../sandbox/system.js";
import { recognizeLicense } from "../licenses.js";
import type { Wanted } from "../names.js";

/** How one package manager fills an empty folder, running none of the packages' code. */
export interface Installer {
  /** Written into the folder first. */
  files: Record<string, string>;
  /** Run in the folder, in order. `offline` keeps to the package manager's cache and local folders. */
  commands(wanted: Wanted[], options: { offline: boolean; python: string }): string[][];
  env?(folder: string, offline: boolean): Record<string, string>;
  /** Every package that is in the folder now. Throws where one cannot be read. */
  arrived(folder: string): Arrival[];
}

export interface Arrival {
  name: string;
  version: string;
  license: string;
}

/** What a package declares, else what its licence files say: all of them, since nothing says that there is a choice. */
export function licenseOf(declared: string | undefined, ...folders: string[]): string {
  const stated = declared && recognizeLicense(declared);
  if (stated) return stated;
  const files = folders.flatMap((folder) => entries(folder, /^(licen[cs]e|copying)([.-].*)?$/i));
  const found = new Set(files.map((file) => recognizeLicense(readFileSync(file, "utf8"))));
  if (found.size > 0 && !found.has(undefined)) return [...found].join(" AND ");
  return declared?.split("\n")[0]?.slice(0, 80).trim() || "unknown";
}
