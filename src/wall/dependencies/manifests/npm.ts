import { z } from "zod";
import { ARCHIVE } from "../names.js";
import { fromPath, incidental, type PackageManifest, type Requirement, tableOf } from "./manifest.js";

const Specs = tableOf(z.string());
const PackageJson = z.object({
  name: z.string().optional(),
  license: z.union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)]).optional(),
  scripts: Specs,
  dependencies: Specs,
  devDependencies: Specs,
  peerDependencies: Specs,
  optionalDependencies: Specs,
  overrides: z.unknown().optional(),
  resolutions: z.unknown().optional(),
  pnpm: z.object({ overrides: z.unknown().optional() }).optional(),
});

export function readPackageJson(text: string, folder: string): PackageManifest {
  const json = PackageJson.parse(JSON.parse(text));
  const direct = [json.dependencies, json.devDependencies, json.peerDependencies, json.optionalDependencies];
  const required = (specs: [string, string][]) => specs.flatMap(([name, spec]) => fromSpec(name, spec.trim(), folder));
  return {
    ecosystem: "npm",
    name: json.name,
    license: json.license,
    scripts: Object.values(json.scripts),
    requirements: [
      ...required(direct.flatMap((specs) => Object.entries(specs))),
      ...incidental(required([json.overrides, json.resolutions, json.pnpm?.overrides].flatMap(overridesIn))),
    ],
  };
}

function fromSpec(name: string, spec: string, folder: string): Requirement[] {
  const alias = /^npm:(@?[^@]+)/i.exec(spec)?.[1];
  if (alias) return [{ name: alias }];
  if (spec.startsWith("workspace:")) return [];
  if (ARCHIVE.test(spec)) return [{ name, location: spec }];
  if (/^(file:|link:|\.|\/|~\/)/.test(spec)) return fromPath(name, spec.replace(/^(file|link):/, ""), folder);
  return [{ name, location: /[:/]/.test(spec) ? spec : undefined }];
}

function overridesIn(table: unknown): [string, string][] {
  if (typeof table !== "object" || table === null) return [];
  return Object.entries(table).flatMap(([key, value]): [string, string][] =>
    typeof value === "string" ? [[key.replace(/(?<=.)@[^/]*$/, ""), value]] : overridesIn(value),
  );
}
