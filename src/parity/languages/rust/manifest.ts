import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "smol-toml";
import { readRegularFile } from "../../../wall/safe-files.js";

type Table = Record<string, unknown>;

const BARE_ROOTS = ["src/lib.rs", "lib.rs"];
const FOR_ITS_AUTHORS = ["dev-dependencies", "dev_dependencies", "bin", "test", "bench", "example", "profile"];
const INHERITED = ["package", "dependencies", "lints"];
const NEEDS = ["dependencies", "build-dependencies", "build_dependencies"];
/** Cargo resolves the dependencies of every platform, even of those that it does not build for. */
const OTHER_PLATFORM = /^cfg\((windows|any\(\)|target_(os|family|arch)="(windows|wasm|wasm32)")\)$|^\w+-pc-windows-/;

export function holdsCrate(folder: string): boolean {
  return ["Cargo.toml", ...BARE_ROOTS].some((file) => existsSync(join(folder, file)));
}

/** Whether its manifest asks for a library that C programs can link. */
export function offersCLibrary(folder: string): boolean {
  const manifest = manifestOf(folder);
  const lib = typeof manifest === "string" ? {} : tableOf(manifest.lib);
  return textsOf(lib["crate-type"] ?? lib.crate_type).some((type) => type === "cdylib" || type === "staticlib");
}

export function crateNameOf(folder: string): string {
  const manifest = manifestOf(folder);
  const stated =
    typeof manifest === "string" ? undefined : (tableOf(manifest.lib).name ?? tableOf(manifest.package).name);
  const onDisk = basename(basename(folder) === "src" ? dirname(folder) : folder).replace(/-\d+\.\d.*/, "");
  const name = (typeof stated === "string" ? stated : onDisk).replace(/\W/g, "_");
  return /^[a-z_]/i.test(name) ? name : "lib";
}

/**
 * The manifest as a crate that depends on this one sees it: the library alone, under `name`, with its default features.
 * So nothing else that it names has to be there. `withTests` keeps what its tests need from the registry.
 * A string says why there is none.
 */
export function libraryManifestOf(folder: string, name: string, withTests = false): (Table & { lib: Table }) | string {
  const manifest = manifestOf(folder);
  if (typeof manifest === "string") return manifest;
  if (!manifest.package) return "Cargo.toml has no [package]. In a workspace, give the folder of one crate.";
  if (!manifest.lib && !existsSync(join(folder, "src/lib.rs")))
    return "The crate has no library. Add src/lib.rs, or compare programs with `cleanroom compare`.";

  const forTests = Object.entries(tableOf(manifest["dev-dependencies"])).filter(
    ([, how]) => typeof how === "string" || !["path", "git", "workspace"].some((key) => key in tableOf(how)),
  );
  const targets = tableOf(manifest.target);
  const features = tableOf(manifest.features);
  const wanted = enabledBy(features);
  const kept = new Set<string>();
  for (const [platform, scope] of [["", manifest], ...Object.entries(targets)] as [string, unknown][]) {
    for (const key of FOR_ITS_AUTHORS) delete tableOf(scope)[key];
    for (const needs of NEEDS.map((key) => tableOf(tableOf(scope)[key]))) {
      for (const [need, how] of Object.entries(needs)) {
        const isIdle =
          OTHER_PLATFORM.test(platform.replaceAll(" ", "")) || (tableOf(how).optional && !wanted.has(need));
        if (isIdle) delete needs[need];
        else kept.add(need);
      }
    }
  }
  const isThere = (part: string) => kept.has(subjectOf(part)) || part in features;
  for (const [feature, parts] of Object.entries(features)) features[feature] = textsOf(parts).filter(isThere);
  if (withTests) manifest["dev-dependencies"] = Object.fromEntries(forTests);
  const workspace = tableOf(manifest.workspace);
  for (const key of ["members", "default-members"]) delete workspace[key];
  // In a workspace, a dependency by path is a member, whose dev-dependencies Cargo resolves too.
  if (!INHERITED.some((key) => key in workspace)) delete manifest.workspace;
  delete tableOf(manifest.package)["default-run"];

  const { "crate-type": _, crate_type: __, ...lib } = tableOf(manifest.lib);
  const profile = { dev: { debug: false, incremental: false } };
  return { ...manifest, package: { name, ...tableOf(manifest.package) }, lib: { ...lib, name }, profile };
}

function manifestOf(folder: string): Table | string {
  const path = BARE_ROOTS.find((file) => existsSync(join(folder, file)));
  if (!existsSync(join(folder, "Cargo.toml"))) return { package: { version: "0.0.0", edition: "2021" }, lib: { path } };
  try {
    const text = readRegularFile(join(folder, "Cargo.toml"));
    return text ? parse(text.toString()) : "Cargo.toml is no regular file. Put the manifest itself there.";
  } catch (error) {
    return `Cargo.toml cannot be read. Mend it: ${error instanceof Error ? error.message : error}`;
  }
}

/** The features and optional dependencies that are on by default. */
function enabledBy(features: Table): Set<string> {
  const [followed, enabled] = [new Set(["default"]), new Set<string>()];
  for (const feature of followed) {
    for (const part of textsOf(features[feature]).filter((it) => !it.includes("?/"))) {
      enabled.add(subjectOf(part));
      if (!part.startsWith("dep:")) followed.add(subjectOf(part));
    }
  }
  return enabled;
}

/** `serde` of `dep:serde`, `serde/std` and `serde?/std`. */
function subjectOf(part: string): string {
  return part.replace(/^dep:|\??\/.*/g, "");
}

export function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null ? (value as Table) : {};
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : [];
}
