import { existsSync } from "node:fs";
import { join } from "node:path";
import { INSTALLERS } from "../../../wall/dependencies/installers/installers.js";
import { readGoMod } from "../../../wall/dependencies/manifests/compiled.js";
import { manifestsIn, type Need, textIn } from "../../../wall/dependencies/need.js";

/** go.mod does not tell what its tests need from the rest. Deeper ones come along, since it may point to them. */
export function needOf(folder: string): Need | undefined {
  const packages = moduleIn(folder)?.requirements.map(({ name }) => name) ?? [];
  if (packages.length === 0 || existsSync(join(folder, "vendor"))) return undefined;
  const manifests = Object.entries(manifestsIn(folder, ["go.mod", "go.sum"]));
  return {
    packages,
    files: Object.fromEntries(manifests.map(([path, text]) => [join("module", path), text])),
    commands: [["go", "-C", "module", "mod", "download"]],
    env: (into) => INSTALLERS.go.env?.(into, false) ?? {},
    holds: (into, other) => INSTALLERS.go.arrived(into).some(({ name }) => name === moduleIn(other)?.name),
  };
}

/** The build says what is wrong with one that cannot be read. */
function moduleIn(folder: string) {
  try {
    return readGoMod(textIn(folder, "go.mod"), ".");
  } catch {
    return undefined;
  }
}
