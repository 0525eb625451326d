import { join } from "node:path";
import { z } from "zod";
import { readRegularFile } from "../../wall/safe-files.js";

const Names = z.record(z.string(), z.string()).optional().catch(undefined);
const Text = z.string().optional().catch(undefined);
const Manifest = z.looseObject({
  name: Text,
  main: Text,
  type: Text,
  exports: z.unknown().optional(),
  bin: z.union([z.string(), Names]).optional().catch(undefined),
  scripts: Names,
  dependencies: Names,
  devDependencies: Names,
  optionalDependencies: Names,
  peerDependencies: Names,
});
export type Manifest = z.infer<typeof Manifest>;

/** A folder's package.json. Empty if it has no sound one. */
export function manifestIn(folder: string): Manifest {
  try {
    return Manifest.parse(JSON.parse(readRegularFile(join(folder, "package.json"))?.toString().trimStart() ?? ""));
  } catch {
    return {};
  }
}

/** The file that `require` gives for the package's folder. */
export function entryOf({ main }: Manifest, exists: (file: string) => boolean): string | undefined {
  return fileAt(main ?? "index", exists);
}

/** The file that a relative import of `path` leads to. */
export function fileAt(path: string, exists: (file: string) => boolean): string | undefined {
  const endings = ["", ".js", ".json", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts"];
  return [...endings.map((ending) => join(path + ending)), join(path.replace(/\.js$/, ".ts"))].find(exists);
}

/** Its commands, and the file of each. */
export function commandsOf({ bin = {}, name = "" }: Manifest): [command: string, file: string][] {
  const all = Object.entries(typeof bin === "string" ? { [name]: bin } : bin);
  return all.map(([command, file]) => [command.replace(/.*\//, ""), join(file)]);
}
