import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { type Desk, type Suite, TREE } from "../examiner.js";
import { crateNameOf, libraryManifestOf, tableOf, textsOf } from "./manifest.js";

const SET_UP = 'export CARGO_TARGET_DIR="$room/_target"';
const SETTINGS = { source: { "crates-io": { "replace-with": "lent" }, lent: { directory: "_vendor" } } };

/** Makes the tree a crate of tests alone, which depends on the library as a user's would. */
export async function furnishCrate(suite: Suite, roots: string[], { home, shell, write }: Desk): Promise<string> {
  const original = tableOf(libraryManifestOf(suite.root, suite.name, true));
  const lent = lendCrates(suite, original, join(home, "_vendor"));
  const { log } = await shell(`mkdir -p _vendor .cargo; ln -s "$built/crate" _library
for crate in "$built"/.cargo/vendor/*/ "$built"/crate/vendor/*/; do
  [ ! -f "$crate.cargo-checksum.json" ] || ln -s "$crate" "_vendor/own-$(basename "$crate")"
done
sed -n '/^\\[package\\]/,/^\\[/p' _library/Cargo.toml`);
  const library = { path: "../_library", package: /^name = "(.*)"/m.exec(log)?.[1] ?? suite.name };
  const features = tableOf(original.features);
  const { edition, version } = tableOf(original.package);
  const manifestWith = (others: object) =>
    stringify({
      package: {
        name: "cleanroom-exam",
        version: typeof version === "string" ? version : "0.0.0",
        edition: typeof edition === "object" ? "2021" : (edition ?? "2015"),
        autotests: false,
      },
      workspace: {},
      dependencies: { ...others, [suite.name]: library },
      // The tests ask for the original's features by name.
      features: Object.fromEntries(
        Object.entries(features).map(([name, parts]) => [name, textsOf(parts).filter((part) => part in features)]),
      ),
      test: roots.map((path, at) => ({ name: `exam${at}`, path })),
      profile: { dev: { debug: false, incremental: false } },
    });
  write(".cargo/config.toml", stringify(SETTINGS));
  write(`${TREE}/Cargo.toml`, manifestWith(lent));
  const isResolved = async () => (await shell('cd "$tree" && cargo generate-lockfile --offline')).isDone;
  if (Object.keys(lent).length > 0 && !(await isResolved())) write(`${TREE}/Cargo.toml`, manifestWith({}));
  return SET_UP;
}

/** Copies the original's vendored crates, but no copy of itself, if the tests name any. Gives those that they name. */
function lendCrates({ root, name, code, installed }: Suite, manifest: Record<string, unknown>, into: string): object {
  const text = [...code.values()].join("\n");
  const vendor = [...installed.map((folder) => join(folder, "cargo/vendor")), join(root, "vendor")].find(existsSync);
  const needs = Object.entries({ ...tableOf(manifest.dependencies), ...tableOf(manifest["dev-dependencies"]) })
    .filter(([need, how]) => text.includes(need.replaceAll("-", "_")) && !tableOf(how).path)
    .filter(([need, how]) => vendor && existsSync(join(vendor, `${tableOf(how).package ?? need}`)))
    .map(([need, how]) => [need, typeof how === "string" ? how : { ...tableOf(how), optional: false }]);
  if (!vendor || needs.length === 0) return {};
  for (const crate of readdirSync(vendor).filter((folder) => crateNameOf(join(vendor, folder)) !== name))
    cpSync(join(vendor, crate), join(into, crate), { recursive: true, verbatimSymlinks: true });
  return Object.fromEntries(needs);
}
