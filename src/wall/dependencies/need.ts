import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readRegularFile } from "../safe-files.js";

const NOT_OWN = /^(\..*|node_modules|target|vendor|testdata)$/;

/** What a tree asks to have fetched, and how that is done in an empty folder on the host. */
export interface Need {
  /** As its manifest names them. */
  packages: string[];
  /** Written into the folder first. None is code, or a setting of the package manager that comes from the tree. */
  files: Record<string, string>;
  commands: string[][];
  /** What else decides which packages arrive. */
  platform?: string;
  env?(folder: string): Record<string, string>;
  /** Whether the package that the tree at `root` is has arrived in `folder`. */
  holds(folder: string, root: string): boolean;
}

/** Empty for anything but a regular file. */
export function textIn(folder: string, file: string): string {
  return readRegularFile(join(folder, file))?.toString() ?? "";
}

/** The texts of a tree's files that are called one of `names`, by their paths from its top. */
export function manifestsIn(top: string, names: string[], below = ""): Record<string, string> {
  const found = readdirSync(join(top, below), { withFileTypes: true }).flatMap((entry) => {
    const path = join(below, entry.name);
    if (entry.isDirectory()) return NOT_OWN.test(entry.name) ? [] : Object.entries(manifestsIn(top, names, path));
    return names.includes(entry.name) ? [[path, textIn(top, path)]] : [];
  });
  return Object.fromEntries(found);
}
