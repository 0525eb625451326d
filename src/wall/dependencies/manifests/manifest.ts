import { posix } from "node:path";
import { z } from "zod";
import type { Ecosystem } from "../names.js";

/** What a package manifest says. Dependencies on the destination's own folders are left out. */
export interface PackageManifest {
  ecosystem: Ecosystem;
  name?: string | undefined;
  license?: string | undefined;
  requirements: Requirement[];
  /** Shell commands. */
  scripts?: string[];
}

export interface Requirement {
  /** The package's real name, not an alias. */
  name: string;
  /** The URL, repository or outside path that it comes from, in place of the registry. */
  location?: string | undefined;
  /** A build back end, plugin or version override: checked against the denylist, but no plan lists it. */
  incidental?: boolean;
}

/** Throws where it cannot tell what the manifest depends on. `folder` is the manifest's, relative to the code. */
export type Reader = (text: string, folder: string) => PackageManifest | Promise<PackageManifest>;

export const tableOf = <T extends z.ZodType>(value: T) => z.record(z.string(), value).default({});

/** None, where `path` stays in the destination. */
export function fromPath(name: string, path: string, folder: string): Requirement[] {
  const outside = /^[/~]/.test(path) || /^\.\.(\/|$)|node_modules|site-packages/.test(posix.join(folder, path));
  return outside ? [{ name, location: path }] : [];
}

export function incidental(requirements: Requirement[]): Requirement[] {
  return requirements.map((requirement) => ({ ...requirement, incidental: true }));
}
