import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { shellLine } from "../../../support/text.js";
import { INSTALLERS } from "../../../wall/dependencies/installers/installers.js";
import { readCargoToml } from "../../../wall/dependencies/manifests/compiled.js";
import { canonicalName } from "../../../wall/dependencies/names.js";
import { manifestsIn, type Need, textIn } from "../../../wall/dependencies/need.js";
import { crateNameOf, libraryManifestOf } from "./manifest.js";

const SETTINGS = "cargo/config.toml";

/** Cargo is given the manifests, each with an empty library. It never sees the tree's code or its `.cargo`. */
export function needOf(folder: string, withTests: boolean): Need | undefined {
  const manifest = libraryManifestOf(folder, crateNameOf(folder), withTests);
  if (typeof manifest === "string" || /replace-with/.test(textIn(folder, ".cargo/config.toml"))) return undefined;
  const manifests = { ...manifestsIn(folder, ["Cargo.toml"]), "Cargo.toml": stringify(manifest) };
  const own = manifests["Cargo.toml"];
  const used = Object.entries(manifests).filter(([path]) => path === "Cargo.toml" || own.includes(dirname(path)));
  const packages = [...new Set(used.flatMap(([path, text]) => namesIn(text, dirname(path))))];
  if (packages.length === 0) return undefined;
  const lock = textIn(folder, "Cargo.lock");
  const libraries = Object.keys(manifests).map((path) => [join(dirname(path), "src/lib.rs"), ""]);
  const files = [...Object.entries(manifests), ...libraries, ...(lock ? [["Cargo.lock", lock]] : [])];
  const crate = (other: string) => canonicalName("cargo", crateNameOf(other));
  return {
    packages,
    files: {
      ...Object.fromEntries(files.map(([path = "", text]) => [join("crate", path), text])),
      [SETTINGS]: INSTALLERS.cargo.files[SETTINGS] ?? "",
    },
    commands: [["cargo", "vendor", "--respect-source-config", "--manifest-path", "crate/Cargo.toml", "cargo/vendor"]],
    holds: (into, other) =>
      INSTALLERS.cargo.arrived(into).some(({ name }) => canonicalName("cargo", name) === crate(other)),
  };
}

/** Shell code that lets Cargo find what was fetched, from a copy of the crate in the folder `copy`. */
export function withFetched(fetched: string | undefined, copy: string): string {
  if (!fetched) return "";
  const from = shellLine([fetched]);
  return `rm -f ${copy}/Cargo.lock; cp ${from}/crate/Cargo.lock ${copy}; cp -R ${from}/cargo .cargo`;
}

/** The build says what is wrong with a manifest that cannot be read. */
function namesIn(text: string, folder: string): string[] {
  try {
    return readCargoToml(text, folder).requirements.map(({ name }) => name);
  } catch {
    return [];
  }
}
