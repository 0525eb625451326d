import { parse } from "smol-toml";
import { z } from "zod";
import { fromPath, incidental, type PackageManifest, type Requirement, tableOf } from "./manifest.js";

const Optional = z.string().optional();
const Crate = z.object({
  package: Optional,
  git: Optional,
  path: Optional,
  registry: Optional,
  workspace: z.boolean().optional(),
});
const Crates = tableOf(z.preprocess((value) => (typeof value === "string" ? {} : value), Crate));
const CrateTables = z.object({
  dependencies: Crates,
  "dev-dependencies": Crates,
  dev_dependencies: Crates,
  "build-dependencies": Crates,
  build_dependencies: Crates,
});
/** A licence that is no string is inherited from the workspace. */
const CargoPackage = z.object({ name: Optional, license: Optional.catch(undefined) }).prefault({});
const CargoToml = z.object({
  package: CargoPackage,
  workspace: z.object({ package: CargoPackage, dependencies: Crates }).prefault({}),
  target: tableOf(CrateTables),
  patch: tableOf(Crates),
  replace: Crates,
});

export function readCargoToml(text: string, folder: string): PackageManifest {
  const toml = parse(text);
  const { package: own, workspace, target, patch, replace } = CargoToml.parse(toml);
  const tables = [CrateTables.parse(toml), ...Object.values(target), patch].flatMap((group) => Object.values(group));
  const requirements = [...tables, workspace.dependencies, replace]
    .flatMap((table) => Object.entries(table))
    .flatMap(([key, { package: name = key, path, git, registry, workspace: inherited }]) => {
      if (inherited) return [];
      return path ? fromPath(name, path, folder) : [{ name, location: git ?? registry }];
    });
  return { ecosystem: "cargo", name: own.name, license: own.license ?? workspace.package.license, requirements };
}

export function readGoMod(text: string, folder: string): PackageManifest {
  const directives = goDirectives(text);
  const argumentsOf = (verb: string) => directives.filter(([first]) => first === verb).map((words) => words.slice(1));
  const name = argumentsOf("module")[0]?.[0];
  if (!name) throw new Error("It has no module line.");
  const replaced = new Map(argumentsOf("replace").map((words) => [words[0], words[words.indexOf("=>") + 1]]));
  const requirements = argumentsOf("require").flatMap(([module, version, ...rest]) => {
    if (!module || !version || rest.length > 0) throw new Error("Each require needs a module and a version.");
    const real = replaced.get(module) ?? module;
    return /^[./]/.test(real) ? fromPath(module, real, folder) : [{ name: real }];
  });
  const standIns = [...replaced.values()].flatMap((real = "") => (/^[./]/.test(real) ? [] : [{ name: real }]));
  return { ecosystem: "go", name, requirements: [...requirements, ...incidental(standIns)] };
}

/** The words of each directive, with a block's verb put before each of its lines. */
function goDirectives(text: string): string[][] {
  const directives: string[][] = [];
  let block: string[] = [];
  for (const line of text.split("\n")) {
    const words: string[] = line.replace(/\/\/.*/, "").match(/[()]|[^\s()"`]+/g) ?? [];
    if (words.at(-1) === "(") block = words.slice(0, 1);
    else if (words.at(-1) === ")" && words.length <= 3) block = [];
    else if (words.length > 0) directives.push([...block, ...words]);
  }
  const verbs = /^(module|go|toolchain|godebug|require|replace|exclude|retract|tool|ignore)$/;
  const unknown = directives.find(([verb = ""]) => !verbs.test(verb));
  if (unknown) throw new Error(`"${unknown.join(" ")}" is no directive.`);
  if (block.length > 0) throw new Error("A block is not closed.");
  return directives;
}

const Artifact = z.object({
  groupId: z.string().default("org.apache.maven.plugins"),
  artifactId: z.string(),
  systemPath: Optional,
});

export async function readPom(text: string): Promise<PackageManifest> {
  const { XMLParser } = await import("fast-xml-parser");
  const xml: unknown = new XMLParser({ parseTagValue: false, removeNSPrefix: true }).parse(text, true);
  const { project } = z.object({ project: z.looseObject({ artifactId: z.string() }) }).parse(xml);
  const properties = tableOf(z.unknown()).catch({}).parse(project.properties);
  const artifacts = (tag: string): Requirement[] =>
    elements(project, tag).map((element) => {
      const { groupId, artifactId, systemPath } = Artifact.parse(element);
      const name = `${groupId}:${artifactId}`.replace(/\$\{(.+?)\}/g, (whole, key: string) => {
        const value = properties[key] ?? project[key.replace(/^project\./, "")];
        if (typeof value === "string" && !/[$&]/.test(value)) return value;
        throw new Error(`${whole} has no plain value in this file.`);
      });
      return { name, location: systemPath };
    });
  const licenses = elements(project.licenses, "name").filter((name) => typeof name === "string");
  return {
    ecosystem: "maven",
    name: project.artifactId,
    license: licenses.join(" OR ") || undefined,
    requirements: [...artifacts("dependency"), ...incidental(["plugin", "extension", "parent"].flatMap(artifacts))],
    scripts: elements(project, "executable").filter((program) => typeof program === "string"),
  };
}

/** Every element called `tag`, at any depth. */
function elements(node: unknown, tag: string): unknown[] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, child]) => (key === tag ? [child].flat() : elements(child, tag)));
}
